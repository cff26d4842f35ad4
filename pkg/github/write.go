package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"mcpd/pkg/git"
	"mcpd/pkg/redact"
)

// NewPull is a pull request to open. An empty Base is the default branch.
type NewPull struct {
	Title string `json:"title"`
	Head  string `json:"head"`
	Base  string `json:"base"`
	Body  string `json:"body,omitempty"`
}

// CreatePull opens a pull request. Its head must not be a protected branch.
func (r *Repo) CreatePull(ctx context.Context, p NewPull) (string, error) {
	owner, head, inFork := strings.Cut(p.Head, ":")
	if !inFork {
		owner, head = r.name.Owner, p.Head
	}
	if err := cmp.Or(git.CheckUnprotected(p.Head), git.CheckBranch(head), checkPublishable(p.Title+"\n"+p.Body)); err != nil {
		return "", err
	}
	if _, err := r.Owners.Parse(owner + "/" + r.name.Repo); err != nil {
		return "", err
	}
	if err := r.needToken(); err != nil {
		return "", err
	}
	about, _, err := get[repository](ctx, r, r.request("", "Metadata: read"))
	if err != nil {
		return "", err
	}
	p.Base = cmp.Or(p.Base, about.DefaultBranch)
	if err := cmp.Or(git.CheckUnprotected(head, about.DefaultBranch), git.CheckBranch(p.Base)); err != nil {
		return "", err
	}
	created, err := post(ctx, r, r.request("pulls", "Pull requests: write"), p)
	if refused, ok := errors.AsType[*refusal](err); ok && refused.status == http.StatusUnprocessableEntity {
		err = fmt.Errorf("%w. Check that %s is pushed, is ahead of %s, and has no open pull request", err, head, p.Base)
	}
	return fmt.Sprintf("Opened #%d (%s -> %s): %s\n", created.Number, p.Head, p.Base, oneLine(created.URL)), err
}

// Comment adds to the conversation of an issue or a pull request.
func (r *Repo) Comment(ctx context.Context, number int, body string) (string, error) {
	if err := cmp.Or(r.needToken(), checkPublishable(body)); err != nil {
		return "", err
	}
	created, err := post(ctx, r, r.about(number, "issues/%d/comments", "Issues: write, or Pull requests: write"), struct {
		Body string `json:"body"`
	}{body})
	return fmt.Sprintf("Commented on #%d: %s\n", number, oneLine(created.URL)), err
}

// checkPublishable refuses a credential, since what is posted cannot be taken back.
func checkPublishable(text string) error {
	if _, hits := redact.Text(text); len(hits) > 0 {
		return fmt.Errorf("nothing was posted: the text holds a credential (%s). Take it out, or write *** in its place", hits[0].Kind)
	}
	return nil
}

func (r *Repo) needToken() error {
	if r.Token == "" {
		return errors.New("writing to GitHub needs a token. The user must set GITHUB_MCP_TOKEN")
	}
	return nil
}

func post[T any](ctx context.Context, r *Repo, q request, content T) (created issue, err error) {
	if q.body, err = json.Marshal(content); err == nil {
		created, _, err = get[issue](ctx, r, q)
	}
	return created, err
}
