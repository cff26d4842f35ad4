package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// maxCounted bounds the time and memory of a listing over a whole disk.
const maxCounted = 200_000

// Listing is the start of what a pattern matches in a folder.
type Listing struct {
	Folder  string
	Entries []Entry
	// Total counts every match. If Partial is set, the count stopped early.
	Total   int
	Partial bool
	Skipped Skipped
}

// List returns the first limit files and folders that a pattern matches below a folder.
func (g *Guard) List(ctx context.Context, folder, pattern string, limit int) (Listing, error) {
	start, err := g.Locate(folder)
	if err != nil {
		return Listing{}, err
	}
	info, err := start.Stat()
	// A glob that was given as the folder is its own pattern.
	if errors.Is(err, fs.ErrNotExist) && HasWildcard(folder) && pattern == "*" {
		if start, pattern, err = g.splitGlob(folder); err == nil {
			info, err = start.Stat()
		}
	}
	if err != nil {
		return Listing{}, err
	}
	if !info.IsDir() {
		return Listing{}, fmt.Errorf("%q is a file, not a folder. Read it, or list the folder that holds it", start.Name)
	}
	if IsWindowsPath(start.Name) {
		pattern = toSlash(pattern)
	}
	if IsAbs(pattern) {
		return Listing{}, fmt.Errorf("the pattern %q is absolute. Give the folder as the path, and a pattern such as **/*.go", pattern)
	}
	steps, err := compileGlob(pattern)
	if err != nil {
		return Listing{}, fmt.Errorf("the pattern %q is refused: %w", pattern, err)
	}
	w := walk{guard: g, start: start, pick: func(*Entry) Reason { return notSkipped }, withFolders: true, limit: maxCounted}
	if err := w.run(ctx, steps); err != nil {
		return Listing{}, err
	}
	entries := w.found[:min(limit, len(w.found))]
	for i, entry := range entries {
		if info, err := os.Lstat(entry.Path); err == nil && !entry.IsDir {
			entries[i].Size, entries[i].Modified = info.Size(), info.ModTime()
		}
	}
	return Listing{Folder: start.Name, Entries: entries, Total: len(w.found), Partial: len(w.found) > maxCounted, Skipped: w.skipped}, nil
}
