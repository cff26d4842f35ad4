// Package postgres reads PostgreSQL.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"mcpd/pkg/database/engine"
)

// invalidAuthorization is a class of the server's error codes.
const invalidAuthorization = "28"

type postgres struct {
	engine.Config
	engine.Pool[*session]
}

// New returns the engine for a postgres:// URL, whose options are libpq's.
func New(config engine.Config) (engine.Engine, error) {
	p := &postgres{Config: config}
	p.Connect = p.connect
	return p, nil
}

// forgetEnvironment is the only way to keep the driver from reading PGHOST, PGOPTIONS, PGSERVICE and the rest.
var forgetEnvironment = sync.OnceFunc(func() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(strings.ToUpper(name), "PG") {
			os.Unsetenv(name)
		}
	}
})

func (p *postgres) connect(ctx context.Context, database string) (*session, error) {
	config, err := p.driverConfig()
	if err != nil {
		return nil, err
	}
	config.Database = cmp.Or(database, config.Database)
	conn, err := pgconn.ConnectConfig(ctx, config)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		advice := "Check the connection's URL, and the database's name with list_databases"
		if strings.HasPrefix(refusal.Code, invalidAuthorization) {
			advice = engine.LoginAdvice
		}
		return nil, fmt.Errorf("%s. %s", refusal.Message, advice)
	}
	if err != nil {
		return nil, err
	}
	timeout := min((p.Timeout + time.Second).Milliseconds(), math.MaxInt32)
	return &session{conn: conn, timeout: strconv.FormatInt(timeout, 10), statements: map[string]bool{}}, nil
}

func (p *postgres) driverConfig() (*pgconn.Config, error) {
	forgetEnvironment()
	address := *p.URL
	// Unless the URL names these files, the driver looks for them in the home folder.
	for _, file := range []string{"passfile", "sslcert", "sslkey", "sslrootcert"} {
		if !p.URL.Query().Has(file) {
			address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+file+"=", "&")
		}
	}
	config, err := pgconn.ParseConfig(address.String())
	if bad, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		bad.ConnString = "the connection's URL"
	}
	if err != nil {
		return nil, err
	}
	config.MaxProtocolMessageBodyLen = engine.MaxRowBytes
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "mcpd")
	// The lexer depends on these two.
	config.RuntimeParams["client_encoding"], config.RuntimeParams["standard_conforming_strings"] = "UTF8", "on"
	return config, nil
}

func (p *postgres) Query(ctx context.Context, database, sql string, into *engine.Rows) error {
	tokens, err := gate(sql)
	if err != nil {
		return err
	}
	if tokens[0].Is("describe", "desc") {
		return engine.Refuse("PostgreSQL has no DESCRIBE. Use describe_table")
	}
	var named [][]string
	begin := func(s *session, ctx context.Context) (err error) {
		named, err = s.beginWith(ctx, lookUp(tokens))
		return err
	}
	err = p.UseAfter(ctx, database, begin, func(s *session) error {
		if s.conn.ParameterStatus("standard_conforming_strings") != "on" || s.conn.ParameterStatus("client_encoding") != "UTF8" {
			return errors.New("the session does not have standard_conforming_strings on and client_encoding UTF8. Take them out of the URL")
		}
		if err := guard(ctx, s, tokens, named, p.Allowed); err != nil {
			return err
		}
		return withLine(s.run(ctx, sql, into), sql)
	})
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Hint != "" {
		return fmt.Errorf("%w. %s", err, failure.Hint)
	}
	return err
}

// withLine says where an error is, in a statement of several lines.
func withLine(err error, sql string) error {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || failure.Position < 1 || !strings.Contains(strings.TrimSpace(sql), "\n") {
		return err
	}
	characters := []rune(sql)
	before := string(characters[:min(int(failure.Position)-1, len(characters))])
	return fmt.Errorf("%w, on line %d", err, strings.Count(before, "\n")+1)
}

// rows runs one query of our own in a transaction.
func (p *postgres) rows(ctx context.Context, database, sql string) (rows [][]string, err error) {
	err = p.Use(ctx, database, func(s *session) error {
		rows, err = s.rows(ctx, sql)
		return err
	})
	return rows, err
}
