package posts

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"mcpd/internal/check"
)

var tokyo = time.FixedZone("JST", 9*3600)

// blogOf takes names and contents in turn.
func blogOf(t *testing.T, namesAndTexts ...string) *Blog {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(namesAndTexts); i += 2 {
		check.Write(t, dir, namesAndTexts[i], namesAndTexts[i+1])
	}
	return New(Options{Dir: dir, Zone: tokyo})
}

func yamlPost(lines ...string) string { return "---\n" + strings.Join(lines, "\n") + "\n---\nBody.\n" }

func listed(t *testing.T, b *Blog, filter Filter) string {
	t.Helper()
	list, err := b.List(t.Context(), filter, 100)
	check.OK(t, err)
	var slugs []string
	for _, post := range list.Posts {
		slugs = append(slugs, post.Slug)
	}
	check.Equal(t, list.Total, len(slugs))
	return strings.Join(slugs, " ")
}

func TestEveryFormOfFrontMatter(t *testing.T) {
	for _, c := range [][3]string{
		{"a.md", yamlPost("title: Hugo", "date: 2024-04-09T23:30:00-08:00", "tags: [x, y z]", "draft: false"), "a|Hugo|2024-04-09|[x y z]"},
		{"a.md", "\uFEFF\r\n---\r\nTitle: Saved\r\nDATE: '2024/4/9'\r\nDraft: \"false\"\r\n---  \r\nBody.", "a|Saved|2024-04-09|[]"},
		{"b/index.md", "+++\ntitle = 'Toml'\ndate = 2024-04-09T00:10:00+09:00\n+++\nBody.", "b|Toml|2024-04-09|[]"},
		{"a.md", "+++\ntitle = 'Zola'\nslug = 'z'\npath = '2024/04/09/z'\n[taxonomies]\ntags = ['x']\n+++\nBody.", "z|Zola|2024-04-09|[x]"},
		{"a.md", "{\n\"title\": \"Json\", \"published\": \"2024-04-09\"\n}\nBody.", "a|Json|2024-04-09|[]"},
		{"_posts/2024-04-09-j.markdown", yamlPost("title: Jekyll", "tags: x y"), "j|Jekyll|2024-04-09|[x y]"},
		{"a.md", yamlPost("title: 1.10", "date: 2024-04-09 02:12:52 +0200"), "a|1.10|2024-04-09|[]"},
		{"a.mdx", yamlPost("title: Astro", "pubDate: 'Apr 09 2024'"), "a|Astro|2024-04-09|[]"},
		{"a.md", yamlPost("title: Zenn", "topics: [x]", "published: true", "published_at: 2024-04-09 08:00"), "a|Zenn|2024-04-09|[x]"},
		{"a.md", yamlPost("title: Own", "date: null", "createdAt: 2024-4-09 8:05"), "a|Own|2024-04-09|[]"},
		{"a.md", "title: Hexo\ndate: Tue, 9th April 2024 1:00 PM\n---\nBody.", "a|Hexo|2024-04-09|[]"},
		{"a.md", yamlPost("date: 2024年4月9日"), "a|a|2024-04-09|[]"},
		{"a.md", yamlPost("date: 2024年4月9日（火） 10時30分"), "a|a|2024-04-09|[]"},
		{"a.md", yamlPost("date: 20240409"), "a|a|2024-04-09|[]"},
		{"a.md", "<!-- lint: off -->\n" + yamlPost("title: Late"), "a|Late||[]"},
		{"a.md", yamlPost("date: 19.04.2024"), "a|a|2024-04-19|[]"},
		{"a.MD", "# Plain\n\nBody.", "a|Plain||[]"},
	} {
		post, err := blogOf(t, c[0], c[1]).Get(t.Context(), c[0])
		check.OK(t, err)
		check.Equal(t, fmt.Sprintf("%s|%s|%s|%v", post.Slug, post.Title, post.Date, post.Tags), c[2])
		check.Equal(t, strings.TrimPrefix(post.Body, "# Plain\n\n"), "Body.")
	}
}

func TestOnlyPublishedPostsExist(t *testing.T) {
	hidden := []string{
		"a/live.md", yamlPost("draft: true"), "b.md", yamlPost(`Draft: "Yes"`), "c.md", yamlPost("published: false"),
		"d.md", yamlPost("date: 2999-01-01"), "e.md", yamlPost("date: 2020-01-01", "publishDate: 2999-01-01"),
		"f.md", yamlPost("expiryDate: 2020-01-01"), "g.md", "\n\n+++\ndraft = true\n+++\nBody.", "h.md", yamlPost("draft: false", "DRAFT: true"),
		"2999-01-01-i.md", "Body.", "_drafts/j.md", "Body.", "_k.md", "Body.", "s/_index.md", yamlPost("cascade:", "  draft: true"), "s/l.md", "Body.",
		"m/index.md", yamlPost("draft: true"), "m/notes.md", yamlPost("title: Notes"), "README.md", "Body.", "empty.md", "", ".env.md", "Body.",
		"n.md", "<!-- lint: off -->\n" + yamlPost("draft: true"), "o.md", yamlPost("status: Pending"), "p.md", yamlPost("visibility: private"),
		"bad-yaml.md", yamlPost("title: [oops"), "bad-date.md", yamlPost("date: 2024-02-30"), "unsure.md", yamlPost("date: 01/02/2024"),
		"bad-flag.md", yamlPost("draft: maybe"), "open.md", "---\ndraft: true\nBody.",
	}
	with, without := blogOf(t, append(hidden, "live.md", "Body.")...), blogOf(t, "live.md", "Body.")
	check.OK(t, os.Symlink(check.Write(t, t.TempDir(), "out.md", "Body."), filepath.Join(with.Dir, "link.md")))
	check.Equal(t, listed(t, with, Filter{}), "live")
	check.Equal(t, search(t, with, "body"), search(t, without, "body"))
	for _, slug := range []string{"a/live", "b", "d", "m/notes", "bad-yaml", "link"} {
		_, got := with.Get(t.Context(), slug)
		_, want := without.Get(t.Context(), slug)
		check.Equal(t, got.Error(), want.Error())
	}
	check.Has(t, strings.Join(with.Problems(t.Context()), "\n"), `"bad-yaml.md" is hidden: its front matter is malformed`, "not in the calendar",
		"day or the month first", "neither true nor false", "not closed", "marks its section as a draft", "1 symlinked")
}

func TestTheClockAndTheFolderAreReadAgain(t *testing.T) {
	// The test's clock starts at 09:00 on 2000-01-01 in Tokyo.
	b := blogOf(t, "tomorrow.md", yamlPost("date: 2000-01-02"), "ending.md", yamlPost("expiryDate: 2000-01-02"), "edited.md", yamlPost("draft: true"))
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(15*time.Hour - time.Millisecond)
		check.Equal(t, listed(t, b, Filter{}), "ending")
		time.Sleep(time.Millisecond)
		check.Equal(t, listed(t, b, Filter{}), "tomorrow")
		check.Write(t, b.Dir, "edited.md", yamlPost("draft: false"))
		check.Write(t, b.Dir, "new.md", "Body.")
		check.OK(t, os.Remove(filepath.Join(b.Dir, "tomorrow.md")))
		time.Sleep(2 * time.Second)
		check.Equal(t, listed(t, b, Filter{}), "edited new")
	})
}

func TestFilters(t *testing.T) {
	b := blogOf(t, "sep.md", yamlPost("date: 2024-09-30T23:59:00-10:00", "category: Dev Log"), "none.md", yamlPost("tags: Go"),
		"oct1.md", yamlPost("date: 2024-10-01T00:00:00+14:00", "tags: [ＧＯ]"), "oct31.md", yamlPost("date: 2024-10-31", "series: [Tour]"))
	for filter, want := range map[Filter]string{
		{}: "oct31 oct1 sep none", {From: "2024-10", To: "2024/10"}: "oct31 oct1", {To: "2024-10-1"}: "oct1 sep", {From: "2025"}: "",
		{From: "2024", To: "Sep 2024"}: "sep", {Tag: "go"}: "oct1 none", {Category: "dev log"}: "sep", {Series: "tour"}: "oct31",
	} {
		check.Equal(t, listed(t, b, filter), want)
	}
	for _, filter := range []Filter{{From: "October"}, {To: "2024-13"}, {From: "2025", To: "2024"}} {
		_, err := b.List(t.Context(), filter, 1)
		check.Fails(t, err, "202")
	}
}

func TestSlugsAndAddresses(t *testing.T) {
	b := blogOf(t, "a/intro.md", "x", "b/Intro/index.md", "x", "c.md", "x", "c/index.md", "x", "2024-04-09-hello-world.md", "x", "own.md", yamlPost("url: /about/"))
	check.Equal(t, listed(t, b, Filter{}), "hello-world a/intro b/Intro c.md c/index.md own")
	for slug, want := range map[string]string{"intro": "Did you mean: a/intro, b/Intro", "helo-wrld": "Did you mean: hello-world", "zzz": "Search or list"} {
		_, err := b.Get(t.Context(), slug)
		check.Fails(t, err, want)
	}
	for _, c := range [][3]string{
		{"https://example.com/blog", "a/intro", "https://example.com/blog/a/intro/"},
		{"https://example.com/blog/", "own", "https://example.com/about/"},
		{"https://example.com/{year}/{month}/{slug}.html", "2024-04-09-Hello-World", "https://example.com/2024/04/hello-world.html"},
		{"https://example.com/{year}/{slug}", "c.md", ""},
	} {
		base, err := url.Parse(c[0])
		check.OK(t, err)
		post, err := New(Options{Dir: b.Dir, Zone: tokyo, BaseURL: base}).Get(t.Context(), c[1])
		check.OK(t, err)
		check.Equal(t, post.URL, c[2])
	}
}

func FuzzPosts(f *testing.F) {
	f.Add(yamlPost("a: &x [1]", "tags: *x", "date: 1 may 2020") + "# h\n\n`<!--` <!-- c -->\n===\n")
	f.Add("+++\ntags = ','\n[taxonomies]\ntags = [{a=1}]\n+++\nｶﾞ e\u0301")
	f.Add("{\"tags\":[null]}\n#\n## #\n")
	f.Fuzz(func(t *testing.T, text string) {
		p := parsePost("a.mdx", []byte(text), tokyo)
		if p.problem != nil || p.draft {
			return
		}
		for _, s := range p.sections() {
			if s.start > s.end || s.end > len(p.body) {
				t.Fatalf("section %+v", s)
			}
		}
		hit := scored{published: &published{post: p}, at: len(p.index.body) / 2}.hit(nil)
		check.Equal(t, utf8.ValidString(hit.Snippet), true)
	})
}
