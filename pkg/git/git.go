// Package git runs the real git, in such a way that nothing in a repository or in
// the user's environment can run a command, move the tree or redirect the token.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpd/pkg/files"
)

// Options are all that git is told of this machine and its user.
type Options struct {
	// SearchPath is the user's PATH.
	SearchPath string
	// Timeout is how long git may be silent, and MaxDuration how long one command may take.
	Timeout, MaxDuration time.Duration
	// GlobalIgnore returns the path of the user's global ignore file.
	GlobalIgnore func() string
	// NormalizesCRLF reports whether the user's core.autocrlf is on.
	NormalizesCRLF func() bool
	// HookIndex is the GIT_INDEX_FILE that git gave a hook. It holds only for the repository that HookFolder is in.
	HookIndex, HookFolder string
	Guard                 *files.Guard

	Host, Token, CAFile string
	CloneRoot           files.Folder
	// LockDir holds the locks that let one call at a time change a clone.
	LockDir             string
	UserName, UserEmail string
}

// Git reads repositories, and makes and changes clones.
type Git struct{ Options }

// New returns a Git. It runs nothing until it is used.
func New(options Options) *Git { return &Git{options} }

// setting is one key of git's configuration.
type setting struct{ key, value string }

// fixedSettings outrank a repository's own. Keys with a name of the repository's choosing in them are handled by disarm.
var fixedSettings = []setting{
	{"core.hooksPath", os.DevNull},
	{"core.fsmonitor", ""},
	{"core.attributesFile", os.DevNull},
	{"core.askPass", ""},
	{"core.alternateRefsCommand", ""},
	{"core.quotePath", "false"},
	{"core.protectNTFS", "true"},
	{"core.protectHFS", "true"},
	{"credential.helper", ""},
	{"submodule.recurse", "false"},
	{"gc.auto", "0"},
	{"maintenance.auto", "false"},
	{"color.ui", "false"},
	{"i18n.commitEncoding", "UTF-8"},
	{"i18n.logOutputEncoding", "UTF-8"},
}

// environment is the whole of a child's environment, before what one command adds.
func (g *Git) environment(settings []setting) []string {
	env := []string{
		"PATH=" + strings.Join(g.searchFolders(), string(filepath.ListSeparator)),
		// With no HOME at all, curl would look up the user's and read the .netrc there.
		"HOME=" + os.DevNull, "LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_ATTR_NOSYSTEM=1",
		"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_NO_REPLACE_OBJECTS=1",
		// A partial clone would otherwise fetch what it lacks, from wherever its configuration says.
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=-",
	}
	settings = slices.Concat(fixedSettings, settings)
	for i, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings)))
}

// searchFolders leaves out relative folders, where a repository could plant a git of its own.
func (g *Git) searchFolders() []string {
	folders := slices.DeleteFunc(filepath.SplitList(g.SearchPath), func(folder string) bool { return !filepath.IsAbs(folder) })
	if len(folders) == 0 {
		return []string{"/usr/local/bin", "/usr/bin", "/bin"}
	}
	return folders
}

func (g *Git) program() (string, error) {
	for _, folder := range g.searchFolders() {
		if program, err := exec.LookPath(filepath.Join(folder, "git")); err == nil {
			return program, nil
		}
	}
	return "", errors.New("git is not on the PATH. Install it, or add its folder to the PATH that mcpd starts with")
}

// Check reports whether there is a git that is new enough.
func (g *Git) Check(ctx context.Context) error {
	_, err := g.settingsIn(ctx, command{env: []string{"GIT_DIR=" + os.DevNull}})
	return err
}

// settingsIn lists the configuration that a command would have, without our own.
func (g *Git) settingsIn(ctx context.Context, where command) (settings []setting, err error) {
	where.args = []string{"config", "--list", "-z"}
	out, err := g.run(ctx, where)
	if err != nil {
		return nil, err
	}
	for _, entry := range records(out) {
		key, value, _ := strings.Cut(entry, "\n")
		settings = append(settings, setting{key, value})
	}
	// An older git would ignore the environment's settings, and with them every guard.
	own := len(settings) - len(fixedSettings)
	if own < 0 || !strings.EqualFold(settings[own].key, fixedSettings[0].key) {
		return nil, errors.New("this git is too old to be run safely. Install git 2.31 or newer")
	}
	return settings[:own], nil
}

// records splits the output of a command that was given -z.
func records(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}
