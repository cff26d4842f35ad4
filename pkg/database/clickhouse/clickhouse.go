// Package clickhouse reads ClickHouse over its HTTP interface.
package clickhouse

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"mcpd/pkg/database/engine"
)

var errNotClickHouse = errors.New("check that the URL names ClickHouse's HTTP port, usually 8123, or 8443 with ?tls=true")

type clickhouse struct {
	engine.Config
	endpoint url.URL
	client   func() (*http.Client, error)
}

// New returns the engine for a clickhouse:// URL.
func New(config engine.Config) (engine.Engine, error) {
	options := config.URL.Query()
	if config.URL.Hostname() == "" || !slices.Contains([]string{"", "true", "false"}, options.Get("tls")) {
		return nil, errors.New("want clickhouse://user:password@host:8123/database, with ?tls=true for HTTPS")
	}
	scheme, port := "http", "8123"
	if options.Get("tls") == "true" || options.Has("ca") || (config.URL.Port() == "8443" && !options.Has("tls")) {
		scheme, port = "https", "8443"
	}
	c := &clickhouse{Config: config, endpoint: url.URL{Scheme: scheme, Host: net.JoinHostPort(config.URL.Hostname(), cmp.Or(config.URL.Port(), port)), Path: "/"}}
	c.client = sync.OnceValues(func() (*http.Client, error) {
		trusted, err := engine.TrustOnly(options.Get("ca"))
		// No proxy and no redirect: the password goes only to the host that was named.
		return &http.Client{
			// Old servers drop an idle connection after 3 seconds.
			Transport:     &http.Transport{TLSClientConfig: trusted, IdleConnTimeout: 2 * time.Second, DisableCompression: true},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}, err
	})
	return c, config.CheckOptions("tls", "ca")
}

// Close has nothing to do: a request is its own session, and idle connections soon close.
func (c *clickhouse) Close() {}

// profile is what the server says of itself and the user.
type profile struct {
	// readonly is the user's own setting. Unless it is 0, a request may not change it, and at 1 nothing else either.
	readonly         string
	database         string
	hasUserFunctions bool
	// remote are the databases that stand for a folder or another server. Some list no tables.
	remote []string
	// cutting names the user's settings by which the server stops at a limit and says nothing.
	cutting string
}

func (c *clickhouse) askProfile(ctx context.Context, database string) (profile, error) {
	rows, err := c.rows(ctx, database, `SELECT value, currentDatabase(), version(), (SELECT arrayStringConcat(groupArray(name), '\n') FROM system.databases
		WHERE engine NOT IN ('Ordinary', 'Atomic', 'Memory', 'Lazy', 'Replicated', 'Shared', 'Dictionary') AND engine NOT LIKE 'Materialize%'),
		(SELECT arrayStringConcat(groupArray(name), ', ') FROM system.settings
			WHERE (name LIKE '%overflow_mode%' AND value IN ('break', 'any')) OR (name IN ('limit', 'offset') AND value != '0'))
		FROM system.settings WHERE name = 'readonly'`)
	if err != nil || len(rows) != 1 || len(rows[0]) != 5 {
		return profile{}, cmp.Or(err, errNotClickHouse)
	}
	var year, month int
	_, _ = fmt.Sscanf(rows[0][2], "%d.%d", &year, &month) // What is not a version counts as old.
	return profile{
		readonly: rows[0][0], database: rows[0][1], hasUserFunctions: year > 21 || (year == 21 && month >= 10),
		remote: strings.Split(rows[0][3], "\n"), cutting: rows[0][4],
	}, nil
}

func (c *clickhouse) Query(ctx context.Context, database, sql string, into *engine.Rows) error {
	tokens, err := gate(sql)
	if err != nil {
		return err
	}
	w := &walk{clickhouse: c, seen: map[object]bool{}}
	if w.profile, err = c.askProfile(ctx, database); err != nil {
		return err
	}
	if err := w.check(ctx, tokens, w.profile.database, ""); err != nil {
		return err
	}
	if w.profile.cutting != "" {
		into.Warnings = append(into.Warnings, "it may have cut this result at a limit, by the user's setting "+w.profile.cutting)
	}
	id := "mcpd-" + rand.Text()
	settings := url.Values{"query_id": {id}}
	if w.profile.readonly != "1" {
		settings.Set("max_execution_time", strconv.Itoa(int(c.Timeout.Seconds())+2))
	}
	if w.profile.readonly == "0" {
		// 2 also allows a query's own settings, and table functions.
		if settings.Set("readonly", "1"); w.generates || tokens.Has("settings") {
			settings.Set("readonly", "2")
		}
	}
	err = c.send(ctx, database, sql, settings, func(result *result) error { return result.readInto(into) })
	if _, ended := errors.AsType[serverError](err); into.More || (err != nil && !ended) {
		c.kill(ctx, id)
	}
	return err
}

// kill stops a query, which the server would run on with the client gone.
func (c *clickhouse) kill(ctx context.Context, id string) {
	ctx, cancel := engine.Stopping(ctx)
	defer cancel()
	_, _ = c.rows(ctx, "", "KILL QUERY WHERE query_id = "+quote(id)+" ASYNC") // Failing that, max_execution_time ends it.
}

// rows runs a query of our own.
func (c *clickhouse) rows(ctx context.Context, database, sql string) (rows [][]string, err error) {
	err = c.send(ctx, database, sql, url.Values{}, func(result *result) error {
		return result.each(func(fields [][]byte) bool {
			rows = append(rows, unescapeAll(fields))
			return true
		})
	})
	return rows, err
}

func (c *clickhouse) send(ctx context.Context, database, sql string, settings url.Values, read func(*result) error) error {
	client, err := c.client()
	if err != nil {
		return err
	}
	settings.Set("default_format", "TabSeparatedWithNamesAndTypes")
	if database = cmp.Or(database, c.Database()); database != "" {
		settings.Set("database", database)
	}
	address := c.endpoint
	address.RawQuery = settings.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), strings.NewReader(sql))
	if err != nil {
		return err
	}
	if user := c.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(cmp.Or(user.Username(), "default"), password)
	}
	response, err := client.Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.Header.Get("X-ClickHouse-Exception-Code") != "" {
		// Rows that were ready can come before the message.
		body, _ := io.ReadAll(io.LimitReader(response.Body, 4<<20)) // The status is the error if this is cut short.
		return cmp.Or(exceptionIn(body), fmt.Errorf("the server answered %s: %w", response.Status, errNotClickHouse))
	}
	if kind := response.Header.Get("Content-Type"); !strings.HasPrefix(kind, "text/tab-separated-values") {
		return fmt.Errorf("the answer is %.60q. Leave out any FORMAT; if there is none, %w", kind, errNotClickHouse)
	}
	return read(newResult(response))
}
