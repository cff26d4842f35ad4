package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"mcpd/pkg/posts"
	"mcpd/pkg/source"
)

// ListPostsArgs are the arguments of list_posts.
type ListPostsArgs struct {
	From     string `json:"from,omitempty" audit:"keep" doc:"2024, 2024-04 or 2024-04-09"`
	To       string `json:"to,omitempty" audit:"keep" doc:"Inclusive"`
	Category string `json:"category,omitempty" audit:"keep"`
	Tag      string `json:"tag,omitempty" audit:"keep"`
	Series   string `json:"series,omitempty" audit:"keep"`
	Limit    int    `json:"limit,omitempty" audit:"keep" range:"1,5000" help:"Default 50"`
}

// PostList is the newest of the posts that match.
type PostList struct{ posts.List }

func (l PostList) String() string {
	var out strings.Builder
	out.WriteString(source.Count(l.Total, "post"))
	if len(l.Posts) < l.Total {
		fmt.Fprintf(&out, "; these are the newest %d (raise limit for more)", len(l.Posts))
	}
	out.WriteByte('\n')
	for _, post := range l.Posts {
		out.WriteString(postLine(post) + "\n")
	}
	return out.String()
}

func listPostsTool() *Tool {
	return define(Tool{
		Name:        "list_posts",
		Description: "Count and list published posts, newest first.",
		Needs:       needsPosts,
		narrow:      "Narrow the period.",
	}, listPosts)
}

func listPosts(ctx context.Context, c *call, args ListPostsArgs) (Result, error) {
	filter := posts.Filter{From: args.From, To: args.To, Category: args.Category, Tag: args.Tag, Series: args.Series}
	list, err := c.blog.List(ctx, filter, cmp.Or(args.Limit, 50))
	result := Result{Body: PostList{list}, Notes: c.malformedPosts()}
	if list.Undated > 0 {
		result.Notes = append(result.Notes, "left out "+source.Count(list.Undated, "post")+" with no date")
	}
	return result, err
}
