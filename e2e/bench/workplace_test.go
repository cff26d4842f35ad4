package bench

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mcpd/e2e/repos/hub"
	"mcpd/e2e/rig"
	"mcpd/e2e/sql/servers"
	"mcpd/internal/check"
	"mcpd/pkg/ollama/ollamatest"
)

// workplace is a user who has something behind every tool. Each amount is the usual one times scale.
type workplace struct {
	*rig.User
	b                 *testing.B
	scale, count      int
	repository, clone string
}

func newWorkplace(b *testing.B, scale int) *workplace {
	b.Helper()
	w := &workplace{User: reviewer(b), b: b, scale: scale}
	w.Set("HTTP_ALLOW_WRITES=true", "HTTP_DATABASES=db", "POSTS_DIR="+w.Home+"/blog")
	for n := 1; n < 5*scale; n++ {
		w.Model.Change(func(s *ollamatest.Setup) {
			s.Models = append(s.Models, ollamatest.Model{Name: fmt.Sprint("model:", n), Digest: fmt.Sprint("digest", n), Trained: 32768})
		})
	}
	copyGoSource(b, w.User, "net", "src", 5*scale, 1e5*scale)
	w.Write("one.go", check.Read(b, goSource(b)+"/go/parser/parser.go")[:5000*scale])
	writeBlog(b, w.Home+"/blog", 2e6*scale)
	w.repository = filepath.Join(w.Root, "repository")
	writeRepository(b, w.User, w.repository, 1000*scale)
	w.addGitHub()
	w.addDatabase()
	return w
}

func (w *workplace) addGitHub() {
	github := hub.New(w.b)
	w.clone = filepath.Join(github.Grant(w.b, w.User), "acme", "shop")
	plainGit(w.b, w.User, w.repository, "clone --bare . "+github.Dir+"/acme/shop.git")()
	patch := w.Run(rig.Need(w.b, "git"), "-C", w.repository, "diff", "HEAD~1", "HEAD").Want(w.b, 0).Stdout
	github.HandleFunc(hub.API+"/pulls/7", func(out http.ResponseWriter, request *http.Request) {
		if strings.HasSuffix(request.Header.Get("Accept"), "diff") {
			fmt.Fprint(out, patch)
			return
		}
		hub.Reply(out, http.StatusOK, `{"number":7,"head":{"sha":"abc"}}`)
	})
	github.Answer("/issues/3", `{"number":3,"title":"Crash","body":"It crashes"}`)
	github.Paged("/issues/3/comments", slices.Repeat([]string{`{"user":{"login":"someone"},"body":"` + strings.Repeat("It crashes here too. ", 10) + `"}`}, 30*w.scale))
	github.Answer("/issues/7/comments", `{"html_url":"https://hub.example/c/1"}`)
	github.Answer("/commits/abc/check-runs", `{"check_runs":[{"id":2,"name":"test","conclusion":"failure","app":{"slug":"github-actions"}}]}`)
	github.Answer("/commits/abc/status", `{"statuses":[]}`)
	github.Answer("/check-runs/2/annotations", `[]`)
	github.Fail("/actions/jobs/2/logs", http.StatusFound, "", "Location: "+github.URL+"/storage")
	var log strings.Builder
	for n := range 2000 * w.scale {
		fmt.Fprintf(&log, "2027-01-01T10:00:00.1234567Z \x1b[32mok\x1b[0m example.com/shop/pkg%d 0.%03ds\n", n, n%1000)
	}
	github.HandleFunc("/storage", func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, &log) })
}

func (w *workplace) addDatabase() {
	server := servers.Postgres(w.b)
	w.Set("MCPD_DB_DB=" + server.URL("admin"))
	var schema strings.Builder
	for table := range 50 * w.scale {
		fmt.Fprintf(&schema, "CREATE TABLE table%d (id bigint PRIMARY KEY", table)
		for column := 1; column < 10*w.scale; column++ {
			fmt.Fprintf(&schema, ", column%d integer", column)
		}
		schema.WriteString(");")
	}
	server.Do(schema.String())
	server.Do(fmt.Sprintf("CREATE TABLE events AS SELECT n, now() AS at, 'event ' || n AS name FROM generate_series(1, %d) n; ANALYZE", 1000*w.scale))
}

// next returns a number that it has not returned before.
func (w *workplace) next() string {
	w.count++
	return strconv.Itoa(w.count)
}

func (w *workplace) editClone() {
	for n := range 5 * w.scale {
		check.Write(w.b, w.clone, fmt.Sprintf("edited%d.txt", n), w.next())
	}
}

func (w *workplace) stageInClone() {
	w.editClone()
	plainGit(w.b, w.User, w.clone, "checkout -B work", "add --all")()
}

func (w *workplace) commitInClone() {
	w.stageInClone()
	plainGit(w.b, w.User, w.clone, commitEdit)()
}
