package install

import (
	"encoding/json"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

// nix is Nix with a store of its own and no network.
type nix struct {
	t              *testing.T
	program, store string
	env            []string
}

func newNix(t *testing.T) nix {
	t.Helper()
	top := t.TempDir()
	// What is in a store cannot be deleted as it is.
	t.Cleanup(func() {
		check.OK(t, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				err = os.Chmod(path, 0o700)
			}
			return err
		}))
	})
	registry := check.Write(t, top, "registry.json", `{"version":2,"flakes":[]}`)
	return nix{t: t, program: rig.Need(t, "nix"), store: top + "/store", env: []string{
		"HOME=" + top, "XDG_CACHE_HOME=" + top, "NIX_REMOTE=local", "NIX_STORE_DIR=" + top + "/store", "NIX_STATE_DIR=" + top + "/var", "NIX_LOG_DIR=" + top + "/log",
		"NIX_CONFIG=experimental-features = nix-command flakes\nsubstituters =\nbuild-users-group =\nsandbox = false\nflake-registry = " + registry,
	}}
}

func (n nix) run(args ...string) string {
	n.t.Helper()
	return in(n.t, rig.Repository(), n.env, "unshare", offline(n.program, args...)...)
}

// offline returns the arguments with which unshare runs a program that can reach no network.
func offline(program string, args ...string) []string {
	flags := []string{"--net", program}
	if os.Geteuid() != 0 {
		flags = []string{"--net", "--map-current-user", program}
	}
	return append(flags, args...)
}

// standIn returns the flags that put a small stand-in in the place of nixpkgs.
func standIn(t *testing.T) []string {
	t.Helper()
	dir := t.TempDir()
	check.OK(t, os.CopyFS(dir, os.DirFS(filepath.Join(rig.Repository(), "nix", "test", "nixpkgs"))))
	bash, err := exec.LookPath("bash")
	check.OK(t, err)
	goEnv := func(name string) string { return in(t, ".", nil, "go", "env", name) }
	host, err := json.Marshal(struct {
		Bash string            `json:"bash"`
		Git  string            `json:"git"`
		Env  map[string]string `json:"env"`
	}{bash, rig.Need(t, "git"), map[string]string{
		"PATH": os.Getenv("PATH"), "GOCACHE": goEnv("GOCACHE"), "GOMODCACHE": goEnv("GOMODCACHE"), "GOPROXY": "off", "GOTOOLCHAIN": "local",
	}})
	check.OK(t, err)
	check.Write(t, dir, "host.json", string(host))
	// Vendoring wants the modules of every system, which a build here does not fetch.
	in(t, rig.Repository(), nil, "go", "mod", "download")
	return []string{"--override-input", "nixpkgs", "path:" + dir, "--no-write-lock-file"}
}

func TestGoModDoesNotOutrunTheLock(t *testing.T) {
	const lockedRevision, lockedGo = "5880666fd9eb563038431edb35c2d0aa595884e6", "go1.26.5"
	if !strings.Contains(check.Read(t, "../../flake.lock"), lockedRevision) {
		t.Fatal("flake.lock has moved: put its revision and its Go version here")
	}
	wanted := regexp.MustCompile(`(?m)^go (\S+)`).FindStringSubmatch(check.Read(t, "../../go.mod"))[1]
	if version.Compare("go"+wanted, lockedGo) > 0 {
		t.Errorf("go.mod wants Go %s, and the locked nixpkgs has %s", wanted, lockedGo)
	}
}

func TestFlake(t *testing.T) {
	n, flake, override := newNix(t), "git+file://"+snapshot(t), standIn(t)
	check.Has(t, n.run("flake", "metadata", "--no-update-lock-file", flake), "github:NixOS/nixpkgs/")
	t.Log("if a hash does not match, run: make vendor-hash")
	n.run(append([]string{"flake", "check", "--print-build-logs", flake}, override...)...)

	out := filepath.Join(t.TempDir(), "result")
	n.run(append([]string{"build", "--out-link", out, flake + "#mcpd"}, override...)...)
	doTheMainJob(t, filepath.Join(out, "bin"))
	check.Has(t, check.Read(t, out+"/share/man/man1/mcpctl.1"), ".SS mcpctl ask PROMPT")
	check.Has(t, check.Read(t, out+"/share/zsh/accessctl.zsh"), "#compdef accessctl")
	check.OK(t, os.Remove(out))

	t.Run("what nix run connects outlives a garbage collection", func(t *testing.T) {
		snippet := n.run(slices.Concat([]string{"run", flake}, override, []string{"--", "connect", "cursor"})...)
		command := regexp.MustCompile(`"command": "(.*)"`).FindStringSubmatch(snippet)[1]
		check.Lacks(t, command, n.store)
		n.run("store", "gc")
		check.Has(t, in(t, ".", nil, command, "--version"), "mcpd version")
	})
}
