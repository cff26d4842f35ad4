package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"mcpd/pkg/config"
	"mcpd/pkg/posts"
	"mcpd/pkg/source"
)

func needsPosts(g *config.Grants) config.Feature { return g.Posts }

func newBlog(settings *config.Settings, grants *config.Grants) *posts.Blog {
	p := settings.Posts
	return posts.New(posts.Options{Dir: p.Dir, BaseURL: p.BaseURL, Zone: p.Zone, Private: grants.Policy.Private})
}

// diagnosePosts names hidden files, so it tells only callers on this machine.
func diagnosePosts(ctx context.Context, b *Toolbox) []string {
	if !b.grants.Posts.On || b.grants.Way.IsHTTP() {
		return nil
	}
	return b.blog.Problems(ctx)
}

// malformedPosts tells only the person at the keyboard that some are missing.
func (c *call) malformedPosts() []string {
	if c.grants.Way != config.Shell {
		return nil
	}
	if count := c.blog.Malformed(); count > 0 {
		return []string{"left out " + source.Count(count, "malformed post") + ". For the names and causes, run: mcpd check"}
	}
	return nil
}

// postLine is how every result names a post.
func postLine(post posts.Summary) string {
	line := fmt.Sprintf("%s | %s | %s", source.Printable(post.Slug), cmp.Or(post.Date, "undated"), post.Title)
	if post.URL != "" {
		line += " | " + post.URL
	}
	return line
}

// postNotes tells what was changed in the text of a post that is served.
func postNotes(post posts.Post, text string) (notes []string) {
	if marks := strings.Count(text, "[redacted "); marks > 0 {
		notes = append(notes, fmt.Sprintf("credentials are redacted in %s of %s", source.Count(marks, "place"), post.Slug))
	}
	if post.Lossy {
		notes = append(notes, "bytes that did not decode as UTF-8 became U+FFFD in "+post.Slug)
	}
	return notes
}

func postSource() SourceKind {
	return SourceKind{Prefix: "post:", Form: "post:SLUG", Meaning: "A published post", Needs: needsPosts, read: readPost}
}

func readPost(ctx context.Context, c *call, slug string, into *source.Set) error {
	post, err := c.blog.Get(ctx, slug)
	if err != nil {
		return err
	}
	for _, note := range postNotes(post, post.Body) {
		into.Note(note)
	}
	return into.Add(source.Document{Name: "post:" + post.Slug, Text: PostText{post.Summary, post.Body}.String(), FirstLine: 1})
}
