// Package repos tests the git and GitHub tools against real git, a real HTTPS remote and a stand-in for the REST API.
package repos

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpd/e2e/repos/hub"
	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

// world is a user whose GitHub is a hub, and who has granted everything.
type world struct {
	*rig.User
	t           *testing.T
	hub         *hub.Hub
	clones, bin string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := &world{User: rig.NewUser(t), t: t, hub: hub.New(t), bin: rig.Need(t, "git")}
	w.clones = w.hub.Grant(t, w.User)
	return w
}

// git runs plain git, as the user would.
func (w *world) git(dir string, args ...string) string {
	w.t.Helper()
	command := w.Command(w.bin, append([]string{"-C", dir, "-c", "user.name=Tester", "-c", "user.email=tester@example.com",
		"-c", "init.defaultBranch=main", "-c", "protocol.file.allow=always", "-c", "maintenance.auto=false"}, args...)...)
	return strings.TrimSpace(rig.Run(w.t, command).Want(w.t, 0).Stdout)
}

// write makes files from pairs of a name and a content.
func (w *world) write(dir string, pairs ...string) {
	w.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		check.Write(w.t, dir, pairs[i], pairs[i+1])
	}
}

// commit writes files and commits everything, in a new repository if need be. It returns the hash.
func (w *world) commit(dir, message string, pairs ...string) string {
	w.t.Helper()
	w.write(dir, pairs...)
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		w.git(dir, "init")
	}
	w.git(dir, "add", "--all", "--force")
	w.git(dir, "commit", "--message", message)
	return w.git(dir, "rev-parse", "HEAD")
}

// remote is a repository on the hub, a colleague's checkout of it, and where our clone goes.
type remote struct{ bare, colleague, clone string }

// publish puts a repository of three commits on the hub.
func (w *world) publish(name, defaultBranch string) remote {
	w.t.Helper()
	r := remote{bare: filepath.Join(w.hub.Dir, name+".git"), colleague: w.t.TempDir(), clone: filepath.Join(w.clones, name)}
	w.git(w.Home, "init", "--bare", "--initial-branch", defaultBranch, r.bare)
	w.git(r.colleague, "init", "--initial-branch", defaultBranch)
	w.commit(r.colleague, "First", "README.md", "hello\n", ".gitignore", "*.log\n")
	w.commit(r.colleague, "Second", "cart.go", numbered(1, 40))
	w.commit(r.colleague, "Third", "README.md", "hello again\n")
	w.git(r.colleague, "remote", "add", "origin", r.bare)
	w.git(r.colleague, "push", "origin", defaultBranch)
	return r
}

// numbered is lines that each say their number.
func numbered(first, last int) string {
	var out strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintf(&out, "call(%d)\n", n)
	}
	return out.String()
}

// on builds a tool's arguments. Each of more is a JSON member.
func on(repo, op string, more ...string) string {
	return "{" + strings.Join(append([]string{fmt.Sprintf(`"repo":%q,"op":%q`, repo, op)}, more...), ",") + "}"
}

func shop(op string, more ...string) string { return on("acme/shop", op, more...) }

// sent returns all that the model has been sent since the last call.
func (w *world) sent() (prompts string) {
	for _, chat := range w.Model.Chats() {
		prompts += chat.Prompt
	}
	return prompts
}

// ask has the model read one source, and returns the result and the prompt.
func (w *world) ask(c *rig.Client, source string) (result, prompt string) {
	w.t.Helper()
	return c.Call("ollama_chat", fmt.Sprintf(`{"prompt":"Sum up.","line_numbers":true,"files":[%q]}`, source)), w.sent()
}

// snapshot describes every file below a folder: its path, time and content.
func snapshot(t *testing.T, dir string) string {
	t.Helper()
	var out strings.Builder
	check.OK(t, filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			fmt.Fprintln(&out, path, info.ModTime(), check.Read(t, path))
		}
		return err
	}))
	return out.String()
}

func names(dir string) (found []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		found = append(found, entry.Name())
	}
	return found
}
