// Package hub stands in for GitHub, in the tests and the benchmarks.
package hub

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
	"strconv"
	"strings"
	"sync"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

// Token has no shape that redaction knows, so only care keeps it out of sight.
const Token = "plainwords-that-open-the-hub"

// Hub is GitHub Enterprise on loopback: git's own http-backend, and whatever API routes a test gives it.
type Hub struct {
	*httptest.Server
	*http.ServeMux
	// Dir holds the bare repositories.
	Dir string

	mu   sync.Mutex
	seen []string
}

// New starts a hub with no repositories.
func New(t testing.TB) *Hub {
	t.Helper()
	h := &Hub{ServeMux: http.NewServeMux(), Dir: t.TempDir()}
	backend := &cgi.Handler{
		Path: rig.Need(t, "git"), Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + h.Dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=someone"},
	}
	h.HandleFunc("/api/", func(w http.ResponseWriter, _ *http.Request) { Reply(w, http.StatusNotFound, `{"message":"Not Found"}`) })
	h.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		user, password, given := r.BasicAuth()
		_, missing := os.Stat(filepath.Join(h.Dir, strings.Split(r.URL.Path, ".git/")[0]+".git"))
		guarded := given || missing != nil || strings.Contains(r.URL.Path, "private") || strings.Contains(r.URL.String(), "receive-pack")
		if guarded && (user != "x-access-token" || password != Token) {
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

// Grant makes the hub a user's GitHub, with every permission, and returns their folder of clones.
func (h *Hub) Grant(t testing.TB, u *rig.User) (clones string) {
	t.Helper()
	clones = filepath.Join(u.Home, "clones")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: h.Certificate().Raw})
	u.Set("GITHUB_HOST="+h.Listener.Addr().String(), "GITHUB_CA_FILE="+check.Write(t, u.Home, "ca.crt", string(certificate)),
		"GITHUB_MCP_TOKEN="+Token, "CLONE_ROOT="+clones, "GIT_ALLOWED_OWNERS=acme,friend", "GIT_ALLOW_WRITE=true", "GITHUB_ALLOW_WRITE=true",
		"GIT_USER_NAME=Test Author", "GIT_USER_EMAIL=author@example.com")
	return clones
}

// Requests returns a line for each request since the last call: its method, address and Authorization.
func (h *Hub) Requests() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	seen := h.seen
	h.seen = nil
	return strings.Join(seen, "\n")
}

// API is the path of the repository acme/shop.
const API = "/api/v3/repos/acme/shop"

// Answer gives a fixed JSON answer below acme/shop.
func (h *Hub) Answer(below, body string) { h.Fail(below, http.StatusOK, body) }

// Fail is Answer with a status and headers.
func (h *Hub) Fail(below string, status int, body string, headers ...string) {
	h.HandleFunc(API+below, func(w http.ResponseWriter, _ *http.Request) { Reply(w, status, body, headers...) })
}

// Reply writes JSON. Each header is "Name: value".
func Reply(w http.ResponseWriter, status int, body string, headers ...string) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		w.Header().Set(name, value)
	}
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}

// Paged serves a list as GitHub does: 30 items a page unless asked for more, and links that name the repository by number.
func (h *Hub) Paged(below string, items []string) {
	byNumber := "/api/v3/repositories/1" + below
	serve := func(w http.ResponseWriter, r *http.Request) {
		size, err := strconv.Atoi(r.URL.Query().Get("per_page"))
		if err != nil {
			size = 30
		}
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		page, size = max(page, 1), min(size, 100)
		if page*size < len(items) {
			link := fmt.Sprintf("%s%s?per_page=%d&page=", h.URL, byNumber, size)
			w.Header().Set("Link", fmt.Sprintf(`<%s1>; rel="first", <%[1]s%d>; rel="next", <%[1]s99>; rel="last"`, link, page+1))
		}
		Reply(w, http.StatusOK, "["+strings.Join(items[(page-1)*size:min(page*size, len(items))], ",")+"]")
	}
	h.HandleFunc("GET "+API+below, serve)
	h.HandleFunc(byNumber, serve)
}
