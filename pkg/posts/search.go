package posts

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

// A word in the title or a tag outweighs any number of them in the body, whose score stays under 1.
const (
	titleWeight       = 3
	labelWeight       = 2
	descriptionWeight = 0.5

	snippetBefore, snippetAfter = 70, 150
)

// Hit is a post that matches.
type Hit struct {
	Summary
	// Section and Heading say where the snippet is. Section 0 is the opening.
	Section int    `json:"section"`
	Heading string `json:"heading,omitempty"`
	Snippet string `json:"snippet"`
	// Lacks holds the words that the post does not have.
	Lacks []string `json:"lacks,omitempty"`
}

// Results are the best hits of a search.
type Results struct {
	Total int `json:"total"`
	// Partial is set if no post has all the words, and the hits have some.
	Partial bool  `json:"partial"`
	Hits    []Hit `json:"hits"`
}

type scored struct {
	*published
	// has holds a bit for each term that was found.
	has   uint32
	score float64
	// at is the offset in the folded body of the match to show, or -1.
	at int
}

// Search ranks the posts that have all the words of the query, or else those that have some.
func (b *Blog) Search(ctx context.Context, query string, limit int) (Results, error) {
	terms, err := parseQuery(query)
	if err != nil {
		return Results{}, err
	}
	site, err := b.site(ctx)
	if err != nil {
		return Results{}, err
	}
	ranking := site.rankingFor(terms)
	found := ranking.matches(site, true)
	results := Results{Hits: []Hit{}}
	if len(found) == 0 {
		found = ranking.matches(site, false)
		results.Partial = len(found) > 0
	}
	// The posts are newest first, which settles ties.
	slices.SortStableFunc(found, func(a, b scored) int {
		return cmp.Or(bits.OnesCount32(b.has)-bits.OnesCount32(a.has), cmp.Compare(b.score, a.score))
	})
	results.Total = len(found)
	for _, match := range found[:min(limit, len(found))] {
		results.Hits = append(results.Hits, match.hit(ranking))
	}
	return results, nil
}

// ranking is a query's terms with their weights, rarest first.
type ranking []weighted

type weighted struct {
	term
	weight float64
}

func (s *site) rankingFor(terms []term) (r ranking) {
	for _, t := range terms {
		// The filter's count is near enough to the true one.
		posts := 0.0
		for _, p := range s.posts {
			if p.index.mayHave(t.text) {
				posts++
			}
		}
		r = append(r, weighted{t, math.Log(2 + (float64(len(s.posts))-posts+0.5)/(posts+0.5))})
	}
	slices.SortStableFunc(r, func(a, b weighted) int { return cmp.Compare(b.weight, a.weight) })
	return r
}

// matches scores each post by BM25. If not all terms are needed, a match inside a longer word counts too.
func (r ranking) matches(s *site, needAll bool) (found []scored) {
	least := insideWord
	if needAll {
		least = wordStart
	}
	for _, p := range s.posts {
		x, match := &p.index, scored{published: p, at: -1}
		// Length is in bytes, since not every language has spaces.
		saturation := 1.2 * (0.25 + 0.75*float64(len(x.body))/s.meanLength)
		for i, t := range r {
			score := 0.0
			if x.mayHave(t.text) {
				inBody, at := t.weigh(x.body, least)
				score = inBody/(inBody+saturation) + titleWeight*t.presence(x.title, least) +
					labelWeight*t.presence(x.labels, least) + descriptionWeight*t.presence(x.description, least)
				if match.at < 0 {
					match.at = at
				}
			}
			if score > 0 {
				match.has, match.score = match.has|1<<i, match.score+score*t.weight
			} else if needAll {
				match.has = 0
				break
			}
		}
		if match.has != 0 {
			found = append(found, match)
		}
	}
	return found
}

func (t term) presence(text string, least float64) float64 {
	total, _ := t.weigh(text, least)
	return min(total, 1)
}

func (m scored) hit(r ranking) Hit {
	hit := Hit{Summary: m.summary}
	for i, t := range r {
		if m.has&(1<<i) == 0 {
			hit.Lacks = append(hit.Lacks, t.text)
		}
	}
	at := unfoldedOffset(m.body, max(m.at, 0))
	// White space was folded into the space before the match.
	at = len(m.body) - len(strings.TrimLeft(m.body[at:], " \t\n"))
	if m.at >= 0 {
		sections := m.sections()
		next, _ := slices.BinarySearchFunc(sections, at+1, func(s section, at int) int { return s.start - at })
		hit.Section, hit.Heading = next-1, sections[next-1].heading
	}
	hit.Snippet = snippet(m.body, at)
	return hit
}

func snippet(body string, at int) string {
	start, end := max(at-snippetBefore, 0), min(at+snippetAfter, len(body))
	for start > 0 && !utf8.RuneStart(body[start]) {
		start--
	}
	for end < len(body) && !utf8.RuneStart(body[end]) {
		end++
	}
	// It starts at the match's paragraph or at a word, if one is near.
	lead := ""
	if paragraph := strings.LastIndex(body[start:at], "\n\n"); paragraph >= 0 {
		start += paragraph
	} else if start > 0 {
		start, lead = start+strings.IndexByte(body[start:min(at, start+20)], ' ')+1, "…"
	}
	text := lead + strings.Join(strings.FieldsFunc(body[start:end], func(r rune) bool { return r <= ' ' }), " ")
	if end < len(body) {
		text += "…"
	}
	return text
}
