package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"mcpd/pkg/files"
)

const (
	jsonType = "application/vnd.github+json"
	// atOnce is how many requests one call has open. GitHub limits those who make many.
	atOnce       = 4
	mostAttempts = 3
	mostHops     = 3
	pageSize     = 100
)

// request is a GET, or a POST if it has a body.
type request struct {
	address, accept string
	body            []byte
	// what names the thing in an error, and permission is what a token needs for it.
	what, permission string
	// anonymous keeps the token out even if the address is the API's.
	anonymous bool
}

func (r *Repo) request(below, permission string) request {
	return request{address: r.address(below), what: r.name.String(), permission: permission}
}

// about is a request on a pull request or an issue. below has a %d for its number.
func (r *Repo) about(number int, below, permission string) request {
	q := r.request(fmt.Sprintf(below, number), permission)
	q.what = fmt.Sprintf("%s#%d", r.name, number)
	if strings.HasPrefix(below, "pulls/") {
		q.what = "the pull request " + q.what
	}
	return q
}

// once sends a request, and returns whatever answer comes.
func (r *Repo) once(ctx context.Context, q request) (*http.Response, error) {
	client, err := r.http()
	if err != nil {
		return nil, err
	}
	method := http.MethodGet
	if q.body != nil {
		method = http.MethodPost
	}
	message, err := http.NewRequestWithContext(ctx, method, q.address, bytes.NewReader(q.body))
	if err != nil {
		return nil, err
	}
	message.Header.Set("Accept", cmp.Or(q.accept, jsonType))
	if q.body != nil {
		message.Header.Set("Content-Type", "application/json")
	}
	if r.Token != "" && !q.anonymous && r.isAPI(message.URL) {
		message.Header.Set("Authorization", "Bearer "+r.Token)
	}
	response, err := client.Do(message)
	if err != nil {
		return nil, r.unreachable(ctx, q, err)
	}
	return response, nil
}

// send returns a success or a redirect. It waits out a short rate limit or a passing fault, but never repeats a POST.
func (r *Repo) send(ctx context.Context, q request) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		response, err := r.once(ctx, q)
		if err != nil || response.StatusCode < http.StatusBadRequest {
			return response, err
		}
		refusal := r.refusalOf(q, response)
		response.Body.Close()
		if refusal.retryIn == 0 || q.body != nil || attempt == mostAttempts {
			return nil, refusal
		}
		select {
		case <-time.After(refusal.retryIn):
		case <-ctx.Done():
			return nil, refusal
		}
	}
}

// reply is a whole answer.
type reply struct {
	body []byte
	// address is where it came from in the end, and next the address of the next page.
	address, next string
}

// nextPage finds the next page's address in a Link header.
func nextPage(links string) string {
	before, _, ok := strings.Cut(links, `rel="next"`)
	address, _, closed := strings.Cut(before[strings.LastIndexByte(before, '<')+1:], ">")
	if !ok || !closed {
		return ""
	}
	return address
}

// read sends a request, and follows it to a repository that has moved.
func (r *Repo) read(ctx context.Context, q request) (reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.Timeout, fmt.Errorf("no answer came within %s. Try again, or raise GIT_TIMEOUT", r.Timeout))
	defer cancel()
	for range mostHops {
		response, err := r.send(ctx, q)
		if err != nil {
			return reply{}, err
		}
		answer := reply{address: q.address}
		answer.body, err = io.ReadAll(io.LimitReader(response.Body, files.MaxFileBytes+1))
		response.Body.Close()
		switch {
		case err != nil, ctx.Err() != nil:
			return reply{}, r.unreachable(ctx, q, err)
		case len(answer.body) > files.MaxFileBytes:
			return reply{}, fmt.Errorf("GitHub's answer on %s is over the limit of %d MiB. Clone the repository, and read it there", q.what, files.MaxFileBytes>>20)
		case response.StatusCode < http.StatusMultipleChoices:
			answer.next = nextPage(response.Header.Get("Link"))
			return answer, nil
		}
		if q.address, err = r.movedTo(ctx, q, response); err != nil {
			return reply{}, err
		}
	}
	return reply{}, fmt.Errorf("GitHub redirects %s again and again. Check GITHUB_HOST", q.what)
}

// movedTo returns a redirect's address, if it is a repository of an allowed owner.
func (r *Repo) movedTo(ctx context.Context, q request, response *http.Response) (string, error) {
	to, err := response.Location()
	if err != nil || !r.isAPI(to) {
		return "", fmt.Errorf("GitHub redirects %s away from its API, and that is not followed. Check GITHUB_HOST", q.what)
	}
	name, rest := r.repositoryAt(ctx, to)
	owner, _, _ := strings.Cut(name, "/")
	switch {
	case name == "":
		return "", fmt.Errorf("%s has moved, and GitHub does not say where. Use its new name", q.what)
	case !r.Owners.Allow(owner):
		return "", fmt.Errorf("%s has moved to %.200q, whose owner is not in GIT_ALLOWED_OWNERS", q.what, name)
	case q.body != nil:
		return "", fmt.Errorf("%s has moved to %.200q, and nothing was posted. Use the new name", q.what, name)
	}
	if kind, number, _ := strings.Cut(rest, "/"); kind == "issues" && number != "" && !strings.Contains(number, "/") {
		name += "#" + number
	}
	r.moved.Do(func() { r.note(fmt.Sprintf("%s has moved to %s", q.what, oneLine(name))) })
	return to.String(), nil
}

// repositoryAt names the repository in an address, which may have only its number.
func (r *Repo) repositoryAt(ctx context.Context, address *url.URL) (name, rest string) {
	kind, rest, _ := strings.Cut(strings.TrimPrefix(path.Clean(address.Path), r.base.Path), "/")
	first, rest, _ := strings.Cut(rest, "/")
	if kind == "repos" {
		second, rest, _ := strings.Cut(rest, "/")
		return first + "/" + second, rest
	}
	response, err := r.send(ctx, request{address: r.base.String() + "repositories/" + url.PathEscape(first)})
	if err != nil {
		return "", ""
	}
	defer response.Body.Close()
	var found repository
	if kind != "repositories" || json.NewDecoder(io.LimitReader(response.Body, files.MaxFileBytes)).Decode(&found) != nil {
		return "", ""
	}
	return found.FullName, rest
}

// get decodes one answer.
func get[T any](ctx context.Context, r *Repo, q request) (value T, answer reply, err error) {
	if answer, err = r.read(ctx, q); err == nil && json.Unmarshal(answer.body, &value) != nil {
		err = fmt.Errorf("the answer on %s is not GitHub's JSON. Check GITHUB_HOST", q.what)
	}
	return value, answer, err
}
