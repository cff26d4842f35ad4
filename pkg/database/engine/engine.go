// Package engine is what each database engine implements, and the parts that they share.
package engine

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// StopWait bounds the work of stopping a query on its server.
const StopWait = 3 * time.Second

// LoginAdvice follows a server's refusal of a login.
const LoginAdvice = "Check the user and the password in the connection's URL"

// Engine is one named connection. An empty database is the one in its URL. When
// a method's context ends, it stops its work on the server before it returns.
type Engine interface {
	// Query runs a statement if the guard lets it.
	Query(ctx context.Context, database, sql string, into *Rows) error
	Databases(ctx context.Context) ([]string, error)
	Tables(ctx context.Context, database string) ([]Table, error)
	// Describe returns nil if there is no such table.
	Describe(ctx context.Context, database, table string) (*Description, error)
	// WritePower says how the connection's user could write, or is empty if it could not.
	WritePower(ctx context.Context) (string, error)
	Close()
}

// Config is what an engine is made from. Making one opens nothing.
type Config struct {
	URL *url.URL
	// Timeout is given to the server too, so that a query ends even if this process is killed.
	Timeout time.Duration
	Allowed Allowed
}

// Database is the one that the URL names, if any.
func (c Config) Database() string { return strings.TrimPrefix(c.URL.Path, "/") }

// CheckOptions refuses an option of the URL that would otherwise be ignored.
func (c Config) CheckOptions(known ...string) error {
	for option := range c.URL.Query() {
		if len(known) == 0 {
			return fmt.Errorf("a %s URL takes no options", c.URL.Scheme)
		}
		if !slices.Contains(known, option) {
			return fmt.Errorf("the URL has an unknown option; those of %s are: %s", c.URL.Scheme, strings.Join(known, ", "))
		}
	}
	return nil
}

// Allowed holds the functions, views and tables that the user vouches for, as name or schema.name.
type Allowed []string

// Has reports whether one is among them.
func (a Allowed) Has(schema, name string) bool {
	return slices.ContainsFunc(a, func(entry string) bool {
		return strings.EqualFold(entry, name) || strings.EqualFold(entry, schema+"."+name)
	})
}

// Stopping returns the context in which to clean up after one that may have ended.
func Stopping(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), StopWait)
}
