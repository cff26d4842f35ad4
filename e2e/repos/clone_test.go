package repos

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"mcpd/e2e/repos/hub"
	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/ollama/ollamatest"
)

const cloneShop = `{"repo":"acme/shop"}`

func TestFromCloneToPullRequest(t *testing.T) {
	w := newWorld(t)
	r := w.publish("acme/shop", "main")
	w.hub.Answer("", `{"default_branch":"main"}`)
	posted := make(chan string, 1)
	w.hub.HandleFunc("POST "+hub.API+"/pulls", func(out http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		posted <- string(body)
		hub.Reply(out, http.StatusCreated, `{"number":7,"html_url":"https://hub.example/acme/shop/pull/7"}`)
	})
	c := w.Connect()

	check.Has(t, c.Call("git_clone", cloneShop), "Cloned acme/shop (main at ", "shallow", r.clone)
	check.Has(t, c.Progress.String(), "asking", "objects: ")
	check.Equal(t, w.git(r.clone, "rev-list", "--count", "HEAD"), "1")
	check.Equal(t, c.Call("read_file", fmt.Sprintf(`{"path":%q}`, r.clone+"/README.md")), "hello again\n")
	check.Has(t, c.Call("git_read", shop("log")), "Tester: Third", "history is shallow", "Untrusted")

	c.Call("git_write", shop("create_branch", `"branch":"fix/cart"`))
	w.write(r.clone, "cart.go", strings.Replace(numbered(1, 40), "call(20)\n", "divide(total, 0)\n", 1), "notes/né w.md", "new\n")
	w.Model.Answer(func(chat *ollamatest.Chat) { chat.Reply(findings("divide(total, 0)")) })
	check.Has(t, c.Call("ollama_review_code", `{"files":["diff:acme/shop"]}`), r.clone+"/cart.go:20: high")

	check.Has(t, c.Call("git_write", shop("add", `"paths":["."]`)), "Staged 2 files", "notes/né w.md")
	const message = "--amend $(touch x) `y`\n\n# not a comment"
	check.Has(t, c.Call("git_write", shop("commit", fmt.Sprintf(`"message":%q`, message))), "on fix/cart: 2 files changed")
	check.Has(t, c.Call("git_write", shop("push")), "Pushed fix/cart")
	check.Equal(t, w.git(r.bare, "log", "-1", "--format=%an %ae %B", "fix/cart"), "Test Author author@example.com "+message)
	check.Equal(t, c.Call("git_read", shop("status")), "## fix/cart...origin/fix/cart\nclean: nothing has changed\n")

	check.Has(t, c.Call("github_write", shop("pr_create", `"title":"Fix","head":"fix/cart","body":"Why"`)), "Opened #7", "/pull/7")
	check.Equal(t, <-posted, `{"title":"Fix","head":"fix/cart","base":"main","body":"Why"}`)

	basic := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + hub.Token))
	check.Has(t, w.hub.Requests(), "git-receive-pack Basic "+basic, "/pulls Bearer "+hub.Token)
	check.Lacks(t, snapshot(t, w.Home)+c.Server.Err.String(), hub.Token, basic)
	check.Lacks(t, w.AuditText(), "not a comment", "Why")
}

func TestCloneTakesOnlyAnAllowedName(t *testing.T) {
	w := newWorld(t)
	c := w.Connect()
	for _, name := range []string{
		w.hub.URL + "/acme/shop", "git@hub.example:acme/shop", "acme", "acme/..", "../shop", "acme/shop/more", `acme\shop`, `acme/a\b`, "acme/nul",
		"acme/COM1.txt", "acme/-shop", "-acme/shop", "acme/shop.git", "acme/shop.GIT", "acme/shop.git.", "acme/sh op", "acme/.ssh", "/acme/shop",
	} {
		check.Has(t, c.Refused("git_clone", fmt.Sprintf(`{"repo":%q}`, name)), "is refused")
	}
	check.Has(t, c.Refused("git_clone", `{"repo":"stranger/shop"}`), "GIT_ALLOWED_OWNERS", "acme, friend")
	for _, ref := range []string{"--upload-pack=x", "a:b", "+main", "a b", "*"} {
		check.Has(t, c.Refused("git_clone", fmt.Sprintf(`{"repo":"acme/shop","ref":%q}`, ref)), "is refused")
	}
	check.Equal(t, w.hub.Requests(), "")
	check.Equal(t, names(w.clones), nil)

	check.OK(t, os.MkdirAll(w.clones+"/acme/full", 0o755))
	check.Has(t, c.Refused("git_clone", `{"repo":"acme/full"}`), "is not a clone")
	w.commit(w.Root, "Mine", "a", "a")
	check.OK(t, os.Symlink(w.Root, w.clones+"/acme/linked"))
	check.Has(t, c.Refused("git_write", on("acme/linked", "create_branch", `"branch":"x"`)), "is a link")
	check.Has(t, c.Refused("git_write", on(w.Root, "create_branch", `"branch":"x"`)), "give owner/repo")
}

func TestAFailedCloneSaysWhyAndLeavesNothing(t *testing.T) {
	w := newWorld(t)
	w.publish("acme/private", "main")
	elsewhere := hub.New(t)
	w.hub.HandleFunc("/acme/moved.git/", func(out http.ResponseWriter, r *http.Request) {
		http.Redirect(out, r, elsewhere.URL+r.URL.String(), http.StatusMovedPermanently)
	})
	w.hub.HandleFunc("/acme/echo.git/", func(out http.ResponseWriter, r *http.Request) {
		http.Error(out, "you sent "+r.Header.Get("Authorization")+" "+hub.Token, http.StatusInternalServerError)
	})
	fails := func(want string, args ...string) {
		t.Helper()
		out := w.Run("mcpctl", append([]string{"clone"}, args...)...).Want(t, 1)
		check.Has(t, out.Stderr, want)
		check.Lacks(t, out.Stderr, hub.Token)
		check.Equal(t, names(w.clones), nil)
	}
	fails("the token does not cover", "acme/absent")
	fails(`no branch or tag "nope"; its default branch is "main"`, "acme/private", "--ref", "nope")
	fails("has moved", "acme/moved")
	check.Equal(t, elsewhere.Requests(), "")
	fails("you sent Basic [redacted token]", "acme/echo")
	w.Set("GITHUB_MCP_TOKEN=expired")
	fails("GitHub refused the token", "acme/private")
	w.Set("GITHUB_MCP_TOKEN=")
	fails("without a token a private repository looks the same", "acme/private")
	w.Set("GITHUB_CA_FILE=")
	fails("GITHUB_CA_FILE", "acme/private")
	w.Set("PATH=" + w.Home)
	fails("git is not on the PATH", "acme/private")
}

func TestAStalledCloneIsEndedWithAllItsProcesses(t *testing.T) {
	w := newWorld(t)
	// Only the death of git's helper, which holds the connection, ends a request.
	arrived, gone := make(chan struct{}, 1), make(chan struct{}, 1)
	w.hub.HandleFunc("/acme/shop.git/", func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-r.Context().Done()
		gone <- struct{}{}
	})
	ended := func() {
		t.Helper()
		<-gone
		check.Eventually(t, "the clone root is empty", func() bool { return names(w.clones) == nil })
	}

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-arrived
		cancel()
	}()
	_, err := w.Connect().Try(ctx, "git_clone", cloneShop)
	check.Fails(t, err, "cancel")
	ended()

	shell := rig.Start(t, w.Command("mcpctl", "clone", "acme/shop"))
	<-arrived
	check.OK(t, shell.Process.Signal(syscall.SIGINT))
	check.Equal(t, shell.Status(), 130)
	ended()

	for _, limit := range []string{"GIT_TIMEOUT", "GIT_MAX_DURATION"} {
		check.Has(t, w.Set(limit+"=3s").Run("mcpctl", "clone", "acme/shop").Want(t, 1).Stderr, "raise "+limit)
		<-arrived
		ended()
		w.Set(limit + "=")
	}
}

func TestGitGetsNoTokenInItsArgumentsAndNothingOfTheEnvironment(t *testing.T) {
	w := newWorld(t)
	w.publish("acme/private", "main")
	record := filepath.Join(t.TempDir(), "record")
	spy := executable(t, w.Home, "bin/git", fmt.Sprintf("echo \"args $*\" >>%s; env >>%[1]s.env; exec %s \"$@\"", record, w.bin))
	w.write(w.Home, ".gitconfig", "[url \"https://127.0.0.1:1/\"]\ninsteadOf = https://\n")
	executable(t, w.Root, "git", "exit 1")
	w.Set("PATH=.:"+filepath.Dir(spy)+":"+os.Getenv("PATH"), "GIT_DIR=/nowhere", "GIT_TRACE="+record, "MY_SECRET=inherited")
	w.Run("mcpctl", "clone", "acme/private").Want(t, 0)
	check.Has(t, check.Read(t, record), "args fetch")
	check.Lacks(t, check.Read(t, record), hub.Token, "Basic", "trace")
	check.Lacks(t, check.Read(t, record+".env"), "inherited", "/nowhere", hub.Token)
	// Only ls-remote and fetch need it.
	check.Equal(t, strings.Count(check.Read(t, record+".env"), "Authorization"), 2)
}

func executable(t *testing.T, dir, name, script string) string {
	t.Helper()
	// No fork may inherit the open file, or running it fails as busy.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path := check.Write(t, dir, name, "#!/bin/sh\n"+script+"\n")
	check.OK(t, os.Chmod(path, 0o755))
	return path
}

func TestCloningAgainUpdatesAndKeepsLocalWork(t *testing.T) {
	w := newWorld(t)
	r := w.publish("acme/shop", "main")
	upstream := func(pairs ...string) string {
		defer w.git(r.colleague, "push", "origin", "main")
		return w.commit(r.colleague, "More", pairs...)
	}
	again := func(status int, args ...string) rig.Output {
		t.Helper()
		return w.Run("mcpctl", append([]string{"clone", "ACME/Shop"}, args...)...).Want(t, status)
	}
	w.Run("mcpctl", "clone", "acme/shop").Want(t, 0)

	w.write(r.clone, "cart.go", "mine\n", "build.log", "ignored but mine\n")
	newest := upstream("README.md", "fourth\n")
	check.Has(t, again(0, "--depth", "1").Stdout, "Updated", newest[:7])
	check.Equal(t, names(w.clones), []string{"acme"})
	check.Equal(t, check.Read(t, r.clone+"/README.md")+check.Read(t, r.clone+"/cart.go"), "fourth\nmine\n")

	upstream("build.log", "theirs\n")
	check.Has(t, again(3).Stderr, "local work is in the way", "build.log")
	check.Equal(t, check.Read(t, r.clone+"/build.log"), "ignored but mine\n")
	check.OK(t, os.Remove(r.clone+"/build.log"))
	again(0)

	mine := w.commit(r.clone, "Mine")
	check.Has(t, again(0).Stderr, "not pushed")
	upstream("cart.go", "theirs\n")
	check.Has(t, again(3).Stderr, "diverged")
	check.Equal(t, w.git(r.clone, "rev-parse", "HEAD"), mine)

	w.git(r.clone, "switch", "--create", "local-only")
	check.Has(t, again(0).Stderr, "stays there")
	w.git(r.clone, "switch", "--detach")
	loose := w.commit(r.clone, "Loose", "loose", "x")
	check.Has(t, again(3, "--ref", "main").Stderr, "on no branch")
	check.Equal(t, w.git(r.clone, "rev-parse", "HEAD"), loose)
}

func TestRefsAndDepths(t *testing.T) {
	w := newWorld(t)
	r := w.publish("acme/shop", "trunk")
	w.git(r.colleague, "tag", "--annotate", "--message", "One", "v1", "HEAD~1")
	w.git(r.colleague, "switch", "--create", "feature", "HEAD~1")
	feature := w.commit(r.colleague, "Feature", "feature.go", "feature()\n")
	w.git(r.colleague, "push", "origin", "v1", "feature", "HEAD:refs/pull/5/head")
	c := w.Set("GITHUB_MCP_TOKEN=").Connect()
	clone := func(more string) string { return c.Call("git_clone", `{"repo":"acme/shop",`+more+`}`) }

	var both sync.WaitGroup
	for range 2 {
		both.Go(func() {
			if _, err := c.Try(t.Context(), "git_clone", `{"repo":"acme/shop","ref":"pull/5/head"}`); err != nil {
				t.Error(err)
			}
		})
	}
	both.Wait()
	check.Equal(t, w.git(r.clone, "rev-parse", "HEAD"), feature)
	check.Has(t, c.Call("git_read", shop("show")), "every file shows as new")
	check.Has(t, c.Refused("git_read", shop("diff", `"ref":"HEAD~1..HEAD"`)), "depth 0")
	clone(`"ref":"pull/5/head","depth":2`)
	check.Equal(t, w.git(r.clone, "rev-list", "--count", "HEAD"), "2")
	check.Has(t, clone(`"ref":"v1"`), w.git(r.colleague, "rev-parse", "--short=7", "v1^{}"))
	first := w.git(r.colleague, "rev-parse", "trunk~2")
	check.Has(t, clone(`"ref":"`+first+`"`), first[:7])
	check.Lacks(t, clone(`"ref":"trunk","depth":0`), "shallow")
	check.Equal(t, w.git(r.clone, "rev-list", "--count", "HEAD"), "3")

	c.Call("git_write", shop("switch", `"branch":"feature"`))
	check.Has(t, c.Call("git_read", shop("diff", `"ref":"trunk...HEAD"`)), "+feature()")
	check.Has(t, c.Call("git_read", shop("branches")), "* feature "+feature[:7], "  trunk ", "  origin/trunk ")
	check.Has(t, c.Refused("git_write", shop("switch", `"branch":"absent"`)), "create_branch")
	check.Has(t, c.Refused("git_write", shop("push")), "needs a token")

	w.git(w.Home, "init", "--bare", w.hub.Dir+"/acme/empty.git")
	check.Has(t, c.Call("git_clone", `{"repo":"acme/empty"}`), "no commits yet")
	check.Has(t, w.Run("mcpctl", "clone", "acme/shop", "--json").Want(t, 0).Stdout, `"branch": "feature"`, `"new": false`)
}
