package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	addressForm = regexp.MustCompile(`^[a-z0-9*_-][a-z0-9*._-]*(:\d+)?(/[^\s?#]*)?$`)
	idForm      = regexp.MustCompile(`^[\w-]+$`)
)

// Target names an application by its ID, or else by its exact HOST[/PATH].
type Target struct{ ID, Domain string }

// Check refuses a target that cannot name an application.
func (t Target) Check() error {
	switch {
	case t == Target{}:
		return errors.New("name the application with --app ID or --domain HOST[/PATH]")
	case t.ID != "" && !idForm.MatchString(t.ID):
		return errors.New("--app wants an application's ID. For a host name, use --domain")
	case t.ID == "" && !addressForm.MatchString(canonical(t.Domain)):
		return errors.New("--domain wants HOST or HOST/PATH, such as mcp.example.com")
	}
	return nil
}

// canonical spells an address as Cloudflare does: no scheme, the host in lower case, and no final slash.
func canonical(address string) string {
	address = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(address), "https://"), "http://")
	host, rest, _ := strings.Cut(address, "/")
	return strings.TrimRight(strings.ToLower(host)+"/"+rest, "/")
}

// Host is the host of an address.
func Host(address string) string {
	host, _, _ := strings.Cut(canonical(address), "/")
	return host
}

// NotFoundError says that no application has an address.
type NotFoundError struct {
	Domain string
	// Near are the applications on the same host.
	Near []*App
}

func (e *NotFoundError) Error() string {
	text := fmt.Sprintf("no application has exactly the address %s. Make one with: accessctl setup --domain %[1]s --email ADDRESS", e.Domain)
	if len(e.Near) > 0 {
		text += "\nOr name one of these with --app:" + listed(e.Near)
	}
	return text
}

func listed(apps []*App) (text string) {
	for _, app := range apps {
		text += "\n  " + app.String()
	}
	return text
}

// Find reads an application, from the account and failing that from the zone.
func (c *Client) Find(ctx context.Context, target Target) (app *App, err error) {
	for _, scope := range c.scopes() {
		var failure error
		if app, failure = c.findIn(ctx, scope, target); failure == nil {
			return app, nil
		}
		_, missing := errors.AsType[*NotFoundError](failure)
		refusal, refused := errors.AsType[*APIError](failure)
		if !missing && (!refused || refusal.mayPass()) {
			return nil, failure
		}
		err = cmp.Or(err, failure)
	}
	return nil, err
}

func (c *Client) findIn(ctx context.Context, scope string, target Target) (*App, error) {
	if target.ID != "" {
		return c.read(ctx, &App{ID: target.ID, scope: scope})
	}
	items, err := c.list(ctx, scope+"/access/apps")
	if err != nil {
		return nil, err
	}
	domain := canonical(target.Domain)
	var exact, near []*App
	for _, item := range items {
		app, err := parseApp(scope, item)
		if err != nil {
			return nil, err
		}
		if slices.Contains(app.Addresses(), domain) {
			exact = append(exact, app)
		} else if slices.ContainsFunc(app.Addresses(), func(address string) bool { return matches(Host(address), Host(domain)) }) {
			near = append(near, app)
		}
	}
	for _, app := range near {
		if slices.ContainsFunc(app.Addresses(), func(address string) bool { return overshadows(address, domain) }) {
			c.Tell(fmt.Sprintf("%s is more specific than %s, so it decides who reaches /mcp. Use that one, or remove it", app, domain))
		}
	}
	switch len(exact) {
	case 0:
		return nil, &NotFoundError{Domain: domain, Near: near}
	case 1:
		// A list may leave fields out.
		return c.read(ctx, exact[0])
	}
	return nil, fmt.Errorf("%d applications have the address %s. Name one with --app, and remove the others:%s", len(exact), domain, listed(exact))
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // A malformed pattern matches nothing.
	return matched
}

// overshadows reports whether an address takes /mcp away from the application on a whole host.
func overshadows(address, domain string) bool {
	return Host(address) == domain && matches(strings.TrimSuffix(address, "/*"), domain+"/mcp")
}

// read gets an application as it is now.
func (c *Client) read(ctx context.Context, app *App) (*App, error) {
	answer, err := c.call(ctx, http.MethodGet, app.path(), nil)
	if err != nil {
		return nil, err
	}
	return parseApp(app.scope, answer.Result)
}
