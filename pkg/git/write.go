package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"mcpd/pkg/source"
)

// Fetch gets one branch from GitHub, or all of them. It moves no local branch.
func (c *Clone) Fetch(ctx context.Context, branch string) (string, error) {
	if branch == "" {
		return "Fetched every branch of origin.", c.fetch(ctx, branchTarget("*").refspec(), "--no-prune")
	}
	if err := CheckBranch(branch); err != nil {
		return "", err
	}
	return "Fetched origin/" + branch + ".", c.fetch(ctx, branchTarget(branch).refspec())
}

// Switch goes to a local branch, or else to GitHub's of that name. Uncommitted changes come along.
func (c *Clone) Switch(ctx context.Context, branch string) (string, error) {
	if err := CheckBranch(branch); err != nil {
		return "", err
	}
	at, err := c.position(ctx)
	if err != nil {
		return "", err
	}
	hashes, err := c.commits(ctx, heads+branch, tracked+branch)
	done := "Switched to " + branch + "."
	switch {
	case err != nil:
		return "", err
	case at.stranded:
		return "", errStranded
	case hashes[0] != "":
		return done, c.checkOut(ctx, branch)
	case hashes[1] == "":
		if _, err := c.Fetch(ctx, branch); err != nil {
			return "", fmt.Errorf("there is no branch %q here (create_branch makes one), and fetching it failed: %w", branch, err)
		}
	}
	if err := c.checkOut(ctx, "--no-track", "--create", branch, tracked+branch); err != nil {
		return "", err
	}
	return done, c.track(ctx, branch)
}

// CreateBranch starts a branch at HEAD, and goes to it.
func (c *Clone) CreateBranch(ctx context.Context, branch string) (string, error) {
	if err := CheckBranch(branch); err != nil {
		return "", err
	}
	return "Created " + branch + ", and switched to it.", c.checkOut(ctx, "--no-track", "--create", branch)
}

// Commit commits what is staged.
func (c *Clone) Commit(ctx context.Context, message string) (string, error) {
	name, email := c.git.UserName, c.git.UserEmail
	if name == "" || email == "" {
		return "", errors.New("a commit needs an author. The user must set GIT_USER_NAME and GIT_USER_EMAIL")
	}
	comparison, err := c.comparison(ctx, Changes{Staged: true})
	if err != nil {
		return "", err
	}
	staged, err := c.stats(ctx, comparison)
	if err != nil {
		return "", err
	}
	if len(staged) == 0 {
		return "", errors.New("nothing is staged. Stage the changes with add first")
	}
	// With --allow-empty git never falls back on a status, which would run in submodules.
	if _, err := c.do(ctx, command{
		args:  []string{"commit", "--quiet", "--allow-empty", "--no-verify", "--no-gpg-sign", "--no-status", "--cleanup=whitespace", "--file=-"},
		env:   []string{"GIT_AUTHOR_NAME=" + name, "GIT_AUTHOR_EMAIL=" + email, "GIT_COMMITTER_NAME=" + name, "GIT_COMMITTER_EMAIL=" + email},
		stdin: message,
	}); err != nil {
		return "", err
	}
	at, err := c.position(ctx)
	return fmt.Sprintf("Committed %.7s on %s: %s", at.commit, cmp.Or(at.branch, "no branch"), staged), err
}

// Push sends a branch, or the current one, to the branch of the same name. It never forces.
func (c *Clone) Push(ctx context.Context, branch string) (string, error) {
	if branch == "" {
		at, err := c.position(ctx)
		if branch = at.branch; err != nil || branch == "" {
			return "", cmp.Or(err, errors.New("HEAD is on no branch. Make one with create_branch"))
		}
	}
	if err := cmp.Or(CheckUnprotected(branch), CheckBranch(branch)); err != nil {
		return "", err
	}
	if err := c.checkRemoteAllows(ctx, branch); err != nil {
		return "", err
	}
	hashes, err := c.commits(ctx, heads+branch)
	if err != nil || hashes[0] == "" {
		return "", cmp.Or(err, fmt.Errorf("there is no branch %q with a commit here. List the branches to see what there is", branch))
	}
	options := []string{"--porcelain", "--progress", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no"}
	out, err := c.talk(ctx, "push", options, hashes[0]+":"+heads+branch)
	if _, verdict, refused := strings.Cut(string(out), "\n!\t"); refused {
		return "", c.pushRefused(branch, verdict, err)
	} else if err != nil {
		return "", err
	}
	if _, err := c.run(ctx, "update-ref", "--no-deref", tracked+branch, hashes[0]); err != nil {
		return "", err
	}
	return fmt.Sprintf("Pushed %s at %.7s to %s.", branch, hashes[0], c.name), c.track(ctx, branch)
}

// checkRemoteAllows asks GitHub for its default branch each time, since what a clone remembers can be old or forged.
func (c *Clone) checkRemoteAllows(ctx context.Context, branch string) error {
	remote, err := c.lookUp(ctx, heads+branch)
	if err != nil {
		return err
	}
	defaultBranch := remote.branchOf["HEAD"]
	if defaultBranch == "" {
		return fmt.Errorf("the push is refused: %s has no default branch yet, so %s would become it. The user must make the first push", c.name, branch)
	}
	return cmp.Or(CheckUnprotected(branch, defaultBranch), CheckUnprotected(remote.branchOf[heads+branch], defaultBranch))
}

func (c *Clone) pushRefused(branch, verdict string, err error) error {
	verdict, _, _ = strings.Cut(verdict, "\n")
	_, verdict, _ = strings.Cut(verdict, "\t")
	if strings.HasPrefix(verdict, "[rejected]") {
		return fmt.Errorf("the push was rejected: GitHub's %s has commits that this one lacks, and a push is never forced. Push a new branch, or merge them with git", branch)
	}
	return fmt.Errorf("GitHub refused the push: %s\n%w", source.Printable(c.git.scrub(verdict)), err)
}
