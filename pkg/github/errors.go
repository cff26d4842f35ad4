package github

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cli/go-gh/v2/pkg/api"

	"mcpd/pkg/git"
	"mcpd/pkg/redact"
)

const (
	// longestWait is the longest rate limit that a call sits out.
	longestWait = 10 * time.Second
	faultWait   = 300 * time.Millisecond
	maybePosted = ". It may have been posted all the same: look before you try again"
)

// refusal is an answer that is an error, in words that say what to do.
type refusal struct {
	error
	status      int
	rateLimited bool
	tooLarge    bool
	// retryIn is 0 if another try is of no use.
	retryIn time.Duration
}

// denied reports whether a token lacks the permission, as against any other failure.
func denied(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == http.StatusForbidden && !refused.rateLimited
}

func (r *Repo) refusalOf(q request, response *http.Response) *refusal {
	const longestBody = 64 << 10
	limited := *response
	limited.Body = io.NopCloser(io.LimitReader(response.Body, longestBody))
	details, _ := errors.AsType[*api.HTTPError](api.HandleHTTPError(&limited))
	says := strings.TrimSuffix(r.scrub(strings.TrimPrefix(details.Message, strconv.Itoa(response.StatusCode)+" ")), ".")
	f := &refusal{status: response.StatusCode}
	f.tooLarge = f.status == http.StatusNotAcceptable || slices.ContainsFunc(details.Errors, func(e api.HTTPErrorItem) bool { return e.Code == "too_large" })
	wait, limit := rateLimit(response, says)
	switch {
	case limit:
		f.rateLimited, f.error = true, fmt.Errorf("GitHub's rate limit is reached. Try again in %s", wait)
		if r.Token == "" {
			f.error = fmt.Errorf("%w, or set GITHUB_MCP_TOKEN for a higher limit", f.error)
		}
		if wait <= longestWait {
			f.retryIn = wait
		}
	case f.status == http.StatusUnauthorized && r.Token != "" && !q.anonymous:
		f.error = git.ErrBadToken
	case f.status == http.StatusForbidden && response.Header.Get("X-Github-Sso") != "":
		f.error = fmt.Errorf("GitHub denies access to %s (%s). Authorise GITHUB_MCP_TOKEN for the organisation's single sign-on, in the token's settings", q.what, says)
	case f.status == http.StatusUnauthorized, f.status == http.StatusForbidden:
		f.error = fmt.Errorf("GitHub denies access to %s (%s). GITHUB_MCP_TOKEN must be a token with %s", q.what, says, q.permission)
	case f.status == http.StatusNotFound:
		f.error = git.NotFound(q.what, r.Token != "")
	case f.status == http.StatusGone:
		f.error = fmt.Errorf("%s is gone: it was deleted, has expired or is turned off (%s)", q.what, says)
	case f.status < http.StatusInternalServerError:
		f.error = fmt.Errorf("GitHub refused the request on %s (%d): %s", q.what, f.status, says)
	case q.body != nil:
		f.error = fmt.Errorf("GitHub failed on %s (%s)%s", q.what, says, maybePosted)
	default:
		f.retryIn, f.error = faultWait, fmt.Errorf("GitHub failed on %s (%d: %s). Try again later", q.what, f.status, says)
	}
	return f
}

// rateLimit reports whether an answer is a rate limit, and how long that lasts.
func rateLimit(response *http.Response, says string) (wait time.Duration, limited bool) {
	if response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
		return max(time.Duration(seconds)*time.Second, time.Second), true
	}
	// Every answer has the time of the reset, so it counts only when nothing remains.
	spent := response.Header.Get("X-Ratelimit-Remaining") == "0"
	if reset, err := strconv.ParseInt(response.Header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && spent {
		return max(time.Until(time.Unix(reset, 0)).Truncate(time.Second), 0) + time.Second, true
	}
	return time.Minute, spent || response.StatusCode == http.StatusTooManyRequests || strings.Contains(says, "rate limit")
}

// unreachable words a failure of the connection, without the address: that of a log holds a signature.
func (r *Repo) unreachable(ctx context.Context, q request, err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	advice := ". Check the network and GITHUB_HOST"
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		advice = ". If it has a private authority, set GITHUB_CA_FILE"
	} else if q.body != nil {
		advice = maybePosted
	} else if ctx.Err() != nil {
		advice = ""
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return fmt.Errorf("the request to %s on %s failed: %w%s", r.Host, q.what, err, advice)
}

// scrub makes a server's words fit for an error.
func (r *Repo) scrub(text string) string {
	if r.Token != "" {
		text = strings.ReplaceAll(text, r.Token, redact.Mark("token"))
	}
	return fmt.Sprintf("%.500s", oneLine(redact.String(text)))
}
