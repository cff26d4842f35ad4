package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"mcpd/pkg/diff"
)

// Changes says what to compare. The zero value is all that is not committed, new files included.
type Changes struct {
	// Ref is a commit, for its own change, or a range. With Staged it is the commit to compare the index with.
	Ref    string
	Staged bool
}

func (c Changes) inTree() bool { return c == Changes{} }

// comparison returns the start of the command. Unlike git diff, these never write to the index.
func (r *Repo) comparison(ctx context.Context, c Changes) ([]string, error) {
	v, err := r.resolveOrHead(ctx, c.Ref)
	switch {
	case err != nil:
		return nil, err
	case c.Staged && v.dots != "":
		return nil, errors.New("staged changes are compared with one commit, not with a range. Leave one of the two out")
	case c.Staged:
		base, err := r.orEmptyTree(ctx, v.to)
		return []string{"diff-index", "--cached", "--ita-invisible-in-index", base}, err
	case c.inTree():
		base, err := r.orEmptyTree(ctx, v.to)
		return []string{"diff-index", base}, err
	case v.dots == "":
		other := "For the commits since it, write " + c.Ref + "..HEAD"
		if c.Ref == "HEAD" {
			other = "For what is not committed, leave HEAD out"
		}
		r.account.Note(fmt.Sprintf("this is the change that the commit %.7s made. %s", v.to, other))
	}
	base, err := r.base(ctx, v)
	return []string{"diff-tree", "-r", base, v.to}, err
}

// compare runs a comparison, on the given paths if there are any. Renames must be found, so that a secret file cannot pass under a new name.
func (r *Repo) compare(ctx context.Context, comparison, paths []string, format ...string) ([]byte, error) {
	options := []string{"--find-renames", "-l2000", "--no-ext-diff", "--no-textconv", "--no-color", skipSubmoduleTrees}
	if r.scope != "" {
		options = append(options, "--relative="+r.scope)
	}
	c := command{args: slices.Concat(comparison[:1], options, format, comparison[1:])}
	if paths == nil {
		c.args = r.scoped(c.args...)
	} else {
		c.args = slices.Concat(c.args, []string{"--"}, paths)
	}
	// Two commits need no index, and git takes twice as long if it finds one.
	if comparison[0] == "diff-tree" {
		c.env = []string{"GIT_INDEX_FILE=" + filepath.Join(r.dir, "no-index")}
	}
	return r.do(ctx, c)
}

// patch runs a comparison for its text. An attribute such as -diff must not keep source code from a review.
func (r *Repo) patch(ctx context.Context, comparison []string) ([]diff.File, error) {
	out, err := r.compare(ctx, comparison, nil, "--patch")
	if err != nil {
		return nil, err
	}
	changed, err := diff.Parse(out)
	var paths []string
	for _, file := range changed {
		if file.HiddenText() {
			paths = append(paths, r.scope+file.New, r.scope+cmp.Or(file.Old, file.New))
		}
	}
	if paths == nil {
		return changed, err
	}
	// If this fails, as on a huge file, they stay binary and are named as unread.
	out, _ = r.compare(ctx, comparison, paths, "--patch", "--text")
	asText, _ := diff.Parse(out)
	for i, file := range changed {
		if at := slices.IndexFunc(asText, func(f diff.File) bool { return f.Old == file.Old && f.New == file.New }); at >= 0 {
			changed[i] = asText[at]
		}
	}
	return changed, nil
}

// withNewFiles does a comparison, and meanwhile reads the configuration and lists the new files that belong to it.
func (r *Repo) withNewFiles(ctx context.Context, c Changes, compare func(comparison []string) error) (names []string, err error) {
	var listing errgroup.Group
	listing.Go(r.disarmed)
	if c.inTree() {
		listing.Go(func() error {
			paths, err := r.listFiles(ctx, r.scoped("--others"))
			for _, path := range paths {
				names = append(names, r.relative(path))
			}
			return err
		})
	}
	comparison, err := r.comparison(ctx, c)
	if err == nil {
		err = compare(comparison)
	}
	if listErr := listing.Wait(); err == nil {
		err = listErr
	}
	return names, err
}

// listFiles keeps to the user's global ignore rules even where the repository names a file of its own in their place.
func (r *Repo) listFiles(ctx context.Context, which []string) ([]string, error) {
	if err := r.disarmed(); err != nil {
		return nil, err
	}
	args := []string{"ls-files", "-z", "--exclude-standard"}
	if r.setting("core.excludesfile") != "" {
		global := r.git.GlobalIgnore()
		if _, err := os.Stat(global); err == nil {
			args = append(args, "--exclude-from="+global)
		}
	}
	out, err := r.run(ctx, append(args, which...)...)
	return records(out), err
}

// Diff returns the changes.
func (r *Repo) Diff(ctx context.Context, c Changes) (diff.Patch, error) {
	patch := diff.Patch{Folder: r.folder, Hides: r.hides}
	newFiles, err := r.withNewFiles(ctx, c, func(comparison []string) (err error) {
		patch.Files, err = r.patch(ctx, comparison)
		return err
	})
	if err != nil || !c.inTree() {
		return patch, err
	}
	if patch.Files, err = r.withoutLFS(ctx, patch.Files); err != nil {
		return patch, err
	}
	patch.Files = append(patch.Files, r.readNewFiles(ctx, newFiles, r.deletedSecrets(patch.Files))...)
	return patch, context.Cause(ctx)
}

func (r *Repo) withoutLFS(ctx context.Context, changed []diff.File) (kept []diff.File, err error) {
	paths := make([]string, len(changed))
	for i, file := range changed {
		paths[i] = r.scope + file.Name()
	}
	unchanged, err := r.lfsFiles(ctx, paths)
	for i, file := range changed {
		same, inLFS := unchanged[paths[i]]
		if inLFS {
			file.Omitted = "in LFS"
		}
		if !same || file.Old != file.New {
			kept = append(kept, file)
		}
	}
	return kept, err
}
