package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"mcpd/pkg/files"
	"mcpd/pkg/progress"
	"mcpd/pkg/source"
)

// Clone is a repository below the clone root. Only these are ever changed.
type Clone struct {
	*Repo
	name     Name
	progress progress.Func
}

// Call is what one call passes to the work on a clone.
type Call struct {
	Name     Name
	Progress progress.Func
	// Account takes the notes on what was left out or left undone.
	Account *source.Set
}

// placeOf returns where a clone is, or would go. An existing folder wins whatever its letter case.
func (g *Git) placeOf(name Name) (place files.Place, exists bool, err error) {
	if g.CloneRoot.Local == "" {
		return place, false, fmt.Errorf("%s would be a clone, and CLONE_ROOT is not set. For a folder, give its full path", name)
	}
	root := files.Resolve(g.CloneRoot.Local)
	place = files.Place{Name: g.CloneRoot.Shown, Path: root, Root: root}
	for _, part := range []string{name.Owner, name.Repo} {
		place = place.Child(spellingIn(place.Path, part))
	}
	if files.Resolve(place.Path) != place.Path || g.Guard.Hides(place.Path, true) {
		return place, false, fmt.Errorf("%q is refused: it is a link, or has the name of a folder that holds secrets", place.Name)
	}
	if _, err := os.Lstat(place.Path); errors.Is(err, fs.ErrNotExist) {
		return place, false, nil
	}
	if dir, common := gitDirs(place.Path); dir != filepath.Join(place.Path, ".git") || common != dir || !isFolder(dir) {
		return place, false, fmt.Errorf("%q is there already, and is not a clone. Move it away", place.Name)
	}
	return place, true, nil
}

// spellingIn returns the name as the folder already has it, preferring an exact match.
func spellingIn(folder, name string) string {
	spelling := name
	entries, _ := os.ReadDir(folder) // It may not be there yet.
	for _, entry := range entries {
		if entry.Name() == name {
			return name
		} else if strings.EqualFold(entry.Name(), name) {
			spelling = entry.Name()
		}
	}
	return spelling
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// OpenClone opens a clone for reading.
func (g *Git) OpenClone(ctx context.Context, name Name, account *source.Set) (*Repo, error) {
	place, exists, err := g.placeOf(name)
	if err != nil {
		return nil, err
	}
	if !exists {
		return nil, fmt.Errorf("%s is not cloned. Clone it first with git_clone, or mcpctl clone", name)
	}
	return g.open(ctx, place, place.Path, account)
}

// Change does work on a clone, while no other call does.
func (g *Git) Change(ctx context.Context, call Call, work func(*Clone) (string, error)) (string, error) {
	unlock, err := g.lock(ctx, call)
	if err != nil {
		return "", err
	}
	defer unlock()
	repo, err := g.OpenClone(ctx, call.Name, call.Account)
	if err != nil {
		return "", err
	}
	return work(cloneIn(repo, call))
}

// cloneIn spells the name as the clone's folder does, whatever letter case this call used.
func cloneIn(repo *Repo, call Call) *Clone {
	name := Name{Owner: filepath.Base(filepath.Dir(repo.top)), Repo: filepath.Base(repo.top)}
	return &Clone{Repo: repo, name: name, progress: call.Progress}
}

// flatName is one file name for a repository. No owner has a dot.
func (n Name) flatName() string { return strings.ToLower(n.Owner + "." + n.Repo) }

func (g *Git) lock(ctx context.Context, call Call) (unlock func(), err error) {
	const retry = 25 * time.Millisecond
	if err := os.MkdirAll(g.LockDir, 0o700); err != nil {
		return nil, fmt.Errorf("MCPD_STATE_DIR cannot be written: %w", err)
	}
	lock := flock.New(filepath.Join(g.LockDir, call.Name.flatName()))
	locked, err := lock.TryLock()
	if !locked && err == nil {
		call.Progress.Report(progress.Update{Stage: "wait", Message: "waiting for another call on " + call.Name.String()})
		_, err = lock.TryLockContext(ctx, retry)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return func() { lock.Close() }, nil
}

// Cloned is the state of a clone that was made or updated.
type Cloned struct {
	Repo string `json:"repo"`
	Path string `json:"path"`
	// New is set if it was not there before.
	New bool `json:"new"`
	// Branch is empty on a tag or a bare commit, and Commit in an empty repository.
	Branch  string `json:"branch"`
	Commit  string `json:"commit"`
	Shallow bool   `json:"shallow"`
	// Held says why the working tree was not moved to what was fetched.
	Held string `json:"held,omitempty"`
}

func (c Cloned) String() string {
	verb, state := "Updated", fmt.Sprintf("%s at %.7s", cmp.Or(c.Branch, "no branch,"), c.Commit)
	switch {
	case c.New:
		verb = "Cloned"
	case c.Held != "":
		verb = "Fetched"
	}
	switch {
	case c.Commit == "":
		state = "no commits yet"
	case c.Shallow:
		state += ", shallow"
	}
	return fmt.Sprintf("%s %s (%s) in %s\n", verb, c.Repo, state, c.Path)
}

// Clone makes a clone, or updates the one that is there. A nil depth is 1 for a new clone, and 0 is all history.
func (g *Git) Clone(ctx context.Context, call Call, ref string, depth *int) (Cloned, error) {
	if ref != "" && !isRefName(ref) {
		return Cloned{}, fmt.Errorf("the ref %.100q is refused. Give a branch, a tag, a full commit hash or pull/N/head", ref)
	}
	unlock, err := g.lock(ctx, call)
	if err != nil {
		return Cloned{}, err
	}
	defer unlock()
	place, exists, err := g.placeOf(call.Name)
	if err != nil {
		return Cloned{}, err
	}
	call.Progress.Report(progress.Update{Stage: "connect", Message: "asking " + g.Host + " for " + call.Name.String()})
	if !exists {
		return g.create(ctx, call, place, ref, cmp.Or(depth, new(1)))
	}
	repo, err := g.open(ctx, place, place.Path, call.Account)
	if err != nil {
		return Cloned{}, err
	}
	return cloneIn(repo, call).update(ctx, ref, depth)
}

// create works in a hidden folder, which takes the clone's place only when it is whole.
func (g *Git) create(ctx context.Context, call Call, place files.Place, ref string, depth *int) (Cloned, error) {
	work := place
	work.Path = filepath.Join(place.Root, ".cloning-"+call.Name.flatName())
	defer os.RemoveAll(work.Path)
	// One is there already if a process was killed.
	if err := errors.Join(os.RemoveAll(work.Path), os.MkdirAll(work.Path, 0o755)); err != nil {
		return Cloned{}, fmt.Errorf("CLONE_ROOT cannot be written: %w", err)
	}
	if _, err := g.run(ctx, command{args: []string{"init", "--quiet", "--template=", "--initial-branch=main"}, dir: work.Path}); err != nil {
		return Cloned{}, err
	}
	repo, err := g.open(ctx, work, work.Path, call.Account)
	if err != nil {
		return Cloned{}, err
	}
	c := &Clone{Repo: repo, name: call.Name, progress: call.Progress}
	if _, err := c.run(ctx, "remote", "add", "origin", c.url()); err != nil {
		return Cloned{}, err
	}
	cloned, err := c.update(ctx, ref, depth)
	if err == nil {
		err = cmp.Or(os.MkdirAll(filepath.Dir(place.Path), 0o755), os.Rename(work.Path, place.Path))
	}
	cloned.New = true
	return cloned, err
}
