package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

// in runs a program in a folder, under this process's environment and the given additions.
func in(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, append(os.Environ(), env...)
	return strings.TrimSpace(rig.Run(t, command).Want(t, 0).Stdout)
}

// snapshot commits the working tree to a new repository, so that changes not yet committed are tested too.
func snapshot(t *testing.T) string {
	t.Helper()
	dir, git := t.TempDir(), rig.Need(t, "git")
	for name := range strings.Lines(in(t, rig.Repository(), nil, git, "ls-files", "--cached", "--others", "--exclude-standard")) {
		name = strings.TrimSpace(name)
		if content, err := os.ReadFile(filepath.Join(rig.Repository(), name)); err == nil {
			check.Write(t, dir, name, string(content))
		}
	}
	for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "snapshot"}} {
		in(t, dir, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}, git, args...)
	}
	return dir
}

// doTheMainJob has the programs in a folder get a real Ollama's answer about a file, from the shell and over MCP.
func doTheMainJob(t *testing.T, bin string) {
	t.Helper()
	const answer = "It is installed."
	u := rig.NewUser(t).Set("OLLAMA_URL=" + rig.StartOllama(t, rig.TinyModel{Name: "tiny", Says: answer}).URL)
	u.Write("a.txt", "text\n")
	check.Equal(t, u.Run(filepath.Join(bin, "mcpctl"), "ask", "Well?", "-f", "a.txt").Want(t, 0).Stdout, answer+"\n")
	client := rig.NewClient(t, &mcp.CommandTransport{Command: u.Command(filepath.Join(bin, "mcpd"))})
	check.Has(t, client.Call("ollama_chat", `{"prompt":"Well?","files":["a.txt"]}`), answer)
	check.Has(t, u.Run(filepath.Join(bin, "accessctl"), "--version").Want(t, 0).Stdout, "accessctl version")
}

func TestGoInstallFromAClone(t *testing.T) {
	clone, bin := t.TempDir(), t.TempDir()
	in(t, clone, nil, rig.Need(t, "git"), "clone", "file://"+snapshot(t), ".")
	in(t, clone, []string{"GOBIN=" + bin}, "go", "install", "./cmd/...")
	check.OK(t, os.RemoveAll(clone))
	doTheMainJob(t, bin)
}

func TestArchivesAreReproducibleAndRun(t *testing.T) {
	var sums []string
	var dist string
	for _, checkout := range []string{rig.Repository(), snapshot(t)} {
		dist = t.TempDir()
		in(t, checkout, nil, "go", "run", "./internal/dist", dist, "1.2.3", runtime.GOOS+"/"+runtime.GOARCH)
		sums = append(sums, check.Read(t, filepath.Join(dist, "SHA256SUMS")))
	}
	check.Equal(t, sums[0], sums[1])
	in(t, dist, nil, "sha256sum", "--check", "SHA256SUMS")
	name := "mcpd-1.2.3-" + runtime.GOOS + "-" + runtime.GOARCH
	in(t, dist, nil, "tar", "-xzf", name+".tar.gz")
	check.Equal(t, in(t, dist, nil, filepath.Join(dist, name, "mcpd"), "--version"), "mcpd version 1.2.3")
	doTheMainJob(t, filepath.Join(dist, name))
}
