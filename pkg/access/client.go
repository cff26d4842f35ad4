// Package access manages a Cloudflare Access application's Managed OAuth, and finds why a connector cannot use it.
package access

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	requestTimeout = 30 * time.Second
	maxAnswerBytes = 32 << 20
	perPage        = 100
	maxPages       = 1000
	maxTries       = 5
	// longestWait is a little over the five minutes that Cloudflare counts requests in.
	longestWait = 6 * time.Minute
)

// Client is a connection to Cloudflare's API. It has no SDK, since none keeps unknown fields through a round trip.
type Client struct {
	BaseURL           *url.URL
	Token             string
	AccountID, ZoneID string
	// Tell gets a line for each thing that the user should know besides the result.
	Tell func(string)
}

// newHTTPClient follows no redirect: one could carry the token elsewhere, and to the doctor it is a symptom.
func newHTTPClient() *http.Client {
	return &http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// scopes are the owners that an application can have, in the order to look.
func (c *Client) scopes() (scopes []string) {
	if c.AccountID != "" {
		scopes = append(scopes, c.account())
	}
	if c.ZoneID != "" {
		scopes = append(scopes, "zones/"+url.PathEscape(c.ZoneID))
	}
	return scopes
}

func (c *Client) account() string { return "accounts/" + url.PathEscape(c.AccountID) }

type envelope struct {
	Success bool            `json:"success"`
	Errors  []problem       `json:"errors"`
	Result  json.RawMessage `json:"result"`
	Info    struct {
		PerPage int `json:"per_page"`
		Total   int `json:"total_count"`
	} `json:"result_info"`
}

// send makes one request. body is nil if it has none.
func (c *Client) send(ctx context.Context, method, path string, body object) (answer envelope, err error) {
	var content io.Reader
	if body != nil {
		content = bytes.NewReader(encode(body))
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.BaseURL.String(), "/")+"/"+path, content)
	if err != nil {
		return answer, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := newHTTPClient().Do(request)
	if err != nil {
		return answer, cmp.Or(context.Cause(ctx), fmt.Errorf("cannot reach Cloudflare's API (%w). Check the network and CLOUDFLARE_BASE_URL, then run this again", err))
	}
	defer response.Body.Close()
	err = json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)).Decode(&answer)
	if err == nil && answer.Success && response.StatusCode < http.StatusMultipleChoices {
		return answer, nil
	}
	refusal := &APIError{Method: method, Path: path, Status: response.StatusCode}
	for _, p := range answer.Errors {
		p.Message = strings.ReplaceAll(p.Message, c.Token, "[the token]")
		refusal.problems = append(refusal.problems, p)
	}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
		refusal.retryAfter = new(time.Duration(seconds) * time.Second)
	}
	return answer, refusal
}

// patiently runs a step again after a refusal that time may mend.
func (c *Client) patiently(ctx context.Context, step func() error) error {
	for try := 1; ; try++ {
		err := step()
		refusal, ok := errors.AsType[*APIError](err)
		if !ok || !refusal.mayPass() || try == maxTries {
			return err
		}
		wait := time.Second << try / 4
		if refusal.retryAfter != nil {
			wait = *refusal.retryAfter
		}
		if wait > longestWait {
			return err
		}
		c.Tell(fmt.Sprintf("Cloudflare answered %d; trying again in %s", refusal.Status, wait))
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (c *Client) call(ctx context.Context, method, path string, body object) (answer envelope, err error) {
	err = c.patiently(ctx, func() error {
		answer, err = c.send(ctx, method, path, body)
		return err
	})
	return answer, err
}

// list reads every page. It asks for no filter, since Cloudflare's are loose.
func (c *Client) list(ctx context.Context, path string) (all []json.RawMessage, err error) {
	for page := 1; page <= maxPages; page++ {
		answer, err := c.call(ctx, http.MethodGet, fmt.Sprintf("%s?page=%d&per_page=%d", path, page, perPage), nil)
		if err != nil {
			return nil, err
		}
		items, err := decode[[]json.RawMessage](answer.Result)
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		more := len(all) < answer.Info.Total
		if answer.Info.Total == 0 {
			more = len(items) >= cmp.Or(answer.Info.PerPage, perPage)
		}
		if !more || len(items) == 0 {
			return all, nil
		}
	}
	return nil, fmt.Errorf("the list at %s has over %d pages. Name the application with --app", path, maxPages)
}

// TeamDomain returns the host name that issues the JWTs.
func (c *Client) TeamDomain(ctx context.Context, app *App) (string, error) {
	answer, err := c.call(ctx, http.MethodGet, app.scope+"/access/organizations", nil)
	if err != nil {
		return "", err
	}
	organization, err := decode[struct {
		AuthDomain string `json:"auth_domain"`
	}](answer.Result)
	if err == nil && organization.AuthDomain == "" {
		err = errors.New("the account has no team domain. Choose one in the Zero Trust dashboard")
	}
	return organization.AuthDomain, err
}
