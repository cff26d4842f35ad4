package git

import (
	"net/url"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

func FuzzName(f *testing.F) {
	for _, seed := range []string{"acme/shop", "ACME/.github", "acme/a.b-c_d", "acme/..", "acme/a/b", "acme/a%2fb", "acme/a?b", "acme/\u212a", "a\u212ame/x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name, err := Owners{"acme", "akme"}.Parse(text)
		if err != nil {
			return
		}
		check.Equal(t, name.String(), path.Clean(text))
		check.Equal(t, filepath.IsLocal(text), true)
		check.Equal(t, url.PathEscape(name.Owner)+"/"+url.PathEscape(name.Repo), text)
	})
}

// Whatever passes for a branch is one to git, and under that very name.
func FuzzBranch(f *testing.F) {
	for _, seed := range []string{"fix/typo", "größe", "a@b", "a+b", "v1.0", "a.lock", "a//b", "a/.b", "@", "@{-1}", "a\x7f", "HEAD", "refs/heads/x", "a.", "-a"} {
		f.Add(seed)
	}
	program := rig.Need(f, "git")
	f.Fuzz(func(t *testing.T, branch string) {
		if CheckBranch(branch) != nil {
			return
		}
		out, err := exec.Command(program, "check-ref-format", "--normalize", heads+branch).Output()
		check.OK(t, err)
		check.Equal(t, string(out), heads+branch+"\n")
	})
}

func TestOrdinaryBranchesAreNotProtected(t *testing.T) {
	for _, branch := range []string{"maintenance", "fix/main", "main-2", "größe", "friend:work"} {
		check.OK(t, CheckUnprotected(branch, "trunk"))
	}
}

func FuzzRevision(f *testing.F) {
	for _, seed := range []string{"main...HEAD", "..", "a..", "HEAD@{1}", "a..-b", "HEAD:x", "a\nb", "a....b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, ref string) {
		if v, err := splitRevision(ref); err == nil {
			check.Lacks(t, " "+v.from+" "+v.to, " -", ":", "\n", "\x00")
		}
	})
}

func TestRemotesLoseTheirCredentials(t *testing.T) {
	for given, want := range map[string]string{
		"https://user:p/a#s@s@host/a.git": "https://host/a.git",
		"https://host/a?token=x@y":        "https://host/a",
		"user:secret@host:a/b":            "host:a/b",
		"ssh://git@host/a":                "ssh://git@host/a",
		"/srv/me@work/a":                  "/srv/me@work/a",
		"ext::sh -c secret":               "ext::(a command, not shown)",
	} {
		check.Equal(t, withoutCredentials(given), want)
	}
}

func FuzzRemote(f *testing.F) {
	f.Add("user", "pass")
	f.Add("", "a@b/c?d#e")
	f.Fuzz(func(t *testing.T, user, password string) {
		check.Equal(t, withoutCredentials("https://"+user+":"+password+"@host/a.git"), "https://host/a.git")
	})
}

func TestProgressIsKeptOutOfComplaints(t *testing.T) {
	var shown []string
	stderr := complaints{report: func(line string) { shown = append(shown, line) }}
	for _, b := range []byte("remote: Counting objects:  50% (1/2)   \rReceiving objects: 100% (2/2), done.\nhint: no\nfatal: early EOF") {
		stderr.write([]byte{b})
	}
	check.Equal(t, stderr.String(), "early EOF")
	check.Equal(t, strings.Join(shown, "|"), "Counting objects: 50% (1/2)|Receiving objects: 100% (2/2), done.")
}
