package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

func ollamaMCP(b *testing.B, u *rig.User) *exec.Cmd {
	b.Helper()
	return u.Set("OLLAMA_HOST="+u.Model.URL).NPM("ollama-mcp@2.1.0", "ollama-mcp")
}

func houtini(b *testing.B, u *rig.User) *exec.Cmd {
	b.Helper()
	return u.Set("HOUTINI_LM_ENDPOINT_URL="+u.Model.URL).NPM("@houtini/lm@3.2.4", "houtini-lm")
}

func filesystem(b *testing.B, u *rig.User, roots ...string) *exec.Cmd {
	b.Helper()
	return u.NPM("@modelcontextprotocol/server-filesystem@2026.8.31", "mcp-server-filesystem", roots...)
}

// withEverything configures every toolset. None of it is reached until a call needs it.
func withEverything(b *testing.B, u *rig.User) *rig.User {
	b.Helper()
	nowhere := rig.FreeAddress(b)
	return u.Set("OUTPUT_DIR="+b.TempDir(), "CLONE_ROOT="+b.TempDir(), "POSTS_DIR="+b.TempDir(),
		"GITHUB_HOST="+nowhere, "GIT_ALLOWED_OWNERS=example", "GIT_ALLOW_WRITE=true", "GITHUB_ALLOW_WRITE=true",
		"MCPD_DB_PG=postgres://u@"+nowhere+"/d", "MCPD_DB_MY=mysql://u@"+nowhere+"/d",
		"MCPD_DB_CH=clickhouse://"+nowhere, "MCPD_DB_LITE=sqlite://"+u.Home+"/d.db")
}

func BenchmarkStart(b *testing.B) {
	u := withEverything(b, rig.NewUser(b))
	names := []string{"mcpd", "ollama-mcp", "houtini", "server-filesystem"}
	commands := []*exec.Cmd{u.Command(release("mcpd")), ollamaMCP(b, u), houtini(b, u), filesystem(b, u, u.Root)}
	starts, idle, lists := make([][]time.Duration, len(names)), make([]float64, len(names)), make([]int, len(names))
	const rounds = 15
	for round := range rounds {
		for i, command := range commands {
			began := time.Now()
			server := connect(b, u.Command(command.Path, command.Args[1:]...))
			starts[i] = append(starts[i], time.Since(began))
			if round == rounds-1 {
				time.Sleep(2 * time.Second)
				idle[i], lists[i] = memory(b, server.Process.Process, "VmRSS"), len(server.toolList)
			}
			server.Kill()
		}
	}
	fastest, leanest := 1, 1+slices.Index(idle[1:], slices.Min(idle[1:]))
	for i := 2; i < len(names); i++ {
		if median(starts[i]) < median(starts[fastest]) {
			fastest = i
		}
	}
	versus("Start to `tools/list`, every toolset on", median(starts[0]), names[fastest], median(starts[fastest]))
	row("Idle memory", mib(idle[0]), names[leanest]+" "+mib(idle[leanest]), times(idle[leanest]/idle[0]))
	oneRoot := connect(b, rig.NewUser(b).Command(release("mcpd")))
	row("Tool list, one root", fmt.Sprint(len(oneRoot.toolList), " B"), fmt.Sprint(names[1], " ", lists[1], " B"), "")
	row("Tool list, everything on", fmt.Sprint(lists[0], " B"), fmt.Sprint(names[2], " ", lists[2], " B"), "")
}

func BenchmarkChat(b *testing.B) {
	u := withEverything(b, rig.NewUser(b))
	ours, theirs := connect(b, u.Command(release("mcpd"))), connect(b, ollamaMCP(b, u))
	took := medians(1000,
		ours.calling("ollama_chat", `{"prompt":"Say ok"}`),
		theirs.calling("ollama_chat", `{"model":"stand-in:latest","messages":[{"role":"user","content":"Say ok"}]}`))
	versus("Chat round trip", took[0], "ollama-mcp", took[1])
}

func BenchmarkFiles(b *testing.B) {
	source := goSource(b)
	u := withEverything(b, rig.NewUser(b)).Set("FILE_ROOTS=" + source)
	ours, theirs := connect(b, u.Command(release("mcpd"))), connect(b, filesystem(b, u, source))
	for _, file := range []struct {
		name   string
		rounds int
	}{{"errors/errors.go", 2000}, {"net/http/request.go", 500}, {"cmd/compile/internal/ssa/opGen.go", 30}} {
		path := filepath.Join(source, file.name)
		args := fmt.Sprintf(`{"path":%q}`, path)
		took := medians(file.rounds, ours.calling("read_file", args), theirs.calling("read_text_file", args))
		versus(fmt.Sprintf("Read a file of %d kB", len(check.Read(b, path))/1000), took[0], "server-filesystem", took[1])
	}
	args := fmt.Sprintf(`{"path":%q,"pattern":"**/server.go"}`, source)
	took := medians(9, ours.calling("list_files", args), theirs.calling("search_files", args))
	versus("`**/server.go` over Go's source", took[0], "server-filesystem", took[1])
}
