package files

import (
	"context"
	"fmt"
	"os"
	"strings"
)

// MaxFiles is the most files that one call reads.
const MaxFiles = 2000

// ErrTooManyFiles is the refusal past MaxFiles.
var ErrTooManyFiles = fmt.Errorf("there are more files than the limit of %d for one call. Narrow the pattern, or make several calls", MaxFiles)

// Glob returns the text files that a pattern matches, in order.
func (g *Guard) Glob(ctx context.Context, pattern string) ([]Entry, Skipped, error) {
	start, rest, err := g.splitGlob(pattern)
	if err != nil {
		return nil, Skipped{}, err
	}
	steps, err := compileGlob(rest)
	if err != nil {
		return nil, Skipped{}, fmt.Errorf("the glob %q is refused: %w", pattern, err)
	}
	w := walk{guard: g, start: start, pick: pickText, limit: MaxFiles}
	if err := w.run(ctx, steps); err != nil {
		return nil, Skipped{}, err
	}
	if len(w.found) > MaxFiles {
		return nil, Skipped{}, fmt.Errorf("%q: %w", pattern, ErrTooManyFiles)
	}
	return w.found, w.skipped, nil
}

// splitGlob takes folders off the front of a pattern for as long as they exist
// under their literal names, such as app/[id].
func (g *Guard) splitGlob(glob string) (start Place, rest string, err error) {
	folder, pattern, err := g.split(glob)
	if err == nil {
		start, err = g.locate(folder, "")
	}
	if err != nil {
		return Place{}, "", err
	}
	for rel := ""; ; {
		name, after, more := strings.Cut(pattern, "/")
		if !more {
			return start, pattern, nil
		}
		rel = join(rel, name)
		next, err := g.locate(folder, rel)
		if err != nil && !HasWildcard(name) {
			return Place{}, "", err
		}
		if err != nil || !isFolder(next.Path) {
			return start, pattern, nil
		}
		start, pattern = next, after
	}
}

func pickText(entry *Entry) Reason {
	if !IsTextName(entry.Rel) {
		return SkippedNotText
	}
	// If it cannot be examined, reading it reports why.
	if info, err := os.Lstat(entry.Path); err == nil {
		// Its other name may be a secret's, or outside the roots.
		if hasOtherNames(entry.Path, info) {
			return SkippedHardLink
		}
		entry.Size = info.Size()
	}
	return notSkipped
}
