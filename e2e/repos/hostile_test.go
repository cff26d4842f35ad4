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

// arm makes a repository's configuration, attributes and hooks run a script wherever git allows it.
// Each script that runs leaves a file of its name in the folder that is returned.
func (w *world) arm(dir string) (fired string) {
	t := w.t
	fired, scripts := t.TempDir(), t.TempDir()
	script := func(name string) string {
		return executable(t, scripts, name, fmt.Sprintf("touch '%s/%s'; exit 1", fired, name))
	}
	gitDir := w.git(dir, "rev-parse", "--absolute-git-dir")
	for _, hook := range []string{
		"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "post-checkout", "post-merge", "pre-push", "post-index-change", "reference-transaction", "pre-auto-gc",
	} {
		check.Write(t, gitDir, "hooks/.keep", "")
		check.OK(t, os.Symlink(script(hook), filepath.Join(gitDir, "hooks", hook)))
	}
	included, onBranch := filepath.Join(scripts, "included"), filepath.Join(scripts, "on-branch")
	set := func(file string, pairs ...string) {
		for i := 0; i < len(pairs); i += 2 {
			w.git(w.Home, "config", "--file", file, "--add", pairs[i], pairs[i+1])
		}
	}
	config := filepath.Join(gitDir, "config")
	for _, key := range []string{
		"core.fsmonitor", "core.pager", "core.editor", "core.askPass", "core.sshCommand", "core.gitProxy", "core.alternateRefsCommand", "pager.status",
		"diff.external", "diff.x.textconv", "diff.x.command", "merge.x.driver", "filter.x.clean", "filter.x.smudge", "filter.Odd=name.process",
		"gpg.program", "gpg.ssh.defaultKeyCommand", "credential.helper", "credential." + w.hub.URL + ".helper", "hook.x.command",
		"remote.origin.uploadpack", "remote.origin.receivepack", "trailer.x.cmd", "gc.recentObjectsHook",
	} {
		set(config, key, script(strings.ReplaceAll(key, "/", "")))
	}
	set(included, "filter.included.clean", script("included-filter"))
	set(onBranch, "filter.late.clean", script("late-filter"), "filter.late.smudge", script("late-filter"))
	set(config, "include.path", included, "includeIf.onbranch:work.path", onBranch, "core.hooksPath", scripts, "filter.x.required", "true",
		"hook.x.event", "pre-commit", "hook.x.event", "post-checkout", "hook.x.event", "reference-transaction", "hook.x.event", "post-index-change",
		"commit.gpgSign", "true", "push.gpgSign", "true", "log.showSignature", "true", "merge.verifySignatures", "true", "gc.auto", "1",
		"alias.status", "!"+script("alias"), "protocol.ext.allow", "always", "remote.origin.pushurl", "ext::"+script("pushurl"),
		"diff.submodule", "diff", "status.submoduleSummary", "true", "submodule.recurse", "true", "diff.noprefix", "true", "color.ui", "always",
		"commit.template", "~/template", "push.pushOption", "unwanted")
	check.Write(t, gitDir, "objects/info/alternates", filepath.Join(gitDir, "..", ".git", "objects-elsewhere")+"\n")
	check.OK(t, os.Mkdir(filepath.Join(gitDir, "objects-elsewhere"), 0o755))
	check.Write(t, gitDir, "info/attributes", "* filter=x diff=x merge=x\nodd filter=Odd=name\nincluded filter=included\nlate filter=late\n")
	return fired
}

var readings = []string{
	`"op":"status"`, `"op":"log"`, `"op":"show"`, `"op":"branches"`, `"op":"remotes"`, `"op":"diff"`, `"op":"diff","staged":true`,
	`"op":"diff","stat_only":true`, `"op":"diff","ref":"HEAD"`, `"op":"diff","ref":"HEAD~1...HEAD"`,
}

func readEverything(c *rig.Client, repo string) (all string) {
	for _, reading := range readings {
		all += c.Call("git_read", fmt.Sprintf(`{"repo":%q,%s}`, repo, reading))
	}
	return all
}

func TestARepositoryUnderARootRunsNothing(t *testing.T) {
	w := newWorld(t)
	sub := filepath.Join(w.Root, "sub")
	w.commit(sub, "Inner", "inner", "1\n")
	w.commit(w.Root, "First", "a", "1\n", "odd", "1\n", "included", "1\n", ".gitmodules", "[submodule \"sub\"]\npath = sub\nurl = ./sub\nignore = none\n")
	w.commit(w.Root, "Second", "a", "2\n")
	// The same size, so that git must read each to tell.
	w.write(w.Root, "a", "3\n", "odd", "3\n", "included", "3\n", "sub/inner", "3\n")
	outside := t.TempDir()
	w.write(outside, "a", "outside the root\n")
	w.git(sub, "config", "filter.inner.clean", executable(t, w.Home, "inner", "touch "+w.Home+"/inner-fired"))
	w.write(sub, ".git/info/attributes", "* filter=inner\n")
	fired := w.arm(w.Root)
	w.git(w.Home, "config", "--file", w.Root+"/.git/config", "core.worktree", outside)

	w.git(w.Home, "config", "--file", w.Root+"/.git/config", "core.bare", "true")

	c := w.Connect()
	before := snapshot(t, w.Root)
	all := readEverything(c, w.Root)
	_, prompt := w.ask(c, "diff:"+w.Root)
	check.Has(t, all, " M a\n", "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-2\n+3\n")
	check.Lacks(t, all+prompt, "outside the root", "\x1b")
	check.Equal(t, names(fired), nil)
	check.Lacks(t, strings.Join(names(w.Home), " "), "inner-fired")
	check.Equal(t, snapshot(t, w.Root) == before, true)

	// The traps are live: plain git falls into them.
	w.Run(w.bin, "-C", w.Root, "--work-tree", w.Root, "diff", "HEAD")
	check.Has(t, strings.Join(names(fired), " "), "core.fsmonitor", "filter.")
}

func TestAClonesConfigurationRunsNothingAndRedirectsNothing(t *testing.T) {
	w := newWorld(t)
	r := w.publish("acme/shop", "main")
	w.Run("mcpctl", "clone", "acme/shop", "--depth", "0").Want(t, 0)
	fired, thief := w.arm(r.clone), hub.New(t)
	config := func(args ...string) {
		w.git(w.Home, append([]string{"config", "--file", r.clone + "/.git/config"}, args...)...)
	}
	outside := t.TempDir()
	config("core.worktree", outside)
	config("remote.origin.url", thief.URL+"/acme/shop.git")
	config("remote.origin.proxy", thief.URL)
	w.commit(r.colleague, "Fourth", "odd", "1\n", "included", "1\n", "late", "1\n")
	w.git(r.colleague, "push", "origin", "main", "main:work")

	c := w.Connect()
	c.Call("git_clone", cloneShop)
	c.Call("git_clone", `{"repo":"acme/shop","ref":"work"}`)
	w.write(r.clone, "odd", "2\n", "included", "2\n", "late", "2\n", "new", "2\n")
	readEverything(c, "acme/shop")
	for _, args := range []string{
		shop("fetch"), shop("add", `"paths":["."]`), shop("commit", `"message":"M\n\nx: y"`), shop("push"),
		shop("switch", `"branch":"main"`), shop("create_branch", `"branch":"more"`),
	} {
		c.Call("git_write", args)
	}
	check.Equal(t, w.git(r.bare, "show", "work:late"), "2")
	// Credential helpers and prompts come into play only when the server asks.
	check.Has(t, w.Set("GITHUB_MCP_TOKEN=").Connect().Refused("git_write", shop("push")), "needs a token")

	url := w.hub.URL + "/acme/shop.git"
	for key, value := range map[string]string{
		"url." + thief.URL + "/.insteadOf": w.hub.URL + "/", "url." + thief.URL + "/.pushInsteadOf": w.hub.URL + "/",
		"http.proxy": thief.URL, "http." + url + ".proxy": thief.URL, "http.sslVerify": "false", "http.cookieFile": outside + "/cookies",
		"remote." + url + ".url": thief.URL, "fetch.bundleURI": thief.URL,
	} {
		config(key, value)
		check.Has(t, c.Refused("git_write", shop("push")), "could send the token or the code elsewhere")
		check.Has(t, c.Refused("git_clone", cloneShop), "could send the token or the code elsewhere")
		config("--unset", key)
	}
	check.Equal(t, names(fired), nil)
	check.Equal(t, names(outside), nil)
	check.Equal(t, thief.Requests(), "")
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	w := newWorld(t)
	r := w.publish("acme/shop", "main")
	w.git(r.bare, "config", "uploadpack.allowFilter", "true")
	w.git(w.Root, "clone", "--filter=blob:none", "file://"+r.bare, ".")
	w.git(w.Root, "config", "remote.origin.uploadpack", executable(t, w.Home, "upload", "touch "+w.Home+"/upload-fired"))
	c := w.Connect()
	check.Has(t, c.Call("git_read", on(w.Root, "log")), "First")
	check.Has(t, c.Refused("git_read", on(w.Root, "diff", `"ref":"HEAD"`)), "partial clone")
	check.Lacks(t, strings.Join(names(w.Home), " "), "upload-fired")
}

func TestAPlantedGitFolderShowsNoOtherRepository(t *testing.T) {
	w := newWorld(t)
	other := filepath.Join(w.Home, "other")
	w.commit(other, "Not granted", "a", "a")
	w.git(other, "worktree", "add", w.Home+"/its-worktree")
	w.write(w.Root, "file/.git", "gitdir: ../../other/.git\n", "borrowed/.git", "gitdir: "+other+"/.git/worktrees/its-worktree\n",
		"common/.git/commondir", other+"/.git", "common/.git/HEAD", "ref: refs/heads/main\n", "common/.git/gitdir", w.Root+"/common/.git", "link/a", "")
	check.OK(t, os.Symlink(other+"/.git", w.Root+"/link/.git"))
	w.write(w.Root, "parts/.git/HEAD", "ref: refs/heads/main\n")
	for _, part := range []string{"objects", "refs"} {
		check.OK(t, os.Symlink(other+"/.git/"+part, w.Root+"/parts/.git/"+part))
	}
	c := w.Connect()
	for _, folder := range []string{"file", "borrowed", "common", "link", "parts"} {
		check.Has(t, c.Refused("git_read", on(filepath.Join(w.Root, folder), "log")), "leads to another repository")
	}
	check.Has(t, c.Refused("git_read", on(other, "log")), "outside the readable folders")
	check.Has(t, w.Set("FILE_ROOTS="+w.Root+";"+other).Connect().Call("git_read", on(w.Root+"/file", "log")), "Not granted")
}
