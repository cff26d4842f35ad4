package database

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"mcpd/pkg/database/clickhouse"
	"mcpd/pkg/database/engine"
	"mcpd/pkg/database/mysql"
	"mcpd/pkg/database/postgres"
	"mcpd/pkg/database/sqlite"
)

// kind is an engine, under the schemes of its URLs. The first is its name.
type kind struct {
	schemes []string
	open    func(engine.Config) (engine.Engine, error)
}

var kinds = []kind{
	{[]string{"postgres", "postgresql"}, postgres.New},
	{[]string{"mysql"}, mysql.New},
	{[]string{"mariadb"}, mysql.New},
	{[]string{"clickhouse"}, clickhouse.New},
	{[]string{"sqlite"}, sqlite.New},
}

// Open checks a URL and returns its connection, without connecting. No error repeats any of the URL.
func Open(name, address string, timeout time.Duration, allowed []string) (*Connection, error) {
	scheme, rest, _ := strings.Cut(address, "://")
	at := slices.IndexFunc(kinds, func(k kind) bool { return slices.Contains(k.schemes, strings.ToLower(scheme)) })
	if at < 0 {
		return nil, unsupported()
	}
	parsed, err := url.Parse(address)
	if err == nil {
		_, err = url.ParseQuery(parsed.RawQuery)
	}
	// A bare / or ? in a password would put the rest of it where it is shown.
	afterHost := strings.IndexAny(rest, "/?")
	if err != nil || strings.Contains(rest, "#") || (afterHost > 0 && strings.Contains(rest[afterHost:], "@")) {
		return nil, errors.New("want a URL such as " + kinds[at].schemes[0] + "://…, with any / ? # % or @ in a password or a name percent-encoded")
	}
	config := engine.Config{URL: parsed, Timeout: timeout, Allowed: allowed}
	opened, err := kinds[at].open(config)
	if err != nil {
		return nil, err
	}
	options := parsed.Query()
	c := &Connection{
		ID: name, Name: name, Engine: kinds[at].schemes[0], Database: config.Database(),
		Host:   cmp.Or(options.Get("host"), options.Get("socket"), parsed.Host, "localhost"),
		engine: opened, timeout: timeout, slots: make(chan struct{}, maxAtOnce),
	}
	if file, ok := opened.(interface{ OnlyDatabase() string }); ok {
		c.Host, c.Database = path.Base(parsed.Path), file.OnlyDatabase()
	}
	return c, nil
}

func unsupported() error {
	var schemes []string
	for _, kind := range kinds {
		schemes = append(schemes, kind.schemes[0]+"://")
	}
	return fmt.Errorf("that engine is not supported. Want a URL that starts with one of: %s", strings.Join(schemes, ", "))
}
