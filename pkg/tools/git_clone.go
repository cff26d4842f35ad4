package tools

import (
	"context"

	"mcpd/pkg/config"
)

// CloneArgs are the arguments of git_clone.
type CloneArgs struct {
	Repo  string `json:"repo" audit:"keep" doc:"owner/repo"`
	Ref   string `json:"ref,omitempty" audit:"keep" doc:"Branch, tag, hash or pull/N/head"`
	Depth *int   `json:"depth,omitempty" audit:"keep" range:"0," doc:"Default 1; 0 is all"`
}

func cloneTool() *Tool {
	return define(Tool{
		Name:        "git_clone",
		Description: "Clone a GitHub repository to a readable folder, or update its clone. Local work is kept.",
		Effects:     Effects{Writes: true, Repeatable: true, Remote: true},
		Needs:       func(g *config.Grants) config.Feature { return g.Clone },
	}, gitClone)
}

func gitClone(ctx context.Context, c *call, args CloneArgs) (Result, error) {
	work, err := c.onClone(args.Repo)
	if err != nil {
		return Result{}, err
	}
	cloned, err := c.git.Clone(ctx, work, args.Ref, args.Depth)
	if cloned.Held != "" {
		work.Account.Note("the working tree was not updated: " + cloned.Held)
	}
	return Result{Body: cloned, Notes: work.Account.Notes(), Incomplete: cloned.Held != ""}, err
}
