package access

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const allow = "allow"

// Policy is an Access policy.
type Policy struct {
	policyLink
	Name     string            `json:"name"`
	Decision string            `json:"decision"`
	Include  []json.RawMessage `json:"include"`
	Exclude  []json.RawMessage `json:"exclude,omitempty"`
	Require  []json.RawMessage `json:"require,omitempty"`
}

// policyLink attaches a policy to an application.
type policyLink struct {
	ID         string `json:"id"`
	Precedence *int   `json:"precedence,omitempty"`
}

type emailRule struct {
	Email struct {
		Email string `json:"email"`
	} `json:"email"`
}

// Emails lists the addresses that the policy names one by one.
func (p Policy) Emails() (emails []string) {
	for _, raw := range p.Include {
		if rule, err := decode[emailRule](raw); err == nil && rule.Email.Email != "" {
			emails = append(emails, strings.ToLower(rule.Email.Email))
		}
	}
	return emails
}

// Rules says whom the policy covers.
func (p Policy) Rules() string {
	list := func(rules []json.RawMessage) string { return strings.Join(describeRules(rules), ", ") }
	text := list(p.Include)
	if len(p.Require) > 0 {
		text += "; only with " + list(p.Require)
	}
	if len(p.Exclude) > 0 {
		text += "; except " + list(p.Exclude)
	}
	return text
}

// describeRules gives an address as it is, and any other rule as its kind and its values.
func describeRules(rules []json.RawMessage) (words []string) {
	for _, raw := range rules {
		kinds, _ := decode[map[string]object](raw) // A rule of another shape shows its kind alone.
		for kind, values := range kinds {
			parts := []string{kind}
			for _, name := range slices.Sorted(maps.Keys(values)) {
				parts = append(parts, strings.Trim(string(values[name]), `"`))
			}
			words = append(words, strings.TrimPrefix(strings.Join(parts, " "), "email "))
		}
	}
	return words
}

func (p Policy) admitsEveryone() bool {
	return p.Decision == allow && len(p.Require) == 0 && slices.Contains(describeRules(p.Include), "everyone")
}

// ownName is the name of the policy and the application that setup makes.
func ownName(domain string) string { return "mcpd: " + canonical(domain) }

// unnamed returns the addresses that no Allow policy names.
func unnamed(emails []string, policies ...Policy) []string {
	var named []string
	for _, policy := range policies {
		if policy.Decision == allow {
			named = append(named, policy.Emails()...)
		}
	}
	return distinct(emails, named)
}

// distinct returns each address once, in lower case, unless it is among the known ones.
func distinct(emails, known []string) (fresh []string) {
	for _, email := range emails {
		if email = strings.ToLower(email); !slices.Contains(known, email) && !slices.Contains(fresh, email) {
			fresh = append(fresh, email)
		}
	}
	return fresh
}

// ensurePolicy returns the ID of the Allow policy for a domain, with those addresses in it.
// Its name is how a later run finds it, also if it never got attached.
func (c *Client) ensurePolicy(ctx context.Context, domain string, emails []string) (id string, err error) {
	name, path := ownName(domain), c.account()+"/access/policies"
	policy, fields, err := c.findPolicy(ctx, path, name)
	if err != nil {
		return "", err
	}
	missing := unnamed(emails, policy)
	if len(missing) == 0 {
		return policy.ID, nil
	}
	for _, email := range missing {
		var rule emailRule
		rule.Email.Email = email
		policy.Include = append(policy.Include, encode(rule))
	}
	method, done := http.MethodPost, "created"
	if policy.ID != "" {
		method, path, done = http.MethodPut, path+"/"+url.PathEscape(policy.ID), "extended"
	}
	body := fields.with(encode(name), "name").with(encode(allow), "decision").with(encode(policy.Include), "include")
	answer, err := c.call(ctx, method, path, body.without(append([]string{"id", "uid", "reusable"}, bookkeeping...)...))
	if err != nil {
		return "", err
	}
	c.Tell(fmt.Sprintf("%s the policy %q for %s", done, name, strings.Join(missing, ", ")))
	policy, err = decode[Policy](answer.Result)
	return policy.ID, err
}

// findPolicy returns the zero Policy if there is none of that name.
func (c *Client) findPolicy(ctx context.Context, path, name string) (Policy, object, error) {
	items, err := c.list(ctx, path)
	for _, item := range items {
		policy, err := decode[Policy](item)
		if err != nil || policy.Name != name {
			continue
		}
		if policy.Decision != allow {
			return Policy{}, nil, fmt.Errorf("the policy %q is there, but its action is %s. Make it Allow or rename it, then run this again", name, policy.Decision)
		}
		fields, err := decode[object](item)
		return policy, fields, err
	}
	return Policy{}, nil, err
}
