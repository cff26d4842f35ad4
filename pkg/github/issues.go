package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

const readIssues = "Issues: read"

// issue is also the part of a pull request that the two share.
type issue struct {
	Number    int       `json:"number"`
	Title     string    `json:"title"`
	Body      string    `json:"body"`
	State     string    `json:"state"`
	Reason    string    `json:"state_reason"`
	User      user      `json:"user"`
	Assignees []user    `json:"assignees"`
	Labels    []label   `json:"labels"`
	Comments  int       `json:"comments"`
	Created   time.Time `json:"created_at"`
	URL       string    `json:"html_url"`
	// PullRequest is set on a pull request in a list of issues.
	PullRequest *struct{} `json:"pull_request"`
}

func (i issue) String() string {
	line := fmt.Sprintf("#%d %s %s %s: %s", i.Number, oneLine(i.State), day(i.Created), i.User, oneLine(i.Title))
	if len(i.Labels) > 0 {
		line += " (" + strings.TrimSpace(listed("labels", i.Labels)) + ")"
	}
	return line
}

// heading is the start of an issue or a pull request that is shown whole.
func (i issue) heading(state string) string {
	return fmt.Sprintf("#%d %s\n%s, by %s on %s\n%s\n", i.Number, oneLine(i.Title), oneLine(state), i.User, day(i.Created), oneLine(i.URL)) +
		listed("Labels", i.Labels) + listed("Assignees", i.Assignees)
}

// Issues lists the newest issues. state is open, closed or all.
func (r *Repo) Issues(ctx context.Context, state string, limit int) (string, error) {
	issues, more, err := pages(ctx, r, r.request("issues?state="+state, readIssues), limit, func(page []issue) []issue {
		return slices.DeleteFunc(page, func(i issue) bool { return i.PullRequest != nil })
	})
	r.noteMore(more, len(issues), limit)
	return lines(issues, "No issue matches."), err
}

func (r *Repo) noteMore(more bool, shown, limit int) {
	if more && shown < limit {
		r.miss(fmt.Sprintf("older ones: the list broke off, as it does after %d issues and pull requests. Search on GitHub", mostItems))
	} else if more {
		r.note(fmt.Sprintf("these are the newest %d, and there may be more. Raise limit", shown))
	}
}

// Issue gives an issue and its comments, as Comments does. A pull request has its reviews too.
func (r *Repo) Issue(ctx context.Context, number, last int) (string, error) {
	q := r.about(number, "issues/%d", readIssues)
	found, answer, err := get[issue](ctx, r, q)
	if err != nil {
		return "", err
	}
	state := found.State
	if found.Reason != "" {
		state += " (" + found.Reason + ")"
	}
	opening := found.heading(state) + cmp.Or(quoted(found.Body), "No description.\n") + "\n"
	if found.PullRequest != nil {
		r.note(fmt.Sprintf("#%d is a pull request", number))
		thread, err := r.Comments(ctx, number, last)
		return opening + thread, err
	}
	// An issue that was transferred has its comments at its new address.
	q.address = answer.address + "/comments"
	comments, err := whole(ctx, r, q, "comments", array[comment])
	return opening + r.lastComments(comments, last), err
}
