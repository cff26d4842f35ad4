package repos

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpd/e2e/repos/hub"
	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

// keyLines is the body of a key that opens nothing.
func keyLines(seed string) (lines []string) {
	for i := range 26 {
		sum := sha512.Sum384(fmt.Append(nil, seed, i))
		lines = append(lines, base64.StdEncoding.EncodeToString(sum[:]))
	}
	return lines
}

func pemOf(lines []string) string {
	return "-----BEGIN RSA PRIVATE" + " KEY-----\n" + strings.Join(lines, "\n") + "\n-----END RSA PRIVATE KEY-----\n"
}

var leakedToken = "ghp_" + strings.Repeat("a1B2", 9)

func TestDiffsKeepSecrets(t *testing.T) {
	w := newWorld(t)
	key, changed := keyLines("old"), keyLines("old")
	changed[12] = keyLines("new")[0]
	w.commit(w.Root, "First", ".env", "PASSWORD=tracked-secret\n", "prod.env", "A=renamed-secret\n", "moved.env", "B=moved-secret\n",
		"fixture.txt", pemOf(key)+numbered(1, 9), "app.go", numbered(1, 5), "hub-pass", "earlier-token\n")
	w.git(w.Root, "mv", "prod.env", "innocent.txt")
	check.OK(t, os.Rename(w.Root+"/moved.env", w.Root+"/untracked.txt"))
	w.write(w.Home, ".gitconfig", "[core]\nexcludesFile = ~/ignores\n", "ignores", "*.private\n")
	w.write(w.Root, ".env", "PASSWORD=changed-secret\n", "fixture.txt", pemOf(changed)+numbered(1, 8), "app.go", numbered(1, 5)+"t := "+leakedToken+"\n",
		"id_rsa", "new-secret", "diary.private", "ignored-secret", "hub-pass", hub.Token, "settings", "OLLAMA_NUM_CTX=4096 # env-file-secret\n", "logo.png", "\x89PNG\x00")
	check.OK(t, os.Symlink(check.Write(t, w.Home, "outside", "linked-secret"), w.Root+"/link"))
	w.Set("GITHUB_MCP_TOKEN=", "GITHUB_MCP_TOKEN_FILE="+w.Root+"/hub-pass", "MCPD_ENV_FILE="+w.Root+"/settings", "MCPD_STATE_DIR="+w.Root+"/kept")
	w.write(w.Root, "kept/token", "state-secret")
	c := w.Connect()
	secrets := slices.Concat(key, changed, []string{"-secret", leakedToken, hub.Token, "earlier-token"})

	shown := c.Call("git_read", on(w.Root, "diff"))
	result, prompt := w.ask(c, "diff:"+w.Root)
	for _, text := range []string{shown, result + prompt} {
		check.Lacks(t, text, secrets...)
		check.Has(t, text, "left out of the diff (secret): .env, hub-pass, prod.env -> innocent.txt, ", "id_rsa", "kept/token", "moved.env -> untracked.txt",
			"(binary): logo.png", "another repository): link", "+t := [redacted GitHub token]", "-[redacted possible private key]", "GitHub token at "+w.Root+"/app.go:6")
	}

	for _, name := range []string{"untracked.txt", "diary.private"} {
		check.OK(t, os.Remove(filepath.Join(w.Root, name)))
	}
	w.git(w.Root, "add", "--all")
	shown = c.Call("git_read", on(w.Root, "diff", `"staged":true`))
	w.commit(w.Root, "Uses "+leakedToken)
	check.Lacks(t, shown+readEverything(c, w.Root), secrets...)
	check.Lacks(t, c.Call("git_read", on(w.Root, "show")), "call(")

	blob := w.git(w.Root, "rev-parse", "HEAD:.env")
	w.git(w.Root, "tag", "blob", blob)
	for _, ref := range []string{"HEAD:.env", ":.env", blob, "blob", blob + ".." + blob, "HEAD^{tree}", "HEAD..HEAD:.env", "--output=x", "HEAD..-p", "HEAD -p", "HEAD\nblob"} {
		for _, op := range []string{"show", "diff", "log"} {
			check.Lacks(t, c.Refused("git_read", on(w.Root, op, fmt.Sprintf(`"ref":%q`, ref))), "-secret")
		}
	}

	w.git(w.Root, "remote", "add", "origin", "https://user:pass-secret@hub.example/a/b.git")
	w.git(w.Root, "remote", "set-url", "--push", "origin", "https://token-secret@hub.example/a/b.git?key=query-secret")
	w.git(w.Root, "remote", "add", "ssh", "git@hub.example:a/b.git")
	check.Equal(t, c.Call("git_read", on(w.Root, "remotes")),
		"origin https://hub.example/a/b.git\norigin https://hub.example/a/b.git (push)\nssh git@hub.example:a/b.git\n")
}

func TestARootInsideARepositoryShowsNothingOutsideIt(t *testing.T) {
	w := newWorld(t)
	root := filepath.Join(w.Root, "pa[r]t")
	w.commit(w.Root, "First", "pa[r]t/in.go", "in\n", "part/beyond.go", "beyond\n", "beyond.md", "beyond\n", "pa[r]t/leaves.go", numbered(1, 9))
	w.git(w.Root, "mv", "pa[r]t/leaves.go", "beyond-moved.go")
	w.commit(w.Root, "Second", "pa[r]t/in.go", "in 2\n", "beyond.md", "beyond 2\n")
	w.commit(w.Root, "Only beyond", "beyond.md", "beyond 3\n")
	w.write(w.Root, "pa[r]t/in.go", "in 3\n", "pa[r]t/new.go", "new\n", "part/beyond.go", "beyond 4\n", "beyond-new.md", "beyond\n")
	w.git(w.Root, "add", "part")
	c := w.Set("FILE_ROOTS=" + root).Connect()

	all := readEverything(c, root) + c.Call("git_read", on(root, "show", `"ref":"HEAD~1"`)) + c.Call("git_read", on(root, "diff", `"ref":"HEAD~2.."`))
	_, prompt := w.ask(c, "diff:"+root)
	check.Lacks(t, all+prompt, "beyond")
	check.Has(t, all, " M in.go\n?? new.go\n", "+in 3", "+in 2", "+0 -9 leaves.go", "Tester: Second", "changes nothing in this folder", "only what is below it shows")
	check.Has(t, prompt, root+"/new.go")
	check.Has(t, c.Refused("git_read", on(w.Root, "status")), "outside the readable folders")
}

func TestAFileCheckedOutWithCRLF(t *testing.T) {
	w := newWorld(t)
	w.write(w.Home, ".gitconfig", "[core]\n\tautocrlf = true\n")
	w.commit(w.Root, "First", "cart.go", "one\r\ntwo\r\n", "same.go", "same\r\n")
	w.write(w.Root, "cart.go", "one\r\ndos\r\n", "same.go", "same\r\n")
	c := w.Connect()
	check.Has(t, c.Call("git_read", on(w.Root, "diff")), "\n one\n-two\n+dos\n")
	check.Equal(t, c.Call("git_read", on(w.Root, "status")), "## main\n M cart.go\n")
}

func TestOrdinaryRepositories(t *testing.T) {
	w := newWorld(t)
	c := w.Connect()
	read := func(repo, op string, more ...string) string { return c.Call("git_read", on(repo, op, more...)) }
	check.Has(t, c.Refused("git_read", on(w.Root, "status")), "not in a git repository")
	check.Has(t, c.Refused("git_read", shop("status")), "git_clone")

	fresh := filepath.Join(w.Root, "me@work")
	w.write(fresh, "naïve 日本.txt", "\uFEFFone\r\ntwo\r\n", "staged\ttab\".txt", "staged", "wide.txt", "\xff\xfeh\x00i\x00", "a b/c b/d", "")
	w.git(fresh, "init")
	w.git(fresh, "add", "staged*", "a b")
	check.Has(t, read(fresh, "status"), "No commits yet", "?? naïve 日本.txt", `A  "staged\ttab\".txt"`)
	check.Has(t, read(fresh, "diff"), "+++ b/naïve 日本.txt\n@@ -0,0 +1,2 @@\n+one\n+two\n", "+staged\n", "+hi\n", "+++ b/a b/c b/d\n")
	check.Lacks(t, read(fresh, "diff", `"staged":true`), "naïve")
	check.Has(t, read(fresh, "log")+read(fresh, "show")+read(fresh, "branches")+read(fresh, "remotes"), "no commits yet", "no branches yet", "no remotes")

	w.commit(fresh, "First\n\nThe body.")
	check.Has(t, read(fresh, "show"), "Author: Tester <tester@example.com>", "    First\n", "    The body.\n\n4 files changed, +3 -0\n", "binary wide.txt")
	w.git(fresh, "mv", "naïve 日本.txt", "señor.txt")
	check.Has(t, read(fresh, "status")+read(fresh, "diff", `"stat_only":true`), "R  naïve 日本.txt -> señor.txt", "+0 -0 naïve 日本.txt -> señor.txt")
	w.commit(fresh, "Second", "señor.txt", "\uFEFFone\r\ndos\r\n")
	check.Has(t, read(fresh, "log", `"limit":1`), "Second", "more commits than these 1")
	_, prompt := w.ask(c, "diff:"+fresh+"@HEAD@{1}..@")
	check.Has(t, prompt, "|+dos\n")
	check.Lacks(t, prompt, "\r", "\uFEFF")

	// Plain git diff would rewrite the index here.
	check.OK(t, os.Chtimes(fresh+"/señor.txt", time.Now(), time.Now().Add(time.Hour)))
	before := snapshot(t, fresh)
	readEverything(c, fresh)
	check.Equal(t, read(fresh, "diff")+read(fresh, "diff", `"stat_only":true`), "No changes to show.\n0 files changed, +0 -0\n")
	check.Equal(t, snapshot(t, fresh) == before, true)

	main := filepath.Join(w.Home, "not-a-root")
	w.commit(main, "Shared", "a", "a\n")
	w.git(main, "worktree", "add", "-b", "side", w.Root+"/tree")
	w.write(w.Root, "tree/a", "b\n")
	check.Has(t, read(w.Root+"/tree", "status")+read(w.Root+"/tree", "diff"), "## side\n M a\n", "+b\n")

	w.git(w.Root+"/tree", "commit", "--all", "--message", "Side")
	w.commit(main, "Main", "a", "c\n")
	w.Run(w.bin, "-C", w.Root+"/tree", "-c", "user.name=T", "-c", "user.email=t@example.com", "merge", "main").Want(t, 1)
	check.Has(t, read(w.Root+"/tree", "status")+read(w.Root+"/tree", "diff"), "UU a\n", "+<<<<<<< HEAD")
	check.Has(t, read(w.Root+"/tree", "diff", `"staged":true`), "not read: a, which is in conflict")

	w.git(main, "submodule", "add", fresh, "module")
	check.Has(t, w.Set("FILE_ROOTS="+main+"/module").Connect().Call("git_read", on(main+"/module", "log")), "Second")
}

func TestLimitsAreNamed(t *testing.T) {
	w := newWorld(t)
	w.commit(w.Root, "First", "a", "a\n")
	for n := range 2003 {
		w.Write(fmt.Sprintf("new/%04d.go", n), "added()\n")
	}
	c := w.Connect()
	check.Has(t, c.Call("git_read", on(w.Root, "diff")), "cut at the size limit", "stat_only", "not read: 3 new files from new/2000.go on")
	w.write(w.Root, "a", strings.Repeat(strings.Repeat("x", 1023)+"\n", 65<<10))
	check.Has(t, c.Refused("git_read", on(w.Root, "diff")), "over the limit of 64 MiB")

	// Before 2.31, git ignores the settings in its environment.
	old := executable(t, w.Home, "old/git", "unset GIT_CONFIG_COUNT; exec "+w.bin+` "$@"`)
	c = w.Set("PATH=" + filepath.Dir(old)).Connect()
	check.Has(t, c.Refused("git_read", on(w.Root, "status"))+c.Call("ollama_health", "{}"), "Install git 2.31 or newer", "Warning: this git is too old")
}

func TestLFSFilesShowOnlyWhenChanged(t *testing.T) {
	w := newWorld(t)
	w.Set("PATH=" + filepath.Dir(rig.Need(t, "git-lfs")) + ":" + os.Getenv("PATH"))
	w.git(w.Root, "init")
	w.git(w.Root, "lfs", "install")
	w.git(w.Root, "lfs", "track", "*.csv")
	w.commit(w.Root, "Data", "touched.csv", "a,b\n", "edited.csv", "a,b\n")
	check.Has(t, w.git(w.Root, "show", "HEAD:touched.csv"), "oid sha256:")
	w.write(w.Root, "touched.csv", "a,b\n", "edited.csv", "c,d\n")
	c := w.Connect()
	check.Equal(t, c.Call("git_read", on(w.Root, "status")), "## main\n M edited.csv\n")
	check.Equal(t, c.Call("git_read", on(w.Root, "diff")), "No changes to show.\n\n[note] left out of the diff (in LFS): edited.csv")
	check.Lacks(t, c.Call("git_read", on(w.Root, "diff", `"stat_only":true`)), "touched")
}
