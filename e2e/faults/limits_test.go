package faults

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

func TestEachLimitRefusesUnderAMemoryCap(t *testing.T) {
	// The race detector needs more memory than the cap.
	bin := t.TempDir()
	build := exec.Command("go", "build", "-trimpath", "-o", bin, "./cmd/...")
	build.Dir, build.Env = rig.Repository(), append(os.Environ(), "CGO_ENABLED=0")
	rig.Run(t, build).Want(t, 0)

	u := rig.NewUser(t)
	u.Set("PATH="+bin+":"+os.Getenv("PATH"), "MCPD_DB_LITE=sqlite://"+u.Write("lite.db", ""))
	check.OK(t, os.Truncate(u.Write("huge.txt", ""), 10<<30))
	for i := range 3 {
		u.Write(fmt.Sprintf("large/%d.txt", i), strings.Repeat("a line of some text\n", 1_500_000))
	}
	for i := range 2001 {
		u.Write(fmt.Sprintf("many/%d.txt", i), "x")
	}
	u.Write(strings.Repeat("d/", 40)+"deep.txt", "x")
	u.Write("long.json", `{"connection":"lite","sql":"select '`+strings.Repeat("x", 1<<20)+`'"}`)
	for script, want := range map[string]string{
		`mcpctl read huge.txt`:      "32 MiB",
		`yes | mcpctl ask Q`:        "32 MiB",
		`mcpctl ask Q -f 'large/*'`: "64 MiB",
		`mcpctl ask Q -f large/0.txt -f large/1.txt -f large/2.txt`: "64 MiB",
		`mcpctl review many`:                                           "2000",
		`OLLAMA_NUM_CTX=1024 mcpctl ask Q -f large/0.txt`:              "5000 parts",
		`mcpctl ask Q -f large/0.txt --max-parts 50`:                   "max_parts (50)",
		`mcpctl ls d '**/*.txt'`:                                       "32 levels",
		`head -c 1000000000 /dev/zero | mcpd`:                          "8 MiB",
		`mcpctl call run_query - <long.json`:                           "256 KiB",
		`mcpctl sql lite 'select ` + strings.Repeat("(", 60_000) + `'`: "200",
	} {
		out := u.Run("/bin/bash", "-c", "ulimit -d 262144; "+script)
		check.Has(t, out.Stdout+out.Stderr, want)
		check.Lacks(t, out.Stderr, "out of memory")
	}
	check.Equal(t, len(u.Model.Chats()), 0)
}
