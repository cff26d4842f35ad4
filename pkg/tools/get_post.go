package tools

import (
	"context"
	"fmt"
	"strings"

	"mcpd/pkg/posts"
	"mcpd/pkg/tokens"
)

const (
	// longPost is the size past which a post comes as its opening and its headings.
	longPost    = 4000
	openingSize = 500
)

// GetPostArgs are the arguments of get_post.
type GetPostArgs struct {
	Slug    string `json:"slug" audit:"keep"`
	Section string `json:"section,omitempty" audit:"keep" doc:"A heading, its number, or * for all"`
}

// PostText is a post, or some of it.
type PostText struct {
	posts.Summary
	Text string `json:"text"`
}

func (p PostText) String() string {
	var out strings.Builder
	out.WriteString(postLine(p.Summary) + "\n")
	for i, names := range [][]string{p.Categories, p.Tags, p.Series} {
		if len(names) > 0 {
			fmt.Fprintf(&out, "%s: %s\n", [...]string{"Categories", "Tags", "Series"}[i], strings.Join(names, ", "))
		}
	}
	return out.String() + "\n" + p.Text
}

func getPostTool() *Tool {
	return define(Tool{
		Name:        "get_post",
		Description: "Read a post. A long one gives its opening and its headings.",
		Needs:       needsPosts,
		narrow:      "Ask for a smaller section, or pass post:SLUG in the files of ollama_chat.",
	}, getPost)
}

func getPost(ctx context.Context, c *call, args GetPostArgs) (Result, error) {
	post, err := c.blog.Get(ctx, args.Slug)
	if err != nil {
		return Result{}, err
	}
	text, size := post.Body, tokens.Estimate(post.Body)
	var notes []string
	switch section := strings.TrimSpace(args.Section); {
	case section == "*":
	case section != "":
		if text, err = post.Section(section); err != nil {
			return Result{}, err
		}
	case size > longPost && post.HasHeadings():
		text = tokens.Prefix(text, openingSize, 0)
		if lineEnd := strings.LastIndexByte(text, '\n'); lineEnd > len(text)/2 {
			text = text[:lineEnd]
		}
		text += "\n[…]\n\nSections:\n" + post.Outline()
		notes = []string{fmt.Sprintf("the post has about %d tokens, so this is its start. Give a section's number to read it, or * for all", size)}
	}
	return Result{Body: PostText{post.Summary, text}, Notes: append(notes, postNotes(post, text)...)}, nil
}
