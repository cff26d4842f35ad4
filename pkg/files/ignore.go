package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxIgnoreFileBytes = 1 << 20

// ignoreRules is the state of git's ignore rules inside one folder. Later steps win.
type ignoreRules []*step

// with adds the rules of an ignore file, which may be missing.
func (r ignoreRules) with(file string) ignoreRules {
	// Like git, follow no link here: its target could be anything.
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxIgnoreFileBytes {
		return r
	}
	data, _ := os.ReadFile(file) // One that cannot be read ignores nothing.
	text, _, _ := Decode(data)
	r = slices.Clip(r)
	for line := range strings.SplitSeq(text, "\n") {
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " ")
		}
		if line == "" || line[0] == '#' || len(line) > maxPatternBytes {
			continue
		}
		pattern, negated := strings.CutPrefix(line, "!")
		if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
			pattern = "**/" + pattern
		}
		if first, err := compileSteps(pattern, &rule{negated: negated}); err == nil {
			r = activate(r, first)
		}
	}
	return r
}

func (r ignoreRules) ignores(name string, isDir bool) bool {
	for _, s := range slices.Backward(r) {
		if s.next == nil && (isDir || !s.rule.foldersOnly) && s.matches(name) {
			return !s.rule.negated
		}
	}
	return false
}

func (r ignoreRules) enter(folder string) (inside ignoreRules) {
	for _, s := range r {
		if s.after() != nil && s.matches(folder) {
			inside = activate(inside, s.after())
		}
	}
	return inside
}

// inheritedIgnores gathers the rules that reach a folder from above: from the
// top of its repository, or else of its root.
func (g *Guard) inheritedIgnores(folder Place) (rules ignoreRules) {
	top := RepositoryTop(folder.Path)
	if top == "" {
		top = folder.Root
	} else {
		if g.policy.GlobalIgnore != nil {
			rules = rules.with(Resolve(g.policy.GlobalIgnore()))
		}
		rules = rules.with(filepath.Join(top, ".git", "info", "exclude"))
	}
	rel, ok := Within(top, folder.Path)
	if !ok || rel == "" {
		return rules
	}
	for name := range strings.SplitSeq(rel, "/") {
		rules = rules.with(filepath.Join(top, ".gitignore")).enter(name)
		top = filepath.Join(top, name)
	}
	return rules
}

// RepositoryTop returns the nearest folder at or above a local path that has a .git, or "".
func RepositoryTop(local string) string {
	for {
		if _, err := os.Lstat(filepath.Join(local, ".git")); err == nil {
			return local
		}
		parent := filepath.Dir(local)
		if parent == local {
			return ""
		}
		local = parent
	}
}
