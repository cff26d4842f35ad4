// Package files is the only way to the disk for a caller's paths. It keeps reads
// inside the granted roots and away from secrets, expands globs, and saves answers.
package files

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const maxPathBytes = 4096

// Policy says what a Guard lets through.
type Policy struct {
	Roots []Folder
	// RootsSetting names the setting that adds a root.
	RootsSetting string
	// Base is what a relative path starts from. With none, paths must be absolute.
	Base string
	// Anywhere admits any path or pipe, for the person at the keyboard. The secret rules still hold.
	Anywhere bool
	// Private are the local paths of our own state and secrets.
	Private []string
	// GlobalIgnore returns the path of the user's global git ignore file. It may be nil.
	GlobalIgnore func() string
}

// Guard applies a Policy.
type Guard struct {
	policy Policy
	// private holds Policy.Private with links followed and letter case folded.
	private func() []string
}

// NewGuard returns a Guard. It touches no file until it is used.
func NewGuard(policy Policy) *Guard {
	return &Guard{policy: policy, private: sync.OnceValue(func() (folded []string) {
		for _, name := range policy.Private {
			folded = append(folded, fold(filepath.ToSlash(Resolve(name))))
		}
		return folded
	})}
}

// Roots returns the granted folders.
func (g *Guard) Roots() []Folder { return g.policy.Roots }

// Place is a path that passed the guard. It may not exist.
type Place struct {
	// Name is the path as the caller knows it.
	Name string
	// Path is the local path, free of links.
	Path string
	// Root is the local path, free of links, of the root that holds it; empty if any path is allowed.
	Root string
}

// Child is the place at rel, a slash-separated path below p. The caller must apply the secret rules to it.
func (p Place) Child(rel string) Place {
	return Place{Name: join(p.Name, rel), Path: filepath.Join(p.Path, filepath.FromSlash(rel)), Root: p.Root}
}

// Locate checks a caller's path: both the path and what its links lead to must
// be inside a root and no secret.
func (g *Guard) Locate(name string) (Place, error) {
	folder, rel, err := g.split(name)
	if err != nil {
		return Place{}, err
	}
	return g.locate(folder, rel)
}

// split finds the folder that a caller's path starts in, without touching the path itself.
func (g *Guard) split(name string) (folder Folder, rel string, err error) {
	switch {
	case name == "":
		return Folder{}, "", errors.New("a path is empty")
	case len(name) > maxPathBytes:
		return Folder{}, "", fmt.Errorf("a path is over the limit of %d bytes. Text itself goes in inline_files", maxPathBytes)
	case strings.ContainsRune(name, 0):
		return Folder{}, "", fmt.Errorf("%q has a NUL character", name)
	case strings.HasPrefix(name, "https://"), strings.HasPrefix(name, "http://"):
		return Folder{}, "", errors.New("a URL is not fetched. Name a file, or for GitHub a source such as pr:owner/repo#12")
	case g.policy.Anywhere:
		return splitAnywhere(name)
	case strings.HasPrefix(name, "~/"):
		return Folder{}, "", fmt.Errorf("%q starts with ~. Give the full path, under: %s", name, g.rootList())
	case !IsAbs(name) && g.policy.Base == "":
		return Folder{}, "", fmt.Errorf("%q is relative, and there are several roots. Give the full path, under: %s", name, g.rootList())
	case !IsAbs(name):
		name = join(g.policy.Base, name)
	}
	if folder, rel, ok := innermost(g.policy.Roots, name); ok {
		return folder, rel, nil
	}
	// A root that is a link may also be named by its target.
	for _, root := range g.policy.Roots {
		if rel, ok := Within(Resolve(root.Local), name); ok && root.Shown == root.Local {
			return root, rel, nil
		}
	}
	return Folder{}, "", refuse("%q is outside the readable folders: %s. The user can add one to %s", name, g.rootList(), cmp.Or(g.policy.RootsSetting, "FILE_ROOTS"))
}

func innermost(roots []Folder, name string) (folder Folder, rel string, ok bool) {
	for _, root := range roots {
		if below, inside := root.relative(name); inside && (!ok || len(below) < len(rel)) {
			folder, rel, ok = root, below, true
		}
	}
	return folder, rel, ok
}

// splitAnywhere keeps a path as it was typed: relative ones stay relative in results.
func splitAnywhere(name string) (folder Folder, rel string, err error) {
	name = filepath.Clean(name)
	if filepath.IsAbs(name) {
		top := filepath.VolumeName(name) + string(filepath.Separator)
		return Folder{Shown: top, Local: top}, filepath.ToSlash(strings.TrimPrefix(name, top)), nil
	}
	cwd, err := os.Getwd()
	if name == "." {
		name = ""
	}
	return Folder{Shown: ".", Local: Resolve(cwd)}, filepath.ToSlash(name), err
}

func (g *Guard) locate(folder Folder, rel string) (Place, error) {
	name := folder.Show(rel)
	if err := checkWindowsNames(rel, IsWindowsPath(folder.Shown)); err != nil {
		return Place{}, refuse("%q is refused: %v", name, err)
	}
	local := filepath.Join(folder.Local, filepath.FromSlash(rel))
	place := Place{Name: name, Path: Resolve(local)}
	if !g.policy.Anywhere {
		if place.Root = g.rootOf(place.Path, place.Path == local); place.Root == "" {
			return Place{}, refuse("%q is refused: a link in it leads outside the readable folders: %s", name, g.rootList())
		}
	}
	info, err := os.Lstat(place.Path)
	isDir := err == nil && info.IsDir()
	if g.Hides(local, isDir) || (place.Path != local && g.Hides(place.Path, isDir)) {
		return Place{}, secretError(name)
	}
	return place, nil
}

// Hides reports whether the secret rules, or our own state, cover a local path.
func (g *Guard) Hides(local string, isDir bool) bool {
	folded := fold(filepath.ToSlash(local))
	return secretPath(folded, isDir) || g.isPrivate(folded)
}

func (g *Guard) isPrivate(folded string) bool {
	for _, private := range g.private() {
		if rest, ok := strings.CutPrefix(folded, private); ok && (rest == "" || rest[0] == '/') {
			return true
		}
	}
	return false
}

// rootOf returns the outermost root that holds a path free of links. If the path
// was named without any, its root has none either, and no root needs resolving.
func (g *Guard) rootOf(resolved string, asNamed bool) (outermost string) {
	for _, root := range g.policy.Roots {
		top := root.Local
		if !asNamed {
			top = Resolve(top)
		}
		if _, ok := Within(top, resolved); ok && (outermost == "" || len(top) < len(outermost)) {
			outermost = top
		}
	}
	return outermost
}

func (g *Guard) rootList() string {
	shown := make([]string, len(g.policy.Roots))
	for i, root := range g.policy.Roots {
		shown[i] = root.Shown
	}
	return strings.Join(shown, ", ")
}

// RefusalError is a path that the guard does not let through.
type RefusalError struct{ error }

func refuse(format string, args ...any) error { return RefusalError{fmt.Errorf(format, args...)} }

func secretError(name string) error {
	return refuse("%q is refused: such files hold secrets, and no setting allows them", name)
}
