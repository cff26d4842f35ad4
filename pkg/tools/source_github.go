package tools

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"mcpd/pkg/github"
	"mcpd/pkg/source"
)

func pullSource() SourceKind {
	return gitHubSource("pr:", "A pull request's diff", func(ctx context.Context, item gitHubItem, into *source.Set) error {
		patch, err := item.repo.Diff(ctx, item.number)
		if err != nil {
			return err
		}
		return patch.AddTo(into)
	})
}

func ciSource() SourceKind {
	return gitHubSource("ci:", "The annotations and logs of a pull request's failed checks", func(ctx context.Context, item gitHubItem, _ *source.Set) error {
		return item.repo.AddLogs(ctx, item.number)
	})
}

func issueSource() SourceKind {
	return gitHubSource("issue:", "An issue and its comments, or a pull request's discussion and reviews", func(ctx context.Context, item gitHubItem, into *source.Set) error {
		thread, err := item.repo.Issue(ctx, item.number, 0)
		if err != nil {
			return err
		}
		return into.AddText(item.name, []byte(github.Untrusted+thread))
	})
}

// gitHubItem is a pull request or an issue.
type gitHubItem struct {
	name   string
	repo   *github.Repo
	number int
}

// gitHubSource declares a source whose form is owner/repo#N.
func gitHubSource(prefix, meaning string, read func(context.Context, gitHubItem, *source.Set) error) SourceKind {
	kind := SourceKind{Prefix: prefix, Form: prefix + "owner/repo#N", Meaning: meaning, Needs: needsGitHub}
	kind.read = func(ctx context.Context, c *call, spec string, into *source.Set) error {
		name, digits, _ := strings.Cut(spec, "#")
		number, err := strconv.ParseUint(digits, 10, 31)
		if err != nil || number == 0 {
			return &RefusalError{Err: fmt.Errorf("a %s source needs a number. Write it as %s", prefix, kind.Form)}
		}
		repo, err := c.onGitHub(name, into)
		if err != nil {
			return err
		}
		return read(ctx, gitHubItem{name: prefix + spec, repo: repo, number: int(number)}, into)
	}
	return kind
}
