package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/posts"
)

// writeBlog fills a folder with posts of about 5 kB. Two in three are the English
// of Go's comments, and the rest are random Japanese with English words among it.
func writeBlog(b *testing.B, dir string, bytes int) (size int) {
	b.Helper()
	var english []string
	for _, pattern := range []string{"*/*.go", "*/*/*.go"} {
		paths, err := filepath.Glob(filepath.Join(goSource(b), pattern))
		check.OK(b, err)
		for _, path := range paths {
			for line := range strings.Lines(check.Read(b, path)) {
				if comment, ok := strings.CutPrefix(line, "// "); ok && len(comment) > 50 {
					english = append(english, comment)
				}
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	kanji := rand.NewZipf(random, 1.1, 20, 2000)
	settled := time.Now().Add(-time.Hour)
	for n := 0; size < bytes; n++ {
		var text strings.Builder
		at := random.IntN(len(english) - 200)
		fmt.Fprintf(&text, "---\ntitle: %q\ndate: %s\ntags: [go, tag%d]\ndraft: false\n---\n", english[at][:40], settled.AddDate(0, 0, -n-1).Format(time.RFC3339), n%50)
		for line := 1; text.Len() < 5000; line++ {
			switch {
			case line%15 == 0:
				fmt.Fprintf(&text, "\n## Part %d\n\n", line/15)
			case n%3 > 0 || line%5 == 0:
				text.WriteString(english[at+line])
			default:
				for range 8 {
					fmt.Fprintf(&text, "%c%c%c", 0x4E00+kanji.Uint64()*7, 0x3042+random.IntN(80), 0x3042+random.IntN(80))
				}
				text.WriteString("。\n")
			}
		}
		check.OK(b, os.Chtimes(check.Write(b, dir, fmt.Sprintf("%d/post-%d.md", n/100, n), text.String()), settled, settled))
		size += text.Len()
	}
	return size
}

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkPosts(b *testing.B) {
	queries := []string{"go", "the error", "goroutine", `"garbage collector"`, "kubernetes", "一", "の 七", "c++", "read buffer size"}
	for _, megabytes := range []int{2, 20} {
		u := rig.NewUser(b)
		size := writeBlog(b, u.Root, megabytes*1e6)
		var blog *posts.Blog
		load := func() {
			blog = posts.New(posts.Options{Dir: u.Root, Zone: time.UTC})
			_, err := blog.List(b.Context(), posts.Filter{}, 1)
			check.OK(b, err)
		}
		before := heapBytes()
		loading := medians(9, load)[0]
		held := (heapBytes() - before) / float64(size)
		var searches []func()
		for _, query := range queries {
			searches = append(searches, func() {
				_, err := blog.Search(b.Context(), query, 10)
				check.OK(b, err)
			})
		}
		took := medians(100, searches...)
		slowest := slices.Index(took, slices.Max(took))
		row(fmt.Sprintf("Posts, %d MB", megabytes), "load "+ms(loading), fmt.Sprintf("search %s (slowest, %s: %s)", ms(median(slices.Clone(took))), queries[slowest], ms(took[slowest])),
			"heap "+times(held)+" the text")

		server := connect(b, u.Set("POSTS_DIR="+u.Root).Command(release("mcpd")))
		idle, began := memory(b, server.Process.Process, "VmRSS"), time.Now()
		search := server.calling("search_posts", `{"query":"goroutine"}`)
		search()
		first, later := time.Since(began), medians(20, search)[0]
		time.Sleep(time.Second)
		row(fmt.Sprintf("Posts, %d MB, over stdio", megabytes), "first search "+ms(first), "later ones "+ms(later),
			"RSS grows by "+times((memory(b, server.Process.Process, "VmRSS")-idle)*(1<<20)/float64(size))+" the text")
	}
}
