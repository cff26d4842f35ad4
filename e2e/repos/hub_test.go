// Package repos tests the git and GitHub tools against real git, a real HTTPS remote and a stand-in for the REST API.
package repos

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

// token has no shape that redaction knows, so only care keeps it out of sight.
const token = "plainwords-that-open-the-hub"

// hub is GitHub Enterprise on loopback: git's own http-backend, and whatever API routes a test gives it.
type hub struct {
	*httptest.Server
	*http.ServeMux
	dir string

	mu   sync.Mutex
	seen []string
}

func newHub(t *testing.T) *hub {
	t.Helper()
	h := &hub{ServeMux: http.NewServeMux(), dir: t.TempDir()}
	backend := &cgi.Handler{
		Path: rig.Need(t, "git"), Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + h.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=someone"},
	}
	h.HandleFunc("/api/", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusNotFound, `{"message":"Not Found"}`) })
	h.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		user, password, given := r.BasicAuth()
		_, missing := os.Stat(filepath.Join(h.dir, strings.Split(r.URL.Path, ".git/")[0]+".git"))
		guarded := given || missing != nil || strings.Contains(r.URL.Path, "private") || strings.Contains(r.URL.String(), "receive-pack")
		if guarded && (user != "x-access-token" || password != token) {
			w.Header().Set("WWW-Authenticate", `Basic realm="hub"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		// CGI takes no chunks.
		body, _ := io.ReadAll(r.Body)
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		backend.ServeHTTP(w, r)
	})
	h.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		h.seen = append(h.seen, strings.TrimSpace(r.Method+" "+r.URL.String()+" "+r.Header.Get("Authorization")))
		h.mu.Unlock()
		h.ServeHTTP(w, r)
	}))
	h.Config.ErrorLog = log.New(io.Discard, "", 0)
	h.StartTLS()
	t.Cleanup(h.Close)
	return h
}

// requests returns a line for each request since the last call: its method, address and Authorization.
func (h *hub) requests() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	seen := h.seen
	h.seen = nil
	return strings.Join(seen, "\n")
}

const api = "/api/v3/repos/acme/shop"

// answer gives a fixed JSON answer below acme/shop.
func (h *hub) answer(below, body string) { h.fail(below, http.StatusOK, body) }

func (h *hub) fail(below string, status int, body string, headers ...string) {
	h.HandleFunc(api+below, func(w http.ResponseWriter, _ *http.Request) { reply(w, status, body, headers...) })
}

func reply(w http.ResponseWriter, status int, body string, headers ...string) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		w.Header().Set(name, value)
	}
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}

// world is a user whose GitHub is a hub, and who has granted everything.
type world struct {
	*rig.User
	t           *testing.T
	hub         *hub
	clones, bin string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := &world{User: rig.NewUser(t), t: t, hub: newHub(t), bin: rig.Need(t, "git")}
	w.clones = filepath.Join(w.Home, "clones")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: w.hub.Certificate().Raw})
	w.Set("GITHUB_HOST="+w.hub.Listener.Addr().String(), "GITHUB_CA_FILE="+check.Write(t, w.Home, "ca.crt", string(certificate)),
		"GITHUB_MCP_TOKEN="+token, "CLONE_ROOT="+w.clones, "GIT_ALLOWED_OWNERS=acme,friend", "GIT_ALLOW_WRITE=true", "GITHUB_ALLOW_WRITE=true",
		"GIT_USER_NAME=Test Author", "GIT_USER_EMAIL=author@example.com")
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
	r := remote{bare: filepath.Join(w.hub.dir, name+".git"), colleague: w.t.TempDir(), clone: filepath.Join(w.clones, name)}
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
