package posts

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"mcpd/pkg/files"
)

const (
	postPattern = "**/*.{md,mdx,markdown}"
	maxPosts    = 100_000
	// rescanAfter is how long a listing of the folder is trusted.
	rescanAfter = time.Second
	// settleTime covers file systems whose clocks are too coarse to tell two quick saves apart.
	settleTime   = 2 * time.Second
	releaseAfter = 100 * time.Millisecond
)

// Options describes a blog.
type Options struct {
	Dir string
	// BaseURL may be nil. Its path may hold {slug}, {path}, {year}, {month} and {day}.
	BaseURL *url.URL
	// Zone is that of dates written without one.
	Zone *time.Location
	// Private are paths that are never read.
	Private []string
}

// Blog is a folder of posts. It reads nothing until it is asked, and then only what has changed.
type Blog struct {
	Options
	guard *files.Guard

	mu      sync.Mutex
	scanned time.Time
	files   map[string]loaded
	skipped files.Skipped
	// current is nil if the files have changed since it was built.
	current *site
}

// loaded is a file as it was when it was read.
type loaded struct {
	*post
	size     int64
	modified time.Time
	settled  bool
}

// New returns a Blog.
func New(options Options) *Blog {
	// Its paths are shown from the top of the folder, since any caller may see an error.
	policy := files.Policy{Roots: []files.Folder{{Shown: "/", Local: options.Dir}}, Private: options.Private}
	return &Blog{Options: options, guard: files.NewGuard(policy)}
}

// site returns what is published at this moment.
func (b *Blog) site(ctx context.Context) (*site, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	// A machine's sleep stops the monotonic clock, and must count.
	now := time.Now().Round(0)
	if now.Sub(b.scanned).Abs() >= rescanAfter {
		if err := b.scan(ctx, now); err != nil {
			return nil, fmt.Errorf("the posts cannot be read. Check POSTS_DIR: %w", err)
		}
		b.scanned = now
	}
	if b.current == nil || !b.current.holdsAt(now) {
		b.current = b.publish(now)
	}
	return b.current, nil
}

func (b *Blog) scan(ctx context.Context, now time.Time) error {
	listing, err := b.guard.List(ctx, "/", postPattern, maxPosts)
	if err != nil {
		return err
	}
	if listing.Total > maxPosts {
		return fmt.Errorf("it has more than the limit of %d Markdown files", maxPosts)
	}
	entries := slices.DeleteFunc(listing.Entries, func(e files.Entry) bool {
		_, _, isIndex := bundleOf(e.Rel)
		return e.IsDir || (!isIndex && !isPostPath(e.Rel))
	})
	found := make([]loaded, len(entries))
	var readers errgroup.Group
	var next atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		readers.Go(func() error {
			for i := next.Add(1) - 1; i < int64(len(entries)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				found[i] = b.load(entries[i], now)
			}
			return ctx.Err()
		})
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	if len(found) != len(b.files) || slices.ContainsFunc(found, func(f loaded) bool { return b.files[f.rel].post != f.post }) {
		if b.files == nil {
			// The first load leaves garbage of twice the text, which an idle server would hold for minutes.
			time.AfterFunc(releaseAfter, debug.FreeOSMemory)
		}
		b.current, b.files = nil, make(map[string]loaded, len(found))
		for _, file := range found {
			b.files[file.rel] = file
		}
	}
	b.skipped = listing.Skipped
	return nil
}

func (b *Blog) load(entry files.Entry, now time.Time) (file loaded) {
	// A parser that panics on one file must not end the server.
	defer func() {
		if cause := recover(); cause != nil {
			file = loaded{post: &post{rel: entry.Rel, problem: fmt.Errorf("it cannot be parsed: %v", cause)}}
		}
	}()
	if known := b.files[entry.Rel]; known.settled && known.size == entry.Size && known.modified.Equal(entry.Modified) {
		return known
	}
	data, err := b.guard.Read(entry.Place)
	if err != nil {
		return loaded{post: &post{rel: entry.Rel, problem: err}}
	}
	return loaded{parsePost(entry.Rel, data, b.Zone), entry.Size, entry.Modified, now.Sub(entry.Modified).Abs() > settleTime}
}

// Malformed counts the files that were hidden, at the last call, because they could not be understood. It is for the blog's owner alone.
func (b *Blog) Malformed() (count int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, file := range b.files {
		if file.problem != nil {
			count++
		}
	}
	return count
}

// Problems names each file that is hidden or damaged by accident, with the cause.
// It is for the blog's owner alone.
func (b *Blog) Problems(ctx context.Context) (problems []string) {
	site, err := b.site(ctx)
	if err != nil {
		return []string{err.Error()}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, file := range b.files {
		switch {
		case file.problem != nil:
			problems = append(problems, fmt.Sprintf("the post %q is hidden: %s", file.rel, strings.ReplaceAll(file.problem.Error(), "\n", "; ")))
		case file.draft && !file.bare && path.Base(file.rel) == "_index.md":
			problems = append(problems, fmt.Sprintf("%q marks its section as a draft, so every post below it is hidden", file.rel))
		case file.lossy:
			problems = append(problems, fmt.Sprintf("the post %q has bytes that are not UTF-8. Save it as UTF-8", file.rel))
		}
	}
	slices.Sort(problems)
	for _, unread := range b.skipped.Unread {
		problems = append(problems, "in POSTS_DIR, "+unread)
	}
	if links, ignored := b.skipped.ByRule[files.SkippedLink], b.skipped.ByRule[files.SkippedIgnored]; links+ignored > 0 {
		problems = append(problems, fmt.Sprintf("in POSTS_DIR, %d symlinked and %d git-ignored files or folders are not read", links, ignored))
	}
	if len(site.posts) == 0 {
		problems = append(problems, "POSTS_DIR has no published post. Point it at the folder of Markdown files")
	}
	return problems
}
