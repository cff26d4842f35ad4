package access

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"mcpd/pkg/config"
)

// The lifetimes that an application gets if it has none.
const (
	DefaultTokenLifetime   = "15m"
	DefaultSessionDuration = "720h"
)

// OAuth is an application's oauth_configuration. A nil switch is one that it does not have.
type OAuth struct {
	Enabled      *bool `json:"enabled"`
	Registration struct {
		Enabled   *bool    `json:"enabled"`
		Localhost *bool    `json:"allow_any_on_localhost"`
		Loopback  *bool    `json:"allow_any_on_loopback"`
		URIs      []string `json:"allowed_uris"`
	} `json:"dynamic_client_registration"`
	Grant struct {
		TokenLifetime   string `json:"access_token_lifetime"`
		SessionDuration string `json:"session_duration"`
	} `json:"grant"`
}

// IsOn reads a switch that may be missing.
func IsOn(value *bool) bool { return value != nil && *value }

// Wish is what the user asks of Managed OAuth. What is unset keeps the application's value, or takes the default.
type Wish struct {
	Clients, AllowURIs, RemoveURIs []string
	Localhost, Loopback            *bool
	TokenLifetime, SessionDuration string
}

// Check refuses a wish before any request is made.
func (w *Wish) Check() error {
	for _, name := range w.Clients {
		if _, known := connectorNamed(name); !known {
			return fmt.Errorf("--client %s: want one of %s", name, strings.Join(ConnectorNames(), ", "))
		}
	}
	for _, uri := range w.AllowURIs {
		if slices.Contains(w.RemoveURIs, uri) {
			return fmt.Errorf("%s is in both --allow-uri and --remove-uri. Keep one", uri)
		}
		if !isRedirectURI(uri) {
			return fmt.Errorf("--allow-uri %s: want an https:// URL with no #fragment, and no * but a final /*", uri)
		}
	}
	return cmp.Or(checkDuration("--token-lifetime", w.TokenLifetime), checkDuration("--session-duration", w.SessionDuration))
}

func isRedirectURI(uri string) bool {
	parsed, err := url.Parse(uri)
	return err == nil && parsed.Host != "" && parsed.User == nil && !strings.ContainsAny(strings.TrimSuffix(uri, "/*"), "*# ") &&
		(parsed.Scheme == "https" || (parsed.Scheme == "http" && config.IsLoopback(parsed.Host)))
}

func checkDuration(flag, value string) error {
	if length, err := time.ParseDuration(value); value != "" && (err != nil || length <= 0) {
		return fmt.Errorf("%s %s: want a duration such as 15m or 720h. There is no d for days", flag, value)
	}
	return nil
}

// Enable is the edit that turns Managed OAuth on. It sets single keys, since the object gains new ones over time.
func (w *Wish) Enable(app *App) Draft {
	has, draft := cmp.Or(app.OAuth, &OAuth{}), Draft{fields: app.raw}
	set := func(value []byte, path ...string) {
		draft.fields = draft.fields.with(value, append([]string{oauthField}, path...)...)
	}
	const registration, grant = "dynamic_client_registration", "grant"
	localhost, loopback := *cmp.Or(w.Localhost, has.Registration.Localhost, new(true)), *cmp.Or(w.Loopback, has.Registration.Loopback, new(true))

	set(encode(true), "enabled")
	set(encode(true), registration, "enabled")
	set(encode(localhost), registration, "allow_any_on_localhost")
	set(encode(loopback), registration, "allow_any_on_loopback")
	set(encode(w.uris(has.Registration.URIs)), registration, "allowed_uris")
	set(encode(cmp.Or(w.TokenLifetime, has.Grant.TokenLifetime, DefaultTokenLifetime)), grant, "access_token_lifetime")
	set(encode(cmp.Or(w.SessionDuration, has.Grant.SessionDuration, DefaultSessionDuration)), grant, "session_duration")

	for _, name := range w.Clients {
		if client, _ := connectorNamed(name); (client.needsLocalhost && !localhost) || (client.needsLoopback && !loopback) {
			draft.notes = append(draft.notes, fmt.Sprintf("the desktop program of %s cannot sign in without %s", name, client.flag()))
		}
	}
	for _, uri := range w.RemoveURIs {
		if !slices.Contains(has.Registration.URIs, uri) {
			draft.notes = append(draft.notes, uri+" is not among the application's redirect URIs")
		}
	}
	return draft
}

// uris keeps those that are there, in their order.
func (w *Wish) uris(has []string) []string {
	clients := w.Clients
	if len(clients) == 0 && !slices.ContainsFunc(connectors, func(c connector) bool { return c.isAllowedBy(has) }) {
		clients = []string{defaultConnector}
	}
	var wanted []string
	for _, name := range clients {
		client, _ := connectorNamed(name)
		wanted = append(wanted, client.uris...)
	}
	uris := append([]string{}, has...)
	for _, uri := range append(wanted, w.AllowURIs...) {
		if !slices.Contains(uris, uri) {
			uris = append(uris, uri)
		}
	}
	return slices.DeleteFunc(uris, func(uri string) bool { return slices.Contains(w.RemoveURIs, uri) })
}

// Disable is the edit that turns Managed OAuth off. The rest of its settings stay, for the next Enable.
func Disable(app *App) Draft {
	if !app.OAuthIsOn() {
		return Draft{fields: app.raw}
	}
	return Draft{fields: app.raw.with(encode(false), oauthField, "enabled")}
}
