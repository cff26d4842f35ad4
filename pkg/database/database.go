// Package database runs guarded reads on the connections that the user has named.
package database

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"mcpd/pkg/database/engine"
	"mcpd/pkg/redact"
)

// maxAtOnce keeps a burst of calls from using up a server's connections.
const maxAtOnce = 8

// Connection is one named database. It connects when a call first needs it.
type Connection struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Engine string `json:"engine"`
	// Host is a file's name for an engine that has no server.
	Host     string `json:"host"`
	Database string `json:"database,omitempty"`

	engine  engine.Engine
	timeout time.Duration
	slots   chan struct{}
}

// Query runs one statement, if the guard lets it.
func (c *Connection) Query(ctx context.Context, database, sql string, limits engine.Limits) (*engine.Rows, error) {
	return within(ctx, c, func(ctx context.Context) (*engine.Rows, error) {
		rows := &engine.Rows{Limits: limits, Columns: []string{}}
		return rows, c.engine.Query(ctx, database, sql, rows)
	})
}

// Databases lists those that the connection's user can open.
func (c *Connection) Databases(ctx context.Context) ([]string, error) {
	return within(ctx, c, c.engine.Databases)
}

// Tables lists a database's tables and views.
func (c *Connection) Tables(ctx context.Context, database string) ([]engine.Table, error) {
	return within(ctx, c, func(ctx context.Context) ([]engine.Table, error) { return c.engine.Tables(ctx, database) })
}

// Describe returns a table's structure.
func (c *Connection) Describe(ctx context.Context, database, table string) (*engine.Description, error) {
	return within(ctx, c, func(ctx context.Context) (*engine.Description, error) {
		description, err := c.engine.Describe(ctx, database, table)
		if err == nil && description == nil {
			err = fmt.Errorf("there is no table %.200q in %.100q. list_tables shows their names", table, database)
		}
		return description, err
	})
}

// WritePower says how the connection's user could write, or is empty if it could not.
func (c *Connection) WritePower(ctx context.Context) (string, error) {
	return within(ctx, c, c.engine.WritePower)
}

// Connections are those that a caller is granted.
type Connections []*Connection

func (all Connections) String() string {
	var out strings.Builder
	for _, c := range all {
		fmt.Fprintf(&out, "%s: %s at %s", c.ID, c.Engine, c.Host)
		if c.Database != "" {
			out.WriteString(", database " + c.Database)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// Close lets go of the idle sessions.
func (all Connections) Close() {
	for _, c := range all {
		c.engine.Close()
	}
}

// within runs work in its turn and under the time limit, and words its failure.
func within[T any](ctx context.Context, c *Connection, work func(context.Context) (T, error)) (result T, err error) {
	tooLong := fmt.Errorf("no answer within %s (MCPD_SQL_TIMEOUT), so the query was stopped. Ask for less, or check that the server is up", c.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, tooLong)
	defer cancel()
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
		result, err = work(ctx)
	case <-ctx.Done():
		err = ctx.Err()
	}
	_, refused := errors.AsType[*engine.RefusalError](err)
	deadline, _ := ctx.Deadline()
	switch {
	case err == nil || refused:
		return result, err
	case ctx.Err() != nil || !time.Now().Before(deadline):
		// A socket's deadline can pass just before the context's.
		<-ctx.Done()
		return result, fmt.Errorf("%s: %w", c.ID, context.Cause(ctx))
	case isUnreachable(err):
		// A driver lists its tries with and without TLS, which fail alike.
		tries := slices.Compact(strings.Split(err.Error(), "\n\t"))
		err = fmt.Errorf("%s. Check that the server at %s is up, and the connection's URL", strings.Join(tries, " "), c.Host)
	}
	// A server's message can quote a value of any length.
	return result, fmt.Errorf("%s: %.2000s", c.ID, redact.String(err.Error()))
}

// isUnreachable cannot go by net.Error, which SQLite's errors implement too.
func isUnreachable(err error) bool {
	_, broken := errors.AsType[*net.OpError](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	return broken || unresolved || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}
