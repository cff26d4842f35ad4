package tools

import (
	"cmp"
	"context"

	"mcpd/pkg/github"
	"mcpd/pkg/source"
)

const (
	defaultListed   = 30
	defaultLogLines = 80
)

// GitHubReadArgs are the arguments of github_read.
type GitHubReadArgs struct {
	Repo   string `json:"repo" audit:"keep" doc:"owner/repo"`
	Op     string `json:"op" audit:"keep" enum:"pr_list,pr_view,pr_diff,pr_comments,pr_checks,check_log,issue_list,issue_view" help:"check_log gives each failed check's annotations and the end of its log"`
	Number int    `json:"number,omitempty" audit:"keep" range:"1," doc:"Of the PR or issue" help:"The pull request's or the issue's, for all but the lists"`
	State  string `json:"state,omitempty" audit:"keep" enum:"open,closed,all" help:"For the lists. Default open"`
	Limit  int    `json:"limit,omitempty" audit:"keep" range:"1,1000" doc:"Items, or log lines" help:"Default 30 items of a list, or 80 lines of each log. For comments, it gives only the last ones"`
}

func gitHubReadTool() *Tool {
	return define(Tool{
		Name:        "github_read",
		Description: "Read pull requests, issues and CI on GitHub. For long ones, pass pr:, ci: or issue: in files to the local model instead.",
		Effects:     Effects{Remote: true},
		Needs:       needsGitHub,
		narrow:      "Give a low limit for the last comments or lines, or pass pr:, ci: or issue:owner/repo#N in files to the local model.",
	}, gitHubRead)
}

func gitHubRead(ctx context.Context, c *call, args GitHubReadArgs) (Result, error) {
	var account source.Set
	repo, err := c.onGitHub(args.Repo, &account)
	if err == nil {
		err = checkOp(args.Op, &account, opArgument{name: "number", given: args.Number != 0, needed: "pr_view pr_diff pr_comments pr_checks check_log issue_view"},
			opArgument{name: "limit", given: args.Limit != 0, takes: "pr_list pr_comments check_log issue_list issue_view"})
	}
	if err != nil {
		return Result{}, err
	}
	text, err := args.read(ctx, repo, &account)
	return accounted(github.Untrusted+text, &account, err)
}

func (args GitHubReadArgs) read(ctx context.Context, repo *github.Repo, account *source.Set) (string, error) {
	state, limit := cmp.Or(args.State, "open"), cmp.Or(args.Limit, defaultListed)
	switch args.Op {
	case "pr_list":
		return repo.Pulls(ctx, state, limit)
	case "pr_view":
		return repo.Pull(ctx, args.Number)
	case "pr_comments":
		return repo.Comments(ctx, args.Number, args.Limit)
	case "pr_checks":
		return repo.Checks(ctx, args.Number)
	case "check_log":
		return repo.CheckLog(ctx, args.Number, cmp.Or(args.Limit, defaultLogLines))
	case "issue_list":
		return repo.Issues(ctx, state, limit)
	case "issue_view":
		return repo.Issue(ctx, args.Number, args.Limit)
	}
	patch, err := repo.Diff(ctx, args.Number)
	if err != nil {
		return "", err
	}
	text, err := patch.Text(account)
	return cmp.Or(text, noChanges), err
}
