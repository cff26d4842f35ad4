package tools

import (
	"context"
	"strings"

	"mcpd/pkg/config"
	"mcpd/pkg/github"
	"mcpd/pkg/source"
)

// GitHubWriteArgs are the arguments of github_write.
type GitHubWriteArgs struct {
	Repo   string `json:"repo" audit:"keep" doc:"owner/repo"`
	Op     string `json:"op" audit:"keep" enum:"pr_create,comment"`
	Title  string `json:"title,omitempty" help:"Needed for pr_create"`
	Head   string `json:"head,omitempty" audit:"keep" doc:"A pushed branch" help:"Needed for pr_create: a pushed branch, or owner:branch. Never main, master, develop or the default branch"`
	Base   string `json:"base,omitempty" audit:"keep" help:"With none, the default branch"`
	Number int    `json:"number,omitempty" audit:"keep" range:"1," help:"The pull request or issue to comment on"`
	Body   string `json:"body,omitempty" help:"Markdown. Needed for comment"`
}

func gitHubWriteTool() *Tool {
	return define(Tool{
		Name:        "github_write",
		Description: "Open a pull request, or comment on one or on an issue.",
		Effects:     Effects{Writes: true, Remote: true},
		Needs:       func(g *config.Grants) config.Feature { return g.GitHubWrite },
	}, gitHubWrite)
}

func gitHubWrite(ctx context.Context, c *call, args GitHubWriteArgs) (Result, error) {
	var account source.Set
	repo, err := c.onGitHub(args.Repo, &account)
	if err == nil {
		err = checkOp(args.Op, &account,
			opArgument{name: "title", given: strings.TrimSpace(args.Title) != "", needed: "pr_create"},
			opArgument{name: "head", given: args.Head != "", needed: "pr_create"},
			opArgument{name: "number", given: args.Number != 0, needed: "comment"},
			opArgument{name: "body", given: strings.TrimSpace(args.Body) != "", takes: "pr_create", needed: "comment"})
	}
	if err != nil {
		return Result{}, err
	}
	var text string
	if args.Op == "comment" {
		text, err = repo.Comment(ctx, args.Number, args.Body)
	} else {
		text, err = repo.CreatePull(ctx, github.NewPull{Title: args.Title, Head: args.Head, Base: args.Base, Body: args.Body})
	}
	return accounted(text, &account, err)
}
