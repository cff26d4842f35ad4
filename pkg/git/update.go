package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// target is what to fetch, where to keep it, and the branch to put on it, if any.
type target struct{ remote, local, branch string }

func branchTarget(branch string) target { return target{heads + branch, tracked + branch, branch} }

func (t target) refspec() string { return "+" + t.remote + ":" + t.local }

// position is where HEAD is. commit is empty before the first one, and branch if HEAD is detached.
type position struct {
	branch, commit string
	// stranded is set if only HEAD leads to the commit, so that moving it would lose work.
	stranded bool
}

func (c *Clone) position(ctx context.Context) (at position, err error) {
	head, err := c.resolveOrHead(ctx, "")
	if at.commit = head.to; err != nil {
		return at, err
	}
	ref, err := c.line(ctx, "symbolic-ref", "--quiet", "HEAD")
	if at.branch = strings.TrimPrefix(ref, heads); saidNo(err) {
		ref, err = c.line(ctx, "for-each-ref", "--count=1", "--contains", "HEAD")
		at.stranded = ref == ""
	}
	return at, err
}

// update fetches a ref, and moves the tree to it unless that would lose anything.
func (c *Clone) update(ctx context.Context, ref string, depth *int) (Cloned, error) {
	at, err := c.position(ctx)
	if err != nil {
		return Cloned{}, err
	}
	t, err := c.choose(ctx, ref, at)
	if err != nil {
		return Cloned{}, err
	}
	held := ""
	if t.remote != "" {
		if err := c.fetchTo(ctx, t, depth, at.commit == ""); err != nil {
			return Cloned{}, err
		}
		if ref == "" && at.commit != "" && at.branch != t.branch {
			c.account.Note(fmt.Sprintf("origin/%s was fetched. The working tree is on no branch of GitHub's, and stays there; give ref to move it", t.branch))
		} else if held, err = c.moveTo(ctx, t, at); err != nil {
			return Cloned{}, err
		}
	}
	at, err = c.position(ctx)
	return Cloned{Repo: c.name.String(), Path: c.folder.Name, Branch: at.branch, Commit: at.commit, Shallow: c.isShallow(), Held: held}, err
}

// choose finds what a ref means on GitHub. With none it takes the current branch, else the default one.
func (c *Clone) choose(ctx context.Context, ref string, at position) (target, error) {
	wanted := ref
	if ref == "" && at.commit != "" {
		wanted = at.branch
	}
	branch, tag, other := strings.TrimPrefix(wanted, heads), "refs/tags/"+strings.TrimPrefix(wanted, "refs/tags/"), strings.TrimPrefix(wanted, "refs/")
	remote, err := c.lookUp(ctx, heads+branch, tag, "refs/"+other)
	switch {
	case err != nil:
		return target{}, err
	case remote.exists[heads+branch]:
		return branchTarget(branch), CheckBranch(branch)
	case (ref == "" || ref == "HEAD") && !remote.exists["HEAD"]:
		return target{}, nil
	case ref == "" || ref == "HEAD":
		return branchTarget(remote.branchOf["HEAD"]), CheckBranch(remote.branchOf["HEAD"])
	case remote.exists[tag]:
		return target{remote: tag, local: tag}, nil
	case remote.exists["refs/"+other]:
		return target{remote: "refs/" + other, local: tracked + other}, nil
	case (len(ref) == 40 || len(ref) == 64) && strings.Trim(ref, "0123456789abcdef") == "":
		return target{remote: ref, local: "refs/commits/" + ref}, nil
	}
	return target{}, fmt.Errorf("%s has no branch or tag %q; its default branch is %q. A commit needs its full hash", c.name, ref, remote.branchOf["HEAD"])
}

// fetchTo never shortens a history that is there: a cut would hide how local commits relate to the new ones.
func (c *Clone) fetchTo(ctx context.Context, t target, depth *int, empty bool) error {
	if empty && depth != nil && *depth > 0 {
		return c.fetch(ctx, t.refspec(), "--depth="+strconv.Itoa(*depth))
	}
	if err := c.fetch(ctx, t.refspec()); err != nil || depth == nil || !c.isShallow() {
		return err
	}
	if *depth == 0 {
		return c.fetch(ctx, t.refspec(), "--unshallow")
	}
	count, err := c.line(ctx, "rev-list", "--count", "--first-parent", t.local, "--")
	if have, _ := strconv.Atoi(count); err == nil && have < *depth {
		return c.fetch(ctx, t.refspec(), "--deepen="+strconv.Itoa(*depth-have))
	}
	return err
}

// moveTo checks out what was fetched. held says why it did not.
func (c *Clone) moveTo(ctx context.Context, t target, at position) (held string, err error) {
	hashes, err := c.commits(ctx, t.local, heads+t.branch)
	if err != nil {
		return "", err
	}
	fetched, local := hashes[0], hashes[1]
	how := []string{"--detach", fetched}
	switch {
	case fetched == "":
		return "", fmt.Errorf("%s is no commit. Name a branch, or a tag of a commit", t.remote)
	case at.stranded:
		return errStranded.Error(), nil
	case t.branch != "":
		how = []string{"--no-track", "--force-create", t.branch, fetched}
	}
	if local != "" && local != fetched {
		base, err := c.line(ctx, "merge-base", local, fetched)
		switch {
		case err != nil && !saidNo(err):
			return "", err
		case base == fetched:
			c.account.Note(t.branch + " has commits that are not pushed, and keeps them")
			how = []string{t.branch}
		case base != local:
			return fmt.Sprintf("%s and origin/%[1]s have diverged, and the local commits are kept. Merge or rebase them with git", t.branch), nil
		}
	}
	err = c.checkOut(ctx, how...)
	if exit, ok := errors.AsType[*exitError](err); ok && at.commit != "" {
		return "local work is in the way, and is kept. Commit it first. Git says: " + strings.ReplaceAll(exit.complaint, "\n", " "), nil
	}
	if err == nil && t.branch != "" && local == "" {
		err = c.track(ctx, t.branch)
	}
	return "", err
}

var errStranded = errors.New("HEAD has commits that are on no branch. Keep them with create_branch first")

// checkOut runs git switch, which stops rather than overwrite a changed, new or ignored file.
func (c *Clone) checkOut(ctx context.Context, how ...string) error {
	args := append([]string{"switch", "--quiet", "--progress", "--no-guess", "--no-overwrite-ignore", "--no-recurse-submodules"}, how...)
	_, err := c.do(ctx, command{args: args, progress: c.progress})
	// An includeIf can give each branch a configuration of its own.
	return cmp.Or(err, c.disarm(ctx))
}

// track makes status compare a branch with GitHub's.
func (c *Clone) track(ctx context.Context, branch string) error {
	_, err := c.run(ctx, "config", "--replace-all", "branch."+branch+".remote", "origin")
	if err == nil {
		_, err = c.run(ctx, "config", "--replace-all", "branch."+branch+".merge", heads+branch)
	}
	return err
}
