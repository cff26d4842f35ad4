package repos

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/e2e/repos/hub"
	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

func TestProtectedBranchesAreRefusedHoweverSpelt(t *testing.T) {
	w := newWorld(t)
	r := w.publish("acme/shop", "trunk")
	w.hub.Answer("", `{"default_branch":"trunk"}`)
	w.git(r.bare, "symbolic-ref", "refs/heads/alias", "refs/heads/trunk")
	c := w.Connect()
	c.Call("git_clone", cloneShop)
	w.commit(r.clone, "Mine", "a", "a")
	for _, branch := range []string{"main", "master", "develop", "Main", "TRUNK", "alias", "work"} {
		w.git(r.clone, "branch", "--force", branch)
	}
	w.git(r.clone, "config", "remote.origin.push", "+refs/heads/work:refs/heads/trunk")
	before := w.git(r.bare, "for-each-ref")

	check.Has(t, c.Refused("git_write", shop("push")), "protected")
	for _, branch := range []string{
		"main", "master", "develop", "trunk", "Main", "TRUNK", "refs/heads/main", "heads/trunk", "origin/trunk", "+trunk", "work:trunk", ":trunk",
		"HEAD", "@", "+work", "--force", "--mirror", "trunk ", "trunk\n", "trunk/", "trunk^0", "@{-1}", "*", "tru\u200bnk", "acme:main", "acme:trunk",
	} {
		check.Has(t, c.Refused("git_write", shop("push", fmt.Sprintf(`"branch":%+q`, branch))), "is refused")
		c.Refused("github_write", shop("pr_create", fmt.Sprintf(`"title":"T","base":"work","head":%+q`, branch)))
	}
	check.Has(t, c.Refused("git_write", shop("push", `"branch":"alias"`)), "protected")
	check.Equal(t, w.git(r.bare, "for-each-ref"), before)
	check.Lacks(t, w.hub.Requests(), "/pulls", "receive-pack")

	c.Call("git_write", shop("push", `"branch":"work"`))
	check.Has(t, w.git(r.bare, "for-each-ref"), before)
	w.git(r.clone, "branch", "--force", "work", "HEAD~1")
	check.Has(t, c.Refused("git_write", shop("push", `"branch":"work"`)), "never forced")

	executable(t, r.bare, "hooks/pre-receive", "echo signed commits only; exit 1")
	c.Call("git_write", shop("create_branch", `"branch":"other"`))
	check.Has(t, c.Refused("git_write", shop("push")), "pre-receive hook declined", "signed commits only")

	w.git(w.Home, "init", "--bare", w.hub.Dir+"/acme/empty.git")
	c.Call("git_clone", `{"repo":"acme/empty"}`)
	check.Has(t, c.Refused("git_write", on("acme/empty", "push", `"branch":"first"`)), "would become it")
}

func TestAddNeverStagesASecret(t *testing.T) {
	w := newWorld(t)
	r := w.publish("acme/shop", "main")
	w.Run("mcpctl", "clone", "acme/shop").Want(t, 0)
	w.write(w.Home, ".config/git/ignore", "*.mine\n")
	w.write(r.clone, ".env", "A=1", "deploy/id_rsa", "k", "deploy/run.sh", "run", ".aws/config", "c", "hub-pass", hub.Token, "a.mine", "m",
		"-n", "dash", "*", "star", ".gitattributes", "*.psd filter=lfs\n", "art.psd", "big")
	check.OK(t, os.Remove(r.clone+"/README.md"))
	c := w.Set("GITHUB_MCP_TOKEN=", "GITHUB_MCP_TOKEN_FILE="+r.clone+"/hub-pass").Connect()
	add := func(path string) string { return shop("add", fmt.Sprintf(`"paths":[%q]`, path)) }

	for _, path := range []string{".env", "deploy/../.env", r.clone + "/deploy/id_rsa", ".aws", ".git/config", "hub-pass"} {
		check.Has(t, c.Refused("git_write", add(path)), "never staged")
	}
	for _, path := range []string{"../other", w.Root, ""} {
		check.Has(t, c.Refused("git_write", add(path)), "not a path inside")
	}
	check.Has(t, c.Refused("git_write", add(":(glob)**")), "nothing to stage")
	check.Has(t, c.Refused("git_write", add("a.mine")), "ignored")
	check.Has(t, c.Refused("git_write", shop("commit", `"message":"Empty"`)), "nothing is staged")
	check.Equal(t, c.Call("git_write", add("*")), "Staged 1 file: *")
	check.Has(t, c.Call("git_write", add(".")), "not staged (secret): .aws/config, .env, deploy/id_rsa, hub-pass", "filter lfs")
	check.Equal(t, strings.Fields(w.git(r.clone, "diff", "--staged", "--name-only")), []string{"*", "-n", ".gitattributes", "README.md", "deploy/run.sh"})

	check.Has(t, c.Refused("git_write", shop("add")), "add needs paths")
	check.Has(t, w.Set("GIT_USER_NAME=").Connect().Refused("git_write", shop("commit", `"message":"M"`)), "GIT_USER_NAME")
}

func TestWritesNeedTheirSettings(t *testing.T) {
	w := newWorld(t)
	offered := func(c *rig.Client) string {
		return strings.Join(slices.DeleteFunc(c.ToolNames(), func(name string) bool { return !strings.HasPrefix(name, "git") }), " ")
	}
	check.Equal(t, offered(w.Connect()), "git_clone git_read git_write github_read github_write")

	address := rig.FreeAddress(t)
	const bearer = "a-bearer-token-that-is-long-enough-to-pass"
	w.Set("MCPD_LISTEN="+address, "MCP_AUTH_TOKEN="+bearer, "HTTP_ALLOW_FILES=true", "HTTP_ALLOW_WRITES=true")
	rig.Start(t, w.Command("mcpd", "http"))
	check.Eventually(t, "mcpd listens", func() bool { return rig.Listening(address) })
	remote := rig.NewClient(t, &mcp.StreamableClientTransport{Endpoint: "http://" + address + "/mcp", HTTPClient: &http.Client{Transport: withBearer(bearer)}})
	check.Equal(t, offered(remote), "git_clone git_read github_read")
	check.Has(t, remote.Refused("git_write", shop("fetch")), "never allowed over HTTP")

	c := w.Set("GIT_ALLOW_WRITE=", "GITHUB_ALLOW_WRITE=", "GIT_ALLOWED_OWNERS=").Connect()
	check.Equal(t, offered(c), "git_read")
	check.Has(t, c.Refused("github_write", shop("comment")), "GITHUB_ALLOW_WRITE")
	check.Has(t, c.Refused("ollama_chat", `{"prompt":"?","files":["pr:acme/shop#1"]}`), "GIT_ALLOWED_OWNERS")

	w.Set("GITHUB_HOST=https://127.0.0.1:1/", "GIT_ALLOWED_OWNERS=*", "GITHUB_MCP_TOKEN=two words", "GITHUB_CA_FILE=/absent", "GIT_USER_EMAIL=<a@example.com>")
	out := w.Run("mcpd", "check").Want(t, 2)
	check.Has(t, out.Stderr, "GITHUB_HOST", "GIT_ALLOWED_OWNERS", "GITHUB_MCP_TOKEN", "GITHUB_CA_FILE", "GIT_USER_EMAIL")
	check.Lacks(t, out.Stderr, "two words")
}

type withBearer string

func (b withBearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(request)
}
