// Package mysql reads MySQL and MariaDB.
package mysql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"mcpd/pkg/database/engine"
)

// The server's error numbers.
const (
	databaseAccessDenied = 1044
	accessDenied         = 1045
	noDatabaseSelected   = 1046
	noSuchDatabase       = 1049
	tableAccessDenied    = 1142
	noSuchTable          = 1146
)

type mysql struct {
	engine.Config
	engine.Pool[*session]
}

// New returns the engine for a mysql:// or mariadb:// URL.
func New(config engine.Config) (engine.Engine, error) {
	if !slices.Contains([]string{"", "true", "false", "preferred", "skip-verify"}, config.URL.Query().Get("tls")) {
		return nil, errors.New("want the option tls to be true, false, preferred or skip-verify")
	}
	if !slices.Contains([]string{"", "utf8", "utf8mb4"}, config.URL.Query().Get("charset")) {
		return nil, errors.New("leave out the option charset: text is always read as utf8mb4")
	}
	m := &mysql{Config: config}
	m.Connect = m.connect
	return m, config.CheckOptions("tls", "ca", "socket", "charset")
}

func (m *mysql) driverConfig(database string) (*driver.Config, error) {
	options, config := m.URL.Query(), driver.NewConfig()
	config.User = m.URL.User.Username()
	config.Passwd, _ = m.URL.User.Password()
	config.Net, config.Addr = "tcp", net.JoinHostPort(cmp.Or(m.URL.Hostname(), "localhost"), cmp.Or(m.URL.Port(), "3306"))
	config.DBName, config.InterpolateParams, config.Logger = database, true, &driver.NopLogger{}
	config.TLSConfig = cmp.Or(options.Get("tls"), "preferred")
	if socket := options.Get("socket"); socket != "" {
		config.Net, config.Addr, config.TLSConfig = "unix", socket, options.Get("tls")
	}
	var err error
	config.TLS, err = engine.TrustOnly(options.Get("ca"))
	return config, errors.Join(err, config.Apply(driver.Charset("utf8mb4", ""), driver.TinyInt1IsBool(false)))
}

func (m *mysql) connect(ctx context.Context, database string) (*session, error) {
	s := &session{database: cmp.Or(database, m.Database())}
	config, err := m.driverConfig(s.database)
	if err != nil {
		return nil, err
	}
	if s.connector, err = driver.NewConnector(config); err != nil {
		return nil, err
	}
	opened, err := s.connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	s.conn = opened.(conn)
	if err := m.prepare(ctx, s); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (m *mysql) prepare(ctx context.Context, s *session) error {
	rows, err := s.rows(ctx, `SELECT CONNECTION_ID(), (SELECT host FROM information_schema.processlist WHERE id = CONNECTION_ID()),
		@@sql_mode, @@version LIMIT 1`)
	if err != nil || len(rows) == 0 {
		return cmp.Or(err, errors.New("the server does not answer as MySQL does"))
	}
	s.id, s.host, s.mode = rows[0][0], rows[0][1], modeOf(rows[0][2])
	limit := m.Timeout + time.Second
	timeout := fmt.Sprintf("max_execution_time = %d", limit.Milliseconds())
	if strings.Contains(rows[0][3], "MariaDB") {
		timeout = fmt.Sprintf("max_statement_time = %.3f", limit.Seconds())
	}
	// A server's own sql_select_limit would drop rows in silence.
	if err := s.exec(ctx, "SET autocommit = 0, completion_type = 0, sql_select_limit = 18446744073709551615, "+timeout); err != nil {
		return err
	}
	// This outlasts a statement that commits, which a transaction's mode does not.
	return s.exec(ctx, "SET SESSION TRANSACTION READ ONLY")
}

func (m *mysql) Query(ctx context.Context, database, sql string, into *engine.Rows) error {
	tokens, refusal := mode{}.gate(sql)
	if refusal != nil && !strings.ContainsAny(sql, modeSensitive) {
		return refusal
	}
	err := m.use(ctx, database, func(s *session) error {
		if s.mode != (mode{}) {
			tokens, refusal = s.mode.gate(sql)
		}
		if refusal != nil {
			return refusal
		}
		w := &walk{session: s, allowed: m.Allowed, seen: map[object]bool{}}
		if err := w.check(ctx, tokens, s.database, ""); err != nil {
			return err
		}
		return s.run(ctx, sql, into)
	})
	return cmp.Or(refusal, err)
}

// use is Use, with the next step added to an error.
func (m *mysql) use(ctx context.Context, database string, work func(*session) error) error {
	err := m.Use(ctx, database, work)
	if failure, ok := errors.AsType[*driver.MySQLError](err); ok {
		switch failure.Number {
		case accessDenied:
			return fmt.Errorf("%w. %s", err, engine.LoginAdvice)
		case noDatabaseSelected, noSuchDatabase, databaseAccessDenied:
			return fmt.Errorf("%w. Give as database one that list_databases shows", err)
		}
	}
	return err
}

// rows runs one query of our own in a transaction.
func (m *mysql) rows(ctx context.Context, database, sql string) (rows [][]string, err error) {
	err = m.use(ctx, database, func(s *session) error {
		rows, err = s.rows(ctx, sql)
		return err
	})
	return rows, err
}
