package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"mcpd/pkg/source"
)

const noCommits = "There are no commits yet.\n"

// Log gives a line for each of the newest commits of a ref or a range.
func (r *Repo) Log(ctx context.Context, ref string, limit int) (string, error) {
	v, err := r.resolveOrHead(ctx, ref)
	if err != nil || v.to == "" {
		return noCommits, err
	}
	commits, err := r.describe(ctx, "%h %as %an: %s", "--max-count="+strconv.Itoa(limit+1), v.String())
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
	v, err := r.resolveOrHead(ctx, ref)
	if err != nil || v.to == "" {
		return noCommits, err
	}
	if v.dots != "" {
		return "", errors.New("show takes one commit. For a range, use log or diff")
	}
	base, err := r.base(ctx, v)
	if err != nil {
		return "", err
	}
	stats, err := r.stats(ctx, []string{"diff-tree", "-r", base, v.to})
	if err != nil {
		return "", err
	}
	if len(stats) == 0 && r.scope != "" {
		return fmt.Sprintf("%.7s changes nothing in this folder.\n", v.to), nil
	}
	whole := *r
	whole.scope = ""
	commits, err := whole.describe(ctx, "commit %H%nAuthor: %an <%ae>%nDate: %aI%n%n%w(0,4,4)%B%w(0,0,0)", "--max-count=1", v.to)
	return strings.TrimSpace(strings.Join(commits, "")) + "\n\n" + stats.String(), err
}

// resolveOrHead takes no ref for HEAD, which has no hash before the first commit.
func (r *Repo) resolveOrHead(ctx context.Context, ref string) (v revision, err error) {
	if ref != "" {
		return r.resolve(ctx, ref)
	}
	v.to, err = r.head(ctx)
	return v, err
}

// describe formats commits with rev-list, which unlike log has no settings that check signatures or follow a file elsewhere.
func (r *Repo) describe(ctx context.Context, format string, args ...string) (commits []string, err error) {
	out, err := r.run(ctx, r.scoped(append([]string{"rev-list", "--format=" + format + "%x00"}, args...)...)...)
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
	out, err := r.run(ctx, "for-each-ref", "--sort=-committerdate", format, heads, "refs/remotes/")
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

// Remotes lists where the repository fetches from and pushes to.
func (r *Repo) Remotes() string {
	var out strings.Builder
	for _, s := range r.own {
		rest, isRemote := strings.CutPrefix(s.key, "remote.")
		for _, kind := range []setting{{".url", ""}, {".pushurl", " (push)"}} {
			if name, ok := strings.CutSuffix(rest, kind.key); ok && isRemote {
				out.WriteString(source.Printable(withoutCredentials(name)+" "+withoutCredentials(s.value)+kind.value) + "\n")
			}
		}
	}
	return cmp.Or(out.String(), "There are no remotes.\n")
}

// withoutCredentials drops a URL's user too, and its query, since either can be a token.
// It goes by text, as a password with a / or a # in it does not parse.
func withoutCredentials(url string) string {
	scheme, rest, ok := strings.Cut(url, "://")
	if scheme += "://"; !ok {
		scheme, rest = "", url
	}
	if helper, _, ok := strings.Cut(url, "::"); ok && (helper == "ext" || helper == "fd") {
		return helper + "::(a command, not shown)"
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && rest[:at] != "git" && !strings.HasPrefix(url, "/") {
		if strings.Contains(rest[:at], "?") && !strings.Contains(rest[at:], "/") {
			at = -1
		}
		rest = rest[at+1:]
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + rest
}
