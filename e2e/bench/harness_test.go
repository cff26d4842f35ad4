// Package bench times the release binaries beside their peers: make bench, or make bench ONLY=name.
// Each Benchmark function is a section. It runs once, and prints rows of medians.
package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

// release returns the path of a program that make build made.
func release(name string) string { return filepath.Join(rig.Repository(), "bin", name) }

// medians runs the contestants in turn, so that noise falls on all alike, and
// returns each one's median. A tenth as many rounds come first, to warm up.
func medians(rounds int, contestants ...func()) []time.Duration {
	return mediansAfter(func() {}, rounds, contestants...)
}

// mediansAfter is medians with an untimed step before each run.
func mediansAfter(prepare func(), rounds int, contestants ...func()) []time.Duration {
	times := make([][]time.Duration, len(contestants))
	for round := -rounds/10 - 1; round < rounds; round++ {
		for i, run := range contestants {
			prepare()
			began := time.Now()
			if run(); round >= 0 {
				times[i] = append(times[i], time.Since(began))
			}
		}
	}
	middle := make([]time.Duration, len(contestants))
	for i := range times {
		middle[i] = median(times[i])
	}
	return middle
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

// row prints one measure.
func row(measure string, cells ...string) {
	fmt.Printf("| %s | %s |\n", measure, strings.Join(cells, " | "))
}

// versus prints one of our times beside a peer's.
func versus(measure string, ours time.Duration, peerName string, theirs time.Duration) {
	row(measure, ms(ours), peerName+" "+ms(theirs), times(float64(theirs)/float64(ours)))
}

func ms(d time.Duration) string {
	millis := float64(d) / float64(time.Millisecond)
	if millis >= 100 {
		return fmt.Sprintf("%.0f ms", millis)
	}
	return fmt.Sprintf("%.3g ms", millis)
}

func mib(size float64) string    { return fmt.Sprintf("%.1f MiB", size) }
func times(ratio float64) string { return fmt.Sprintf("%.1fx", ratio) }

// memory returns a field of a running process's status in MiB: VmRSS for now, VmHWM for its peak. It needs Linux.
func memory(b *testing.B, process *os.Process, field string) float64 {
	b.Helper()
	status := check.Read(b, fmt.Sprintf("/proc/%d/status", process.Pid))
	kib, err := strconv.ParseFloat(regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(status)[1], 64)
	check.OK(b, err)
	return kib / 1024
}

// goSource is a large real tree that every machine with Go has, and that nothing here was tuned to.
func goSource(b *testing.B) string {
	b.Helper()
	root, err := exec.Command("go", "env", "GOROOT").Output()
	check.OK(b, err)
	source, err := filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(string(root)), "src"))
	check.OK(b, err)
	return source
}
