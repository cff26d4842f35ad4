package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"mcpd/pkg/source"
)

const noCommits = "There are no commits yet.\n"

// Log gives a line for each of the newest commits of a ref or a range.
func (r *Repo) Log(ctx context.Context, ref string, limit int) (string, error) {
	v, err := r.resolveOrHead(ctx, ref)
	if err != nil || v.to == "" {
		return noCommits, err
	}
	commits, err := r.describe(ctx, "%h %as %an: %s", r.scoped("--max-count="+strconv.Itoa(limit+1), v.String())...)
	switch {
	case err != nil:
		return "", err
	case len(commits) == 0:
		return "No commit matches.\n", nil
	case len(commits) <= limit && r.isShallow():
		r.account.Note("there may be older commits. " + deepen)
	}
	return r.firstLines(commits, limit, "commits"), nil
}

// Show gives one commit's message and statistics, and nothing of what its files hold.
func (r *Repo) Show(ctx context.Context, ref string) (string, error) {
	var meanwhile errgroup.Group
	defer meanwhile.Wait() //nolint:errcheck // An early return has an error of its own.
	meanwhile.Go(r.disarmed)
	v, err := r.resolveOrHead(ctx, ref)
	if err != nil || v.to == "" {
		return noCommits, err
	}
	if v.dots != "" {
		return "", errors.New("show takes one commit. For a range, use log or diff")
	}
	var commits []string
	meanwhile.Go(func() (err error) {
		commits, err = r.describe(ctx, "commit %H%nAuthor: %an <%ae>%nDate: %aI%n%n%w(0,4,4)%B%w(0,0,0)", "--max-count=1", v.to, "--")
		return err
	})
	base, err := r.base(ctx, v)
	if err != nil {
		return "", err
	}
	stats, err := r.stats(ctx, []string{"diff-tree", "-r", base, v.to})
	if err := cmp.Or(err, meanwhile.Wait()); err != nil {
		return "", err
	}
	if len(stats) == 0 && r.scope != "" {
		return fmt.Sprintf("%.7s changes nothing in this folder.\n", v.to), nil
	}
	return strings.TrimSpace(strings.Join(commits, "")) + "\n\n" + stats.String(), nil
}

// describe formats commits with rev-list, which unlike log has no settings that check signatures or follow a file elsewhere.
func (r *Repo) describe(ctx context.Context, format string, args ...string) (commits []string, err error) {
	out, err := r.lookBack(ctx, "", append([]string{"rev-list", "--format=" + format + "%x00"}, args...)...)
	for record := range strings.SplitSeq(string(out), "\x00\n") {
		// Each starts with a line of rev-list's own.
		if _, commit, ok := strings.Cut(record, "\n"); ok {
			commits = append(commits, commit)
		}
	}
	return commits, err
}

// Branches lists the local branches and then the remote ones, the newest first.
func (r *Repo) Branches(ctx context.Context, limit int) (string, error) {
	const format = "--format=%(if)%(symref)%(then)%(else)%(HEAD) %(refname:lstrip=2) %(objectname:short) %(committerdate:short) " +
		"%(upstream:short) %(upstream:track)%(end)%00%(refname)"
	out, err := r.lookBack(ctx, "", "for-each-ref", "--sort=-committerdate", format, heads, "refs/remotes/")
	var local, remote []string
	for line := range strings.Lines(string(out)) {
		switch text, ref, _ := strings.Cut(line, "\x00"); {
		case text == "":
		case strings.HasPrefix(ref, heads):
			local = append(local, strings.TrimRight(text, " "))
		default:
			remote = append(remote, strings.TrimRight(text, " "))
		}
	}
	return cmp.Or(r.firstLines(append(local, remote...), limit, "branches"), "There are no branches yet.\n"), err
}

// firstLines writes up to limit lines, and notes it if there are more.
func (r *Repo) firstLines(lines []string, limit int, noun string) string {
	if len(lines) > limit {
		lines = lines[:limit]
		r.account.Note(fmt.Sprintf("there are more %s than these %d. Raise limit", noun, limit))
	}
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(source.Printable(line) + "\n")
	}
	return out.String()
}
