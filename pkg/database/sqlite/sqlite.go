// Package sqlite reads a SQLite file.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"

	"github.com/ncruces/go-sqlite3"

	"mcpd/pkg/database/engine"
)

const onlyDatabase = "main"

type sqlite struct {
	engine.Config
	engine.Pool[*session]
	path string
}

// New returns the engine for a sqlite:///path URL.
func New(config engine.Config) (engine.Engine, error) {
	path := filepath.FromSlash(config.URL.Path)
	if filepath.VolumeName(config.Database()) != "" {
		path = path[1:]
	}
	if config.URL.Host != "" || config.URL.User != nil || config.Database() == "" || !filepath.IsAbs(path) {
		return nil, errors.New("want three slashes and the file's absolute path, as in sqlite:///data/shop.db")
	}
	s := &sqlite{Config: config, path: path}
	s.Connect = s.open
	return s, config.CheckOptions()
}

// OnlyDatabase marks an engine whose URL names a file.
func (s *sqlite) OnlyDatabase() string { return onlyDatabase }

func (s *sqlite) use(ctx context.Context, database string, work func(*sqlite3.Conn) error) error {
	if database != "" && database != onlyDatabase {
		return fmt.Errorf("there is no database %.100q. A SQLite file has one, called %s", database, onlyDatabase)
	}
	return s.Use(ctx, onlyDatabase, func(session *session) error { return session.run(work) })
}

func (s *sqlite) Query(ctx context.Context, database, sql string, into *engine.Rows) error {
	if err := gate(sql); err != nil {
		return err
	}
	err := s.use(ctx, database, func(conn *sqlite3.Conn) error { return run(conn, sql, into) })
	if errors.Is(err, sqlite3.AUTH) {
		return engine.Refuse("it does more than read (%v)", err)
	}
	return err
}

// run relies on SQLite to run only the first statement of a text.
func run(conn *sqlite3.Conn, sql string, into *engine.Rows) error {
	statement, _, err := conn.Prepare(sql)
	if err != nil {
		return err
	}
	defer statement.Close()
	if statement.BindCount() > 0 {
		return engine.Refuse("it has a parameter, and there are no values for any. Write the value in its place")
	}
	into.Columns = make([]string, statement.ColumnCount())
	for i := range into.Columns {
		into.Columns[i] = statement.ColumnName(i)
	}
	cell := func(column int) engine.Cell {
		switch statement.ColumnType(column) {
		case sqlite3.NULL:
			return engine.Cell{Null: true}
		case sqlite3.BLOB:
			return into.Binary(statement.ColumnRawBlob(column))
		case sqlite3.FLOAT:
			return engine.Cell{Text: exactly(statement.ColumnFloat(column), statement.ColumnText(column))}
		default:
			return into.Text(statement.ColumnRawText(column))
		}
	}
	for statement.Step() {
		if !into.Add(cell) {
			break
		}
	}
	return statement.Err()
}

// exactly keeps SQLite's spelling of a number unless that has lost digits.
func exactly(number float64, spelled string) string {
	if read, err := strconv.ParseFloat(spelled, 64); math.IsInf(number, 0) || (err == nil && read == number) {
		return spelled
	}
	return strconv.FormatFloat(number, 'g', -1, 64)
}
