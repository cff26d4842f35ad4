package files

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

const maxDepth = 32

// Entry is a file or a folder that a pattern matched.
type Entry struct {
	Place
	// Rel is its slash-separated path below the folder that the walk started in.
	Rel   string
	IsDir bool
	// Size is filled in by Glob and List, and Modified by List.
	Size     int64
	Modified time.Time
}

// A walk matches a pattern against a tree, on every core, and follows no link.
type walk struct {
	guard *Guard
	start Place
	// pick has the last word on a match. It may run on several goroutines at once.
	pick func(*Entry) Reason
	// withFolders admits folders as matches.
	withFolders bool
	// limit stops the walk once more than this many entries are found.
	limit int

	stop    context.CancelFunc
	workers chan struct{}
	running sync.WaitGroup
	mu      sync.Mutex
	found   []Entry
	skipped Skipped
}

// level is one folder of a walk.
type level struct {
	rel string
	// folded is its local path in the form that the secret rules take.
	folded  string
	depth   int
	steps   []*step
	ignores ignoreRules
}

// run fills found, in order, and skipped.
func (w *walk) run(parent context.Context, steps []*step) error {
	opened, err := w.start.open()
	if err != nil {
		return w.start.explain(err)
	}
	defer opened.Close()
	dir, err := openFolderIn(opened, ".")
	if err != nil {
		return w.start.explain(err)
	}
	ctx, stop := context.WithCancel(parent)
	defer stop()
	w.stop, w.workers = stop, make(chan struct{}, 2*runtime.GOMAXPROCS(0))
	w.visit(ctx, dir, level{
		folded:  strings.TrimSuffix(fold(filepath.ToSlash(w.start.Path)), "/"),
		steps:   steps,
		ignores: w.guard.inheritedIgnores(w.start),
	})
	w.running.Wait()
	slices.SortFunc(w.found, func(a, b Entry) int { return strings.Compare(a.Rel, b.Rel) })
	slices.Sort(w.skipped.Unread)
	return parent.Err()
}

func (w *walk) visit(ctx context.Context, dir *os.File, at level) {
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	if err != nil {
		w.unread(w.start.Child(at.rel).explain(err))
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" }) {
		at.ignores = at.ignores.with(w.start.Child(join(at.rel, ".gitignore")).Path)
	}
	for _, entry := range entries {
		if ctx.Err() != nil {
			return
		}
		matched, inside, reason := w.judge(at, entry)
		if reason != notSkipped {
			w.record(Entry{}, reason)
			continue
		}
		if matched {
			rel := join(at.rel, entry.Name())
			found := Entry{Place: w.start.Child(rel), Rel: rel, IsDir: entry.IsDir()}
			reason = w.pick(&found)
			w.record(found, reason)
		}
		if len(inside) > 0 {
			w.descend(ctx, dir, at, entry.Name(), inside)
		}
	}
}

// judge says whether an entry is a match, which steps go on inside it, or else why it is skipped.
func (w *walk) judge(at level, entry fs.DirEntry) (matched bool, inside []*step, reason Reason) {
	name, isDir := fold(entry.Name()), entry.IsDir()
	// A link to a folder would have been entered, so it counts as skipped too.
	linkedFolder := entry.Type()&fs.ModeSymlink != 0 && isFolder(w.start.Child(join(at.rel, entry.Name())).Path)
	wanted := false
	for _, s := range at.steps {
		goesOn := s.after() != nil && (isDir || linkedFolder)
		ends := s.next == nil && ((isDir && w.withFolders) || (!isDir && !s.rule.foldersOnly))
		if (!goesOn && !ends) || !s.matches(name) {
			continue
		}
		wanted = true
		if why := wildcardSkips(s, entry, name, at.ignores); why != notSkipped {
			reason = why
			continue
		}
		if matched = matched || ends; goesOn {
			inside = activate(inside, s.after())
		}
	}
	switch {
	case !wanted:
		return false, nil, notSkipped
	case secretEntry(at.folded[strings.LastIndexByte(at.folded, '/')+1:], name, isDir), w.guard.isPrivate(at.folded + "/" + name):
		return false, nil, SkippedSecret
	case !matched && inside == nil:
		return false, nil, reason
	case entry.Type()&fs.ModeSymlink != 0:
		return false, nil, SkippedLink
	case !isDir && !entry.Type().IsRegular():
		return false, nil, SkippedSpecial
	}
	return matched, inside, notSkipped
}

// wildcardSkips applies the rules that hold unless the pattern spells a name out.
func wildcardSkips(s *step, entry fs.DirEntry, folded string, ignores ignoreRules) Reason {
	switch {
	case strings.HasPrefix(folded, ".") && !strings.HasPrefix(s.text, "."):
		return SkippedDotName
	case entry.IsDir() && s.text != folded && (folded == "node_modules" || folded == "vendor"):
		return SkippedDependencies
	case s.deep && ignores.ignores(entry.Name(), entry.IsDir()):
		return SkippedIgnored
	}
	return notSkipped
}

func (w *walk) descend(ctx context.Context, parent *os.File, at level, name string, steps []*step) {
	next := level{
		rel: join(at.rel, name), folded: at.folded + "/" + fold(name), depth: at.depth + 1,
		steps: steps, ignores: at.ignores.enter(name),
	}
	if next.depth > maxDepth {
		w.unread(fmt.Errorf("%q is more than %d levels deep. Start a pattern from there", w.start.Child(next.rel).Name, maxDepth))
		return
	}
	dir, err := openFolderIn(parent, name)
	if err != nil {
		w.unread(w.start.Child(next.rel).explain(err))
		return
	}
	select {
	case w.workers <- struct{}{}:
		w.running.Go(func() {
			w.visit(ctx, dir, next)
			<-w.workers
		})
	default:
		w.visit(ctx, dir, next)
	}
}

func (w *walk) record(entry Entry, reason Reason) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if reason == SkippedNotText {
		w.skipped.addKind(entry.Rel)
	}
	if reason != notSkipped {
		w.skipped.ByRule[reason]++
	} else if w.found = append(w.found, entry); len(w.found) > w.limit {
		w.stop()
	}
}

func (w *walk) unread(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.skipped.Unread = append(w.skipped.Unread, err.Error())
}

func isFolder(local string) bool {
	info, err := os.Stat(local)
	return err == nil && info.IsDir()
}
