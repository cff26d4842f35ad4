package tools

import (
	"context"
	"strings"

	"mcpd/pkg/config"
	"mcpd/pkg/git"
)

// GitWriteArgs are the arguments of git_write.
type GitWriteArgs struct {
	Repo    string   `json:"repo" audit:"keep" doc:"owner/repo"`
	Op      string   `json:"op" audit:"keep" enum:"fetch,switch,create_branch,add,commit,push"`
	Branch  string   `json:"branch,omitempty" audit:"keep" help:"Needed for switch and create_branch. With none, fetch gets every branch and push sends the current one"`
	Paths   []string `json:"paths,omitempty" audit:"keep" doc:"For add; . is all" help:"The files and folders for add; . is all. Secret files are never staged"`
	Message string   `json:"message,omitempty" help:"For commit"`
}

func gitWriteTool() *Tool {
	return define(Tool{
		Name:        "git_write",
		Description: "Change a clone. Never forces, and never pushes to main, master, develop or the default branch.",
		Effects:     Effects{Writes: true, Remote: true},
		Needs:       func(g *config.Grants) config.Feature { return g.GitWrite },
	}, gitWrite)
}

func gitWrite(ctx context.Context, c *call, args GitWriteArgs) (Result, error) {
	work, err := c.onClone(args.Repo)
	if err == nil {
		err = checkOp(args.Op, work.Account,
			opArgument{name: "branch", given: args.Branch != "", takes: "fetch push", needed: "switch create_branch"},
			opArgument{name: "paths", given: len(args.Paths) > 0, needed: "add"},
			opArgument{name: "message", given: strings.TrimSpace(args.Message) != "", needed: "commit"})
	}
	if err != nil {
		return Result{}, err
	}
	text, err := c.git.Change(ctx, work, func(clone *git.Clone) (string, error) {
		switch args.Op {
		case "fetch":
			return clone.Fetch(ctx, args.Branch)
		case "switch":
			return clone.Switch(ctx, args.Branch)
		case "create_branch":
			return clone.CreateBranch(ctx, args.Branch)
		case "add":
			return clone.Add(ctx, args.Paths)
		case "commit":
			return clone.Commit(ctx, args.Message)
		}
		return clone.Push(ctx, args.Branch)
	})
	return accounted(text, work.Account, err)
}
