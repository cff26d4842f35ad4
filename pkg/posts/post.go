// Package posts searches a blog's Markdown sources as they are. Only published
// posts exist for its callers.
package posts

import (
	"cmp"
	"errors"
	"path"
	"strings"
	"sync"
	"time"

	"mcpd/pkg/source"
)

// post is one file, published or not. It does not change once it is parsed.
type post struct {
	// rel is its slash-separated path below the folder.
	rel string
	frontMatter
	// body has no front matter, comments or credentials.
	body string
	// problem is why the file could not be understood, which hides it.
	problem error
	// bare is set if it has no front matter, and lossy if some bytes did not decode.
	bare, lossy bool

	index    index
	sections func() []section
}

func parsePost(rel string, data []byte, zone *time.Location) *post {
	p := &post{rel: rel}
	document, err := source.NewDocument(rel, data)
	if err != nil {
		p.problem = err
		return p
	}
	p.lossy = document.Lossy
	fields, body, err := splitFrontMatter(document.Text)
	// A draft is empty for a moment while an editor saves it.
	p.bare, p.draft = fields == nil, strings.TrimSpace(document.Text) == ""
	if p.problem = errors.Join(err, p.read(fields, rel, zone)); p.problem != nil || p.draft {
		return p
	}
	p.body = strings.Trim(withoutComments(body, strings.EqualFold(path.Ext(rel), ".mdx")), "\n")
	p.sections = sync.OnceValue(func() []section { return sectionsOf(p.body) })
	if p.title == "" {
		if sections := p.sections(); len(sections) > 1 && sections[1].level == 1 {
			p.title = sections[1].heading
		}
		p.title = cmp.Or(p.title, p.shortSlug())
	}
	p.index = newIndex(p)
	return p
}

// isOut reports whether the post's own front matter lets it be seen at that time.
func (p *post) isOut(now time.Time) bool {
	return p.problem == nil && !p.draft && !now.Before(p.from) && (p.until.IsZero() || now.Before(p.until))
}

// stem is the path without its extension. A bundle's index stands for its folder.
func (p *post) stem() string {
	stem := strings.TrimSuffix(p.rel, path.Ext(p.rel))
	if folder, language, ok := bundleOf(p.rel); ok && folder != "." {
		return folder + language
	}
	return stem
}

// bundleOf reports whether a file is a folder's index, and the ".ja" of index.ja.md.
func bundleOf(rel string) (folder, language string, ok bool) {
	name := strings.ToLower(strings.TrimSuffix(path.Base(rel), path.Ext(rel)))
	language, ok = strings.CutPrefix(strings.TrimPrefix(name, "_"), "index")
	return path.Dir(rel), language, ok && (language == "" || language[0] == '.')
}

// shortSlug is the slug that the post has unless another wants it too.
func (p *post) shortSlug() string {
	name := path.Base(p.stem())
	if dated := datedName().FindString(name); len(dated) < len(name) {
		name = name[len(dated):]
	}
	return cmp.Or(strings.Trim(p.slug, "/"), name)
}

// isPostPath applies the generators' rules on names: an underscore marks what is not a page.
func isPostPath(rel string) bool {
	for name := range strings.SplitSeq(strings.ToLower(rel), "/") {
		if name == "drafts" || (strings.HasPrefix(name, "_") && name != "_posts") {
			return false
		}
	}
	return true
}
