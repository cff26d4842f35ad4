package posts

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
)

// site is what is published during some stretch of time. It is built from those
// posts alone, so that not even a slug or a rank gives away a draft.
type site struct {
	// posts are newest first, and the undated ones last.
	posts      []*published
	meanLength float64
	// It holds from built until changes, which is zero if nothing is scheduled.
	built, changes time.Time
}

type published struct {
	*post
	summary Summary
}

// Summary identifies a post.
type Summary struct {
	Slug  string `json:"slug"`
	Title string `json:"title"`
	// Date is the day that the author wrote down, as 2024-04-09. It is empty for an undated post.
	Date       string   `json:"date,omitempty"`
	URL        string   `json:"url,omitempty"`
	Tags       []string `json:"tags,omitempty"`
	Categories []string `json:"categories,omitempty"`
	Series     []string `json:"series,omitempty"`
}

func (s *site) holdsAt(now time.Time) bool {
	return !now.Before(s.built) && (s.changes.IsZero() || now.Before(s.changes))
}

func (b *Blog) publish(now time.Time) *site {
	s := &site{built: now, meanLength: 1}
	indexes := map[string][]*post{}
	for _, file := range b.files {
		for _, moment := range []time.Time{file.from, file.until} {
			if moment.After(now) && (s.changes.IsZero() || moment.Before(s.changes)) {
				s.changes = moment
			}
		}
		if folder, language, ok := bundleOf(file.rel); ok && language == "" {
			indexes[folder] = append(indexes[folder], file.post)
		}
	}
	length := 0
	for _, file := range b.files {
		if isPostPath(file.rel) && file.isOut(now) && !file.isHeldBack(indexes, now) {
			s.posts, length = append(s.posts, &published{file.post, b.summarise(file.post)}), length+len(file.index.body)
			s.meanLength = 1 + float64(length)/float64(len(s.posts))
		}
	}
	slices.SortFunc(s.posts, func(a, b *published) int {
		return cmp.Or(strings.Compare(b.summary.Date, a.summary.Date), b.date.Compare(a.date), strings.Compare(a.rel, b.rel))
	})
	s.makeSlugsUnique()
	return s
}

// isHeldBack reports whether a file is inside a bundle or section that is not
// published, or is only a bundle's resource or a repository's README.
func (p *post) isHeldBack(indexes map[string][]*post, now time.Time) bool {
	if p.bare && strings.HasPrefix(strings.ToLower(path.Base(p.rel)), "readme.") {
		return true
	}
	for folder := path.Dir(p.rel); ; folder = path.Dir(folder) {
		for _, index := range indexes[folder] {
			isSection := !isPostPath(index.rel)
			if isSection && ((index.draft && !index.bare) || index.problem != nil) {
				return true
			}
			if !isSection && folder != "." && (!index.isOut(now) || (p.bare && !index.bare)) {
				return true
			}
		}
		if folder == "." {
			return false
		}
	}
}

// makeSlugsUnique gives each post that shares its slug the next longer of its names.
func (s *site) makeSlugsUnique() {
	for _, longer := range []func(*post) string{(*post).stem, func(p *post) string { return p.rel }, func(p *post) string { return "./" + p.rel }} {
		users := map[string]int{}
		for _, p := range s.posts {
			users[fold(p.summary.Slug)]++
		}
		if len(users) == len(s.posts) {
			return
		}
		for _, p := range s.posts {
			if users[fold(p.summary.Slug)] > 1 {
				p.summary.Slug = longer(p.post)
			}
		}
	}
}

func (b *Blog) summarise(p *post) Summary {
	summary := Summary{Slug: p.shortSlug(), Title: p.title, URL: b.address(p), Tags: p.tags, Categories: p.categories, Series: p.series}
	if !p.date.IsZero() {
		summary.Date = p.date.Format(time.DateOnly)
	}
	return summary
}

// address is the post's URL, or empty if that is not known.
func (b *Blog) address(p *post) string {
	own, err := url.Parse(p.link)
	switch {
	case err == nil && (own.Scheme == "https" || own.Scheme == "http"):
		return own.String()
	case b.BaseURL == nil:
		return ""
	case err == nil && own.Path != "" && !strings.Contains(p.link, ":"):
		return b.BaseURL.ResolveReference(&url.URL{Path: "/" + strings.TrimPrefix(own.Path, "/")}).String()
	}
	pattern := b.BaseURL.Path
	if !strings.Contains(pattern, "{") {
		pattern = strings.TrimSuffix(pattern, "/") + "/{path}/"
	}
	folder := strings.TrimPrefix(path.Dir(p.stem())+"/", "_posts/")
	names := []string{"{slug}", p.shortSlug(), "{path}", path.Join(folder, p.shortSlug())}
	if !p.date.IsZero() {
		names = append(names, "{year}", p.date.Format("2006"), "{month}", p.date.Format("01"), "{day}", p.date.Format("02"))
	}
	filled := strings.NewReplacer(names...).Replace(pattern)
	if strings.Contains(filled, "{") {
		return ""
	}
	return b.BaseURL.ResolveReference(&url.URL{Path: filled}).String()
}
