// Package faults runs the server while what it depends on fails, and past each of its limits.
package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"mcpd/e2e/rig"
	"mcpd/e2e/sql/servers"
	"mcpd/internal/check"
)

const (
	answer   = "A whole answer."
	callers  = 6
	mostEach = 3000
)

// calls is the mix. Each must work again once the faults are over.
var calls = [][2]string{
	{"ollama_chat", `{"prompt":"Hi"}`},
	{"ollama_chat", `{"prompt":"Sum up","files":["changing/*.txt"]}`},
	{"ollama_chat", `{"prompt":"Hi","files":["sql:pg:select 1"],"save_output":true}`},
	{"ollama_review_code", `{"files":["changing/0.txt"]}`},
	{"read_file", `{"path":"changing/1.txt"}`},
	{"list_files", `{"pattern":"**/*"}`},
	{"run_query", `{"connection":"pg","sql":"select count(*) from generate_series(1, 100000)"}`},
	{"run_query", `{"connection":"my","sql":"select * from seq_1_to_100000"}`},
	{"ollama_health", `{}`},
	{"ollama_job", `{}`},
}

// soak is mcpd http with real servers behind it, and its state and output on a disk of 4 MiB.
type soak struct {
	t               *testing.T
	user            *rig.User
	server          *rig.HTTPServer
	ollama          *rig.Ollama
	postgres, maria *servers.Server
	// disk is that disk as this process sees it.
	disk string
}

func newSoak(t *testing.T) *soak {
	t.Helper()
	s := &soak{t: t, user: rig.NewUser(t), postgres: servers.Postgres(t), maria: servers.MariaDB(t)}
	s.ollama = rig.StartOllama(t, rig.TinyModel{Name: "tiny", Says: answer})
	disk := filepath.Join(s.user.Home, "disk")
	check.OK(t, os.Mkdir(disk, 0o700))
	s.user.Set("OLLAMA_URL="+s.ollama.URL, "OLLAMA_NUM_CTX=2048", "MCPD_CALL_WAIT=300", "MCPD_STATE_DIR="+disk+"/own", "OUTPUT_DIR="+disk+"/out",
		"MCP_AUTH_TOKEN=0123456789abcdef", "HTTP_ALLOW_FILES=true", "HTTP_ALLOW_WRITES=true", "HTTP_DATABASES=pg,my",
		"MCPD_DB_PG="+s.postgres.URL("admin"), "MCPD_DB_MY="+s.maria.URL("admin"))
	s.changeFiles(0)
	unshare, err := exec.LookPath("unshare")
	check.OK(t, err)
	s.server = s.user.StartHTTP(unshare, "--mount", "--map-root-user", "sh", "-ec", `mount -t tmpfs -o size=4m tmpfs "$0"; exec "$@"`, disk)
	s.disk = fmt.Sprintf("/proc/%d/root%s", s.server.Process.Process.Pid, disk)
	return s
}

func (s *soak) changeFiles(round int) {
	for i := range 3 {
		path := s.user.Write(fmt.Sprintf("changing/%d.txt", i), strings.Repeat(fmt.Sprintf("round %d\n", round), 20+round%40))
		if round%7 == 6 {
			check.OK(s.t, os.Remove(path))
		}
	}
}

// call makes one call, and sees a job through. A reply that says it is whole must be.
func (s *soak) call(ctx context.Context, c *rig.Client, tool, args string) error {
	text, err := c.Try(ctx, tool, args)
	for err == nil && strings.Contains(text, "done_reason=running") {
		text, err = c.Try(ctx, "ollama_job", fmt.Sprintf(`{"id":%q}`, text[strings.LastIndex(text, "job=")+len("job="):]))
		if err != nil && strings.Contains(err.Error(), "there is no job") {
			s.t.Errorf("a job was lost: %v", err)
		}
	}
	if tool == "ollama_chat" && strings.Contains(text, "done_reason=stop") && !strings.Contains(text, answer) {
		s.t.Errorf("an answer was lost: %s", text)
	}
	return err
}

// keepCalling makes calls until the context is done, and walks away from a third of them.
func (s *soak) keepCalling(until context.Context, seed uint64, c *rig.Client) {
	random := rand.New(rand.NewPCG(seed, 1))
	for made := 0; made < mostEach && until.Err() == nil; made++ {
		patience := time.Minute
		if random.IntN(3) == 0 {
			patience = time.Duration(random.IntN(50)) * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(s.t.Context(), patience)
		next := calls[random.IntN(len(calls))]
		err := s.call(ctx, c, next[0], next[1])
		if err != nil && (strings.Contains(err.Error(), "internal error") || (patience == time.Minute && ctx.Err() != nil)) {
			s.t.Errorf("%s panicked or hung: %v", next, err)
		}
		cancel()
		time.Sleep(10 * time.Millisecond)
	}
}

func (s *soak) restart(process **rig.Process, signal syscall.Signal, address string) {
	check.OK(s.t, syscall.Kill(-(*process).Process.Pid, signal))
	(*process).Status()
	time.Sleep(300 * time.Millisecond)
	again := (*process).Again(s.t)
	s.t.Cleanup(func() {
		_ = again.Process.Signal(signal) // It may have been killed since.
		again.Status()
	})
	*process = again
	check.Eventually(s.t, address+" listens again", func() bool { return rig.Listening(address) })
}

func (s *soak) fillDisk() {
	filler := filepath.Join(s.disk, "filler")
	check.Fails(s.t, os.WriteFile(filler, make([]byte, 5<<20), 0o600), "no space left")
	time.Sleep(2 * time.Second)
	check.OK(s.t, os.Remove(filler))
}

func (s *soak) everyCallWorks(c *rig.Client) {
	for _, each := range calls {
		check.Eventually(s.t, each[1]+" works", func() bool { return s.call(s.t.Context(), c, each[0], each[1]) == nil })
	}
}

// openFiles leaves out sockets, of which the pools rightly keep some.
func (s *soak) openFiles() (count int) {
	links, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", s.server.Process.Process.Pid))
	check.OK(s.t, err)
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, s.user.Home) {
			count++
		}
	}
	return count
}

func TestSoak(t *testing.T) {
	s := newSoak(t)
	steady := s.server.Connect()
	s.everyCallWorks(steady)

	until, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	for seed := range uint64(callers) {
		c := s.server.Connect()
		running.Go(func() { s.keepCalling(until, seed, c) })
	}
	running.Go(func() {
		for round := 0; until.Err() == nil; round++ {
			s.changeFiles(round)
			time.Sleep(5 * time.Millisecond)
		}
	})
	for range 2 {
		s.restart(&s.ollama.Process, syscall.SIGKILL, s.ollama.Address)
		// This is PostgreSQL's own way to crash.
		s.restart(&s.postgres.Process, syscall.SIGQUIT, s.postgres.Address)
		s.fillDisk()
		s.restart(&s.maria.Process, syscall.SIGKILL, s.maria.Address)
	}
	stop()
	running.Wait()

	s.changeFiles(0)
	s.everyCallWorks(steady)
	check.Eventually(t, "no slot is held", func() bool { return strings.Contains(steady.Call("ollama_health", `{}`), "0 of 2 running, 0 waiting") })
	check.Eventually(t, "only the audit log is open", func() bool { return s.openFiles() == 1 })
	check.Has(t, s.server.Err.String(), "the audit log cannot be written")
	s.nothingIsTorn()
	check.OK(t, s.server.Process.Process.Signal(syscall.SIGTERM))
	check.Equal(t, s.server.Status(), 0)
}

func (s *soak) nothingIsTorn() {
	for _, pattern := range []string{"own/audit/*", "own/jobs/*.json", "own/cache/[0-9a-f]*", "out/*"} {
		paths, err := filepath.Glob(filepath.Join(s.disk, pattern))
		check.OK(s.t, err)
		s.t.Log(pattern, len(paths))
		for _, path := range paths {
			text := check.Read(s.t, path)
			if pattern == "out/*" {
				check.Has(s.t, text, "A local model wrote this", "done_reason=")
				continue
			}
			for line := range strings.Lines(text) {
				if line != "\n" && !json.Valid([]byte(line)) {
					s.t.Errorf("%s has a torn line: %s", path, line)
				}
			}
		}
	}
}
