package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mcpd/pkg/files"
	"mcpd/pkg/source"
)

// Repo is a repository, or the part of one below a folder, as one call sees it.
type Repo struct {
	git *Git
	// folder is what the caller named, and scope its path below top: empty, or ending in a slash.
	folder      files.Place
	top, scope  string
	dir, common string
	// own is the repository's configuration, and overrides what makes it harmless.
	own, overrides []setting
	// disarmed reads them on first use, so that history need not wait for one more process.
	disarmed func() error
	// account takes the notes on what was left out.
	account *source.Set
}

// Open finds the repository that a caller's folder is in. Only what is below that folder shows.
func (g *Git) Open(ctx context.Context, folder string, account *source.Set) (*Repo, error) {
	place, err := g.Guard.Locate(folder)
	if err != nil {
		return nil, err
	}
	info, err := place.Stat()
	if err != nil {
		return nil, err
	}
	top := files.RepositoryTop(place.Path)
	switch {
	case !info.IsDir():
		return nil, fmt.Errorf("%q is a file. Name its repository's folder", place.Name)
	case top == "":
		return nil, fmt.Errorf("%q is not in a git repository. Name a folder that is", place.Name)
	}
	return g.open(ctx, place, top, account)
}

func (g *Git) open(ctx context.Context, folder files.Place, top string, account *source.Set) (*Repo, error) {
	r := &Repo{git: g, folder: folder, top: top, account: account}
	if rel, _ := files.Within(top, folder.Path); rel != "" {
		r.scope = rel + "/"
		account.Note(fmt.Sprintf("%s is a subfolder of its repository, and only what is below it shows", source.Printable(folder.Name)))
	}
	r.dir, r.common = gitDirs(top)
	r.disarmed = sync.OnceValue(func() error { return r.disarm(ctx) })
	if !r.ownsGitDir() {
		return nil, fmt.Errorf("%q is refused: its .git leads to another repository, outside the readable folders. The user can add that one to FILE_ROOTS", folder.Name)
	}
	return r, nil
}

// disarm reads the repository's configuration, includes and all, and empties each filter and hook that it defines.
func (r *Repo) disarm(ctx context.Context) (err error) {
	r.overrides = nil
	if r.own, err = r.git.settingsIn(ctx, r.place(command{})); err != nil {
		return err
	}
	for _, s := range r.own {
		section, name := s.key[:strings.IndexByte(s.key, '.')+1], s.key[:strings.LastIndexByte(s.key, '.')+1]
		switch {
		case section == "filter.":
			r.overrides = append(r.overrides, setting{s.key, ""})
		case section == "hook." && name != section:
			r.overrides = append(r.overrides, setting{name + "event", ""}, setting{name + "enabled", "false"})
		}
	}
	if r.setting("core.excludesfile") == "" {
		r.overrides = append(r.overrides, setting{"core.excludesFile", r.git.GlobalIgnore()})
	}
	// Without it, each line of a file that was checked out with CRLF would show as changed.
	if !slices.ContainsFunc(r.own, func(s setting) bool { return s.key == "core.autocrlf" }) && r.git.NormalizesCRLF() {
		r.overrides = append(r.overrides, setting{"core.autocrlf", "input"}, setting{"core.safecrlf", "false"})
	}
	return nil
}

// setting returns the repository's value for a key, which must be as git lists it.
func (r *Repo) setting(key string) string {
	for _, s := range slices.Backward(r.own) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}

// place names the git folder and the tree outright, which leaves core.worktree and core.bare no say.
func (r *Repo) place(c command) command {
	env := []string{"GIT_DIR=" + r.dir, "GIT_WORK_TREE=" + r.top}
	if g := r.git; g.HookIndex != "" && files.RepositoryTop(g.HookFolder) == r.top {
		env = append(env, "GIT_INDEX_FILE="+g.HookIndex)
	}
	c.dir, c.env = r.top, append(env, c.env...)
	return c
}

// do runs a command in the repository, with its configuration disarmed.
func (r *Repo) do(ctx context.Context, c command) ([]byte, error) {
	if err := r.disarmed(); err != nil {
		return nil, err
	}
	c.settings = slices.Concat(r.overrides, c.settings)
	return r.git.run(ctx, r.place(c))
}

// lookBack runs a command that only reads commits and refs. No filter or hook can apply to one.
func (r *Repo) lookBack(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	return r.git.run(ctx, r.place(command{args: args, stdin: stdin}))
}

func (r *Repo) run(ctx context.Context, args ...string) ([]byte, error) {
	return r.do(ctx, command{args: args})
}

// feed is run with text on stdin.
func (r *Repo) feed(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	return r.do(ctx, command{args: args, stdin: stdin})
}

// line is run for a command that prints one line.
func (r *Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, args...)
	return strings.TrimSpace(string(out)), err
}

// scoped ends a command's arguments with the folder that the caller may see.
func (r *Repo) scoped(args ...string) []string {
	if r.scope == "" {
		return append(args, "--")
	}
	return append(args, "--", r.scope)
}

// relative turns a path from the top into one from the caller's folder.
func (r *Repo) relative(path string) string {
	if rel, ok := strings.CutPrefix(path, r.scope); ok && rel != "" {
		return rel
	}
	return "./"
}

// hides applies the secret rules to a path from the caller's folder.
func (r *Repo) hides(rel string) bool { return r.git.Guard.Hides(r.folder.Child(rel).Path, false) }

func (r *Repo) isShallow() bool {
	_, err := os.Stat(filepath.Join(r.common, "shallow"))
	return err == nil
}
