package access

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const (
	selfHosted = "self_hosted"
	oauthField = "oauth_configuration"
)

// App is an Access application. The fields are what we read of it; what we write is raw.
type App struct {
	ID           string        `json:"id"`
	Name         string        `json:"name"`
	Type         string        `json:"type"`
	Audience     string        `json:"aud"`
	Domain       string        `json:"domain"`
	OtherDomains []string      `json:"self_hosted_domains,omitempty"`
	Destinations []Destination `json:"destinations,omitempty"`
	Policies     []Policy      `json:"policies"`
	OAuth        *OAuth        `json:"oauth_configuration"`

	scope string
	raw   object
}

// Destination is an address that an application covers.
type Destination struct {
	URI string `json:"uri,omitempty"`
	// Overrides make paths public.
	Overrides []json.RawMessage `json:"overrides,omitempty"`
}

func parseApp(scope string, raw json.RawMessage) (*App, error) {
	app, err := decode[App](raw)
	if err != nil {
		return nil, err
	}
	app.scope = scope
	if app.raw, err = decode[object](raw); err == nil && app.OAuth != nil && app.OAuth.Enabled == nil {
		// Unlike the other switches, this one is on unless it says otherwise.
		app.OAuth.Enabled, app.raw = new(true), app.raw.with(encode(true), oauthField, "enabled")
	}
	return &app, err
}

func (a *App) path() string { return a.scope + "/access/apps/" + url.PathEscape(a.ID) }

func (a *App) String() string {
	return fmt.Sprintf("%q (%s) on %s", a.Name, a.ID, strings.Join(a.Addresses(), ", "))
}

// Addresses lists each HOST[/PATH] that the application covers.
func (a *App) Addresses() (addresses []string) {
	all := append([]string{a.Domain}, a.OtherDomains...)
	for _, destination := range a.Destinations {
		all = append(all, destination.URI)
	}
	for _, address := range all {
		if address = canonical(address); address != "" && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// OAuthIsOn reports whether Access answers as an OAuth server for the application.
func (a *App) OAuthIsOn() bool { return a.OAuth != nil && IsOn(a.OAuth.Enabled) }

// checkWritable refuses an application that a PUT could damage.
func (a *App) checkWritable() error {
	scim, _ := decode[object](a.raw["scim_config"]) // Most have none.
	switch secrets := string(scim["authentication"]); {
	case a.Type != selfHosted:
		return fmt.Errorf("%s is of the type %s, and only %s is safe to rewrite. Change it in the dashboard", a, a.Type, selfHosted)
	case secrets != "" && secrets != "null" && secrets != "[]" && secrets != "{}":
		return fmt.Errorf("%s has SCIM secrets, which the API does not give back whole, so a rewrite would spoil them. Change it in the dashboard", a)
	case slices.ContainsFunc(a.Policies, func(p Policy) bool { return p.ID == "" }):
		return fmt.Errorf("%s has a policy with no ID, which a rewrite would turn into a copy. Change it in the dashboard", a)
	}
	return nil
}

// Warnings name what lets callers past the login, or keeps them all out.
func (a *App) Warnings() (warnings []string) {
	for _, destination := range a.Destinations {
		if len(destination.Overrides) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s has overrides that make paths public: %s. See that /mcp is not among them",
				destination.URI, encode(destination.Overrides)))
		}
	}
	for _, policy := range a.Policies {
		if policy.Decision == "bypass" {
			warnings = append(warnings, fmt.Sprintf("the policy %q is a Bypass: whoever it covers gets no login, and mcpd refuses them. Remove it", policy.Name))
		}
		if policy.admitsEveryone() {
			warnings = append(warnings, fmt.Sprintf("the policy %q allows Everyone. Narrow it, or set CF_ACCESS_ALLOWED_EMAILS", policy.Name))
		}
	}
	if !slices.ContainsFunc(a.Policies, func(p Policy) bool { return p.Decision == allow }) {
		warnings = append(warnings, "the application has no Allow policy, so nobody can sign in. Add one with: accessctl setup")
	}
	return warnings
}
