package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"mcpd/pkg/git"
	"mcpd/pkg/source"
)

func diffSource() SourceKind {
	return SourceKind{
		Prefix: "diff:", Form: "diff:REPO[@RANGE]", Needs: needsGit,
		Meaning: "All that is not committed, new files included; or the change of a commit or a range. `REPO` is as in `git_read`",
		read: func(ctx context.Context, c *call, spec string, into *source.Set) error {
			repo, ref := c.cutRef(spec)
			return c.addChanges(ctx, repo, git.Changes{Ref: ref}, into)
		},
	}
}

func stagedSource() SourceKind {
	return SourceKind{
		Prefix: "staged:", Form: "staged:REPO", Needs: needsGit, Meaning: "What the next commit will hold",
		read: func(ctx context.Context, c *call, repo string, into *source.Set) error {
			return c.addChanges(ctx, repo, git.Changes{Staged: true}, into)
		},
	}
}

// cutRef splits REPO@RANGE. Both halves may have an @ of their own, so the longest folder that exists wins.
func (c *call) cutRef(spec string) (repo, ref string) {
	const mostTries = 8
	for end, tries := len(spec), 0; end > 0 && tries < mostTries; end, tries = strings.LastIndexByte(spec[:end], '@'), tries+1 {
		if place, err := c.guard.Locate(spec[:end]); err == nil {
			if _, err := place.Stat(); err == nil {
				return spec[:end], spec[min(end+1, len(spec)):]
			}
		}
	}
	repo, ref, _ = strings.Cut(spec, "@")
	return repo, ref
}

func (c *call) addChanges(ctx context.Context, name string, changes git.Changes, into *source.Set) error {
	if name == "" {
		return errors.New("a diff needs its repository, as in diff:/path/to/repo, diff:owner/repo@main...HEAD or staged:/path/to/repo")
	}
	repo, err := c.openRepo(ctx, name, into)
	if err != nil {
		return err
	}
	patch, err := repo.Diff(ctx, changes)
	if err != nil {
		return err
	}
	if len(patch.Files) == 0 {
		into.Note(fmt.Sprintf("the diff of %q is empty", name))
	}
	return patch.AddTo(into)
}
