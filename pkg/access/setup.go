package access

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/mail"
	"slices"
	"strings"
)

// Setup is a protected server, as the user describes it.
type Setup struct {
	Domain string
	Emails []string
	// IdentityProvider, if set, is the only one, and the login goes straight to it.
	IdentityProvider string
	Wish
}

// Check refuses a setup before any request is made.
func (s Setup) Check() error {
	if s.Domain == "" || strings.Contains(Host(s.Domain), "*") {
		return errors.New("--domain wants the one host that mcpd answers to, such as mcp.example.com")
	}
	if len(s.Emails) == 0 {
		return errors.New("--email wants the address of someone who may sign in")
	}
	for _, email := range s.Emails {
		if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || strings.Contains(email, "*") {
			return fmt.Errorf("--email %s: want an address alone, such as me@example.com", email)
		}
	}
	return errors.Join(Target{Domain: s.Domain}.Check(), s.Wish.Check())
}

// SetUp makes what is missing of the policy and the application, and enables OAuth.
// Each step looks before it acts, so it can be run again at any point.
func (c *Client) SetUp(ctx context.Context, s Setup) (Outcome, error) {
	domain := canonical(s.Domain)
	app, err := c.Find(ctx, Target{Domain: domain})
	_, isNew := errors.AsType[*NotFoundError](err)
	switch {
	case isNew:
		app = c.blankApp(domain)
	case err != nil:
		return Outcome{}, err
	}
	var policyID string
	if missing := unnamed(s.Emails, app.Policies...); len(missing) > 0 {
		if err := app.checkWritable(); err != nil {
			return Outcome{}, err
		}
		if policyID, err = c.ensurePolicy(ctx, domain, missing); err != nil {
			return Outcome{}, err
		}
	}
	edit := func(app *App) Draft { return s.edit(app, policyID) }
	switch {
	case isNew:
		app, err = c.create(ctx, edit(app))
	case policyID != "":
		// The application shows its policies whole, and one of them may have just changed.
		app, err = c.read(ctx, app)
	}
	if err != nil {
		return Outcome{}, err
	}
	return c.Apply(ctx, app, edit)
}

// Callers returns the addresses that mcpd should admit: these, and those of earlier runs.
// others are named by the application's other Allow policies.
func (s Setup) Callers(app *App) (admitted, others []string) {
	for _, policy := range app.Policies {
		if policy.Decision == allow && policy.Name == ownName(s.Domain) {
			admitted = append(admitted, policy.Emails()...)
		} else if policy.Decision == allow {
			others = append(others, policy.Emails()...)
		}
	}
	admitted = distinct(append(admitted, s.Emails...), nil)
	return admitted, distinct(others, admitted)
}

func (c *Client) blankApp(domain string) *App {
	type destination struct {
		Type string `json:"type"`
		URI  string `json:"uri"`
	}
	return &App{Type: selfHosted, scope: c.account(), raw: object{
		"type": encode(selfHosted), "name": encode(ownName(domain)), "domain": encode(domain),
		"destinations": encode([]destination{{"public", domain}}),
	}}
}

func (s Setup) edit(app *App, policyID string) Draft {
	draft := s.Enable(app)
	if s.IdentityProvider != "" {
		draft.fields = draft.fields.with(encode([]string{s.IdentityProvider}), "allowed_idps").with(encode(true), "auto_redirect_to_identity")
	}
	if policyID != "" && !slices.ContainsFunc(app.Policies, func(p Policy) bool { return p.ID == policyID }) {
		// It goes last, so that a Block policy still has the first word.
		last := len(app.Policies)
		for _, policy := range app.Policies {
			if policy.Precedence != nil {
				last = max(last, *policy.Precedence)
			}
		}
		attached, _ := decode[[]json.RawMessage](app.raw["policies"]) // A new application has none.
		draft.fields = draft.fields.with(encode(append(attached, encode(policyLink{policyID, new(last + 1)}))), "policies")
	}
	return draft
}

func (c *Client) create(ctx context.Context, draft Draft) (*App, error) {
	answer, err := c.call(ctx, http.MethodPost, c.account()+"/access/apps", requestBody(draft.fields))
	if err != nil {
		return nil, err
	}
	app, err := parseApp(c.account(), answer.Result)
	if err != nil {
		return nil, err
	}
	c.Tell("created the application " + app.String())
	return c.read(ctx, app)
}
