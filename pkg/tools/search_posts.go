package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"mcpd/pkg/posts"
	"mcpd/pkg/source"
)

// SearchPostsArgs are the arguments of search_posts.
type SearchPostsArgs struct {
	Query string `json:"query" doc:"Words, or a \"quoted phrase\""`
	Limit int    `json:"limit,omitempty" audit:"keep" range:"1,100" help:"Default 10"`
}

// PostHits are the best hits of a search.
type PostHits struct{ posts.Results }

func (h PostHits) String() string {
	var out strings.Builder
	switch count := source.Count(h.Total, "post"); {
	case h.Total == 0:
		return "No post has any of these words."
	case h.Partial:
		fmt.Fprintf(&out, "No post has all the words. Found %s with some of them, or with them inside longer words", count)
	default:
		fmt.Fprintf(&out, "Found %s with all the words", count)
	}
	if len(h.Hits) < h.Total {
		fmt.Fprintf(&out, "; these are the best %d (raise limit for more)", len(h.Hits))
	}
	out.WriteString(".\n")
	for _, hit := range h.Hits {
		fmt.Fprintf(&out, "\n%s\n  section %d (%s): %s\n", postLine(hit.Summary), hit.Section, cmp.Or(hit.Heading, "the opening"), hit.Snippet)
		if len(hit.Lacks) > 0 {
			fmt.Fprintf(&out, "  lacks: %s\n", strings.Join(hit.Lacks, ", "))
		}
	}
	return out.String()
}

func searchPostsTool() *Tool {
	return define(Tool{
		Name:        "search_posts",
		Description: "Search the user's published blog posts, in any language. Answers \"did I write about this?\"",
		Needs:       needsPosts,
		narrow:      "Lower the limit.",
	}, searchPosts)
}

func searchPosts(ctx context.Context, c *call, args SearchPostsArgs) (Result, error) {
	results, err := c.blog.Search(ctx, args.Query, cmp.Or(args.Limit, 10))
	return Result{Body: PostHits{results}, Notes: c.malformedPosts()}, err
}
