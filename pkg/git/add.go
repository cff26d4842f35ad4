package git

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcpd/pkg/files"
	"mcpd/pkg/source"
)

// Add stages the changes at or below some paths. It gives git a list of files, so that no secret one can slip in with its folder.
func (c *Clone) Add(ctx context.Context, names []string) (string, error) {
	paths, err := c.pathsOf(names)
	if err != nil {
		return "", err
	}
	listed, err := c.listFiles(ctx, append([]string{"--modified", "--others", "--"}, paths...))
	if err != nil {
		return "", err
	}
	changed := slices.Compact(listed)
	filters, err := c.filtersOf(ctx, changed)
	if err != nil {
		return "", err
	}
	var staged, shown []string
	skipped := map[string][]string{}
	for _, file := range changed {
		if why := c.whyNotStage(file, filters[file]); why != "" {
			skipped[why] = append(skipped[why], source.Printable(file))
		} else {
			staged, shown = append(staged, file), append(shown, source.Printable(file))
		}
	}
	for _, named := range paths {
		const why = "unchanged, ignored or missing"
		if !slices.ContainsFunc(changed, func(file string) bool { return named == "." || strings.HasPrefix(file+"/", named+"/") }) {
			skipped[why] = append(skipped[why], source.Printable(named))
		}
	}
	var notes []string
	for _, why := range slices.Sorted(maps.Keys(skipped)) {
		notes = append(notes, fmt.Sprintf("not staged (%s): %s", why, source.Some(skipped[why], ", ")))
		c.account.Note(notes[len(notes)-1])
	}
	if len(staged) == 0 {
		return "", fmt.Errorf("there is nothing to stage; %s. See status for what has changed", strings.Join(notes, "; "))
	}
	_, err = c.feed(ctx, strings.Join(staged, "\x00"), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return fmt.Sprintf("Staged %s: %s", source.Count(len(staged), "file"), source.Some(shown, ", ")), err
}

func (c *Clone) whyNotStage(file, filter string) string {
	switch {
	case c.hides(file):
		return "secret"
	case strings.HasSuffix(file, "/"):
		return "another repository"
	// Without its filter, such a file would be committed whole, or in plain text.
	case filter == lfs, strings.Contains(filter, "crypt"), strings.Contains(filter, "sops"):
		return "it needs the filter " + source.Printable(filter) + ", and none is run here; use git itself"
	}
	return ""
}

// pathsOf checks a caller's paths, and returns them from the top of the clone.
func (c *Clone) pathsOf(names []string) (paths []string, err error) {
	if len(names) > files.MaxFiles {
		return nil, fmt.Errorf("there are more than %d paths. Name their folders", files.MaxFiles)
	}
	for _, name := range names {
		rel, inside := path.Clean(filepath.ToSlash(name)), true
		if files.IsAbs(name) {
			rel, inside = files.Within(c.folder.Name, name)
			rel = path.Clean(rel)
		}
		switch local := c.folder.Child(rel).Path; {
		case !inside || name == "" || strings.ContainsRune(name, 0) || !filepath.IsLocal(rel):
			return nil, fmt.Errorf("%.200q is refused: it is not a path inside %s. For everything, give a dot", name, c.folder.Name)
		case c.git.Guard.Hides(local, isFolder(local)):
			return nil, fmt.Errorf("%.200q is refused: such files hold secrets, and are never staged. Leave it out", name)
		}
		paths = append(paths, rel)
	}
	return paths, nil
}
