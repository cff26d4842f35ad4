package posts

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"mcpd/pkg/source"
)

// Post is a published post.
type Post struct {
	Summary
	Body string
	// Lossy is set if some of its bytes did not decode.
	Lossy    bool
	sections []section
}

// Get returns the post with that slug. One that is not published gives the same error as one that never was.
func (b *Blog) Get(ctx context.Context, slug string) (Post, error) {
	site, err := b.site(ctx)
	if err != nil {
		return Post{}, err
	}
	found := site.find(strings.TrimSpace(slug))
	if len(found) == 1 {
		return Post{Summary: found[0].summary, Body: found[0].body, Lossy: found[0].lossy, sections: found[0].sections()}, nil
	}
	if found == nil {
		found = site.near(fmt.Sprintf("%.100s", fold(slug)))
	}
	advice := "Search or list the posts to find its slug"
	if len(found) > 0 {
		slugs := make([]string, len(found))
		for i, p := range found {
			slugs[i] = p.summary.Slug
		}
		advice = "Did you mean: " + source.Some(slugs, ", ")
	}
	return Post{}, fmt.Errorf("there is no post %.100q. %s", slug, advice)
}

// find also takes a post's other names: its file's name, its path and its URL.
func (s *site) find(name string) (found []*published) {
	if at := slices.IndexFunc(s.posts, func(p *published) bool { return p.summary.Slug == name }); at >= 0 {
		return s.posts[at : at+1]
	}
	plain := func(name string) string { return strings.Trim(fold(name), "/") }
	name = plain(name)
	for _, p := range s.posts {
		names := []string{p.summary.Slug, p.shortSlug(), path.Base(p.stem()), p.stem(), p.rel, p.summary.URL}
		if slices.ContainsFunc(names, func(other string) bool { return other != "" && plain(other) == name }) {
			found = append(found, p)
		}
	}
	return found
}

// near returns the few posts whose slug or title shares most pairs of characters with a name.
func (s *site) near(name string) (found []*published) {
	const most, leastShare = 5, 0.5
	runes := []rune(name)
	likeness := func(other string) float64 {
		shared := 0
		for i := 1; i < len(runes); i++ {
			if strings.Contains(other, string(runes[i-1:i+1])) {
				shared++
			}
		}
		// Of two that hold as much of the name, the shorter is nearer.
		return float64(shared)/float64(max(len(runes)-1, 1)) - float64(len(other))/1000
	}
	scores := map[*published]float64{}
	for _, p := range s.posts {
		if score := max(likeness(fold(p.summary.Slug)), likeness(p.index.title)-0.1); score >= leastShare-0.05 {
			scores[p], found = score, append(found, p)
		}
	}
	slices.SortStableFunc(found, func(a, b *published) int { return cmp.Compare(scores[b], scores[a]) })
	return found[:min(most, len(found))]
}

// Section returns the text under a heading, given by its number or its words. Number 0 is the opening.
func (p Post) Section(name string) (string, error) {
	at, err := strconv.Atoi(strings.TrimSpace(fold(name)))
	if err != nil || at < 0 || at >= len(p.sections) {
		wanted := strings.Trim(fold(name), "# ")
		if at = slices.IndexFunc(p.sections, func(s section) bool { return sameName(s.heading, wanted) }); at < 0 && err != nil {
			at = slices.IndexFunc(p.sections, func(s section) bool { return strings.Contains(fold(s.heading), wanted) })
		}
	}
	if at < 0 {
		return "", fmt.Errorf("%s has no section %.100q. Give one of these numbers:\n%s", p.Slug, name, p.Outline())
	}
	return strings.TrimRight(p.Body[p.sections[at].start:p.sections[at].end], "\n"), nil
}

// HasHeadings reports whether there is more than the opening.
func (p Post) HasHeadings() bool { return len(p.sections) > 1 }

// Outline lists the sections by number.
func (p Post) Outline() string {
	lines := []string{"0 (the opening)"}
	for i, s := range p.sections[1:] {
		lines = append(lines, fmt.Sprintf("%d %s %s", i+1, strings.Repeat("#", s.level), s.heading))
	}
	return strings.Join(lines, "\n")
}
