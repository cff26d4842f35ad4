package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"mcpd/pkg/diff"
	"mcpd/pkg/files"
	"mcpd/pkg/source"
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
		r.account.Note(fmt.Sprintf("this is the change that the commit %.7s made. For the commits since it, write %s..HEAD", v.to, c.Ref))
	}
	base, err := r.base(ctx, v)
	return []string{"diff-tree", "-r", base, v.to}, err
}

// compare runs a comparison. Renames must be found, so that a secret file cannot pass under a new name.
func (r *Repo) compare(ctx context.Context, comparison []string, format ...string) ([]byte, error) {
	options := []string{"--find-renames", "-l2000", "--no-ext-diff", "--no-textconv", "--no-color", skipSubmoduleTrees}
	if r.scope != "" {
		options = append(options, "--relative="+r.scope)
	}
	return r.run(ctx, r.scoped(slices.Concat(comparison[:1], options, format, comparison[1:])...)...)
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
	newFiles, err := r.withNewFiles(ctx, c, func(comparison []string) error {
		out, err := r.compare(ctx, comparison, "--patch")
		if err == nil {
			patch.Files, err = diff.Parse(out)
		}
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

// deletedSecrets maps the text of each deleted secret file to its name. Git sees no rename until the new name is added.
func (r *Repo) deletedSecrets(changed []diff.File) map[string]string {
	names := map[string]string{}
	for _, file := range changed {
		if file.New == "" && r.hides(file.Old) {
			names[file.Removed()] = file.Old
		}
	}
	delete(names, "")
	return names
}

// readNewFiles reads untracked files as any file is read.
func (r *Repo) readNewFiles(ctx context.Context, names []string, deletedSecrets map[string]string) (added []diff.File) {
	count, size := 0, 0
	for i, name := range names {
		place := r.folder.Child(name)
		info, err := os.Lstat(place.Path)
		switch {
		case ctx.Err() != nil:
			return nil
		case r.hides(name):
			added = append(added, diff.File{New: name, Omitted: diff.Secret})
			continue
		case err == nil && !info.Mode().IsRegular():
			added = append(added, diff.File{New: name, Omitted: "a link, or another repository"})
			continue
		case count == files.MaxFiles || size > source.MaxInputBytes:
			r.account.Miss(fmt.Sprintf("%s from %s on, past the limits of one call. Ignore them in .gitignore, or name a subfolder",
				source.Count(len(names)-i, "new file"), source.Printable(name)))
			return added
		}
		data, err := r.git.Guard.Read(place)
		if err != nil {
			r.account.Miss(err.Error())
			continue
		}
		file := diff.Added(name, data)
		file.Old = deletedSecrets[file.Inserted()]
		added, count, size = append(added, file), count+1, size+len(file.Hunks)
	}
	return added
}
