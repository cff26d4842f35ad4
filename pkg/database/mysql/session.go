package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"mcpd/pkg/database/engine"
)

// conn is what the driver's connections can do.
type conn interface {
	driver.Conn
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

// session is a connection to one database.
type session struct {
	conn      conn
	connector driver.Connector
	// id and host are how the server lists the session.
	id, host string
	// database is the one that bare names are in, or empty.
	database string
	mode     mode
	// ranUserCode is set if the statement can reach a function of the user's.
	ranUserCode bool
	// warned is set if it holds messages, which MariaDB would give again for a later statement that reads no table.
	warned bool
	// abandoned is set if the server may still be sending rows.
	abandoned bool
}

func (s *session) exec(ctx context.Context, sql string) error {
	_, err := s.conn.ExecContext(ctx, sql, nil)
	return err
}

// Begin only checks the socket. With autocommit off, the first statement starts a transaction in the session's read-only mode.
func (s *session) Begin(ctx context.Context) error { return s.conn.ResetSession(ctx) }

// End rolls back. Nothing else that passes the guard changes a session, except a
// function of the user's. The driver cannot reset one, so that session is not kept.
func (s *session) End(ctx context.Context) bool {
	ctx, cancel := engine.Stopping(ctx)
	defer cancel()
	if s.abandoned || !s.conn.IsValid() {
		s.kill(ctx)
		return false
	}
	return s.exec(ctx, "ROLLBACK") == nil && !s.ranUserCode && !s.warned
}

// kill stops the session's query, which the server would run to its end even with the client gone.
func (s *session) kill(ctx context.Context) {
	if other, err := s.connector.Connect(ctx); err == nil {
		defer other.Close()
		// Behind a balancer, or after a restart, the id may be that of someone else's session.
		killer := &session{conn: other.(conn)}
		if rows, err := killer.rows(ctx, "SELECT 1 FROM information_schema.processlist WHERE id = ? AND host = ?", s.id, s.host); err == nil && len(rows) > 0 {
			_ = killer.exec(ctx, "KILL "+s.id) // The session may have just ended.
		}
	}
}

func (s *session) Close() { s.conn.Close() }

// rows runs a query of our own. The driver quotes each argument for its ?.
func (s *session) rows(ctx context.Context, sql string, args ...string) (found [][]string, err error) {
	values := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		values[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	rows, err := s.conn.QueryContext(ctx, sql, values)
	if err != nil {
		return nil, err
	}
	err = s.each(rows, func(values []driver.Value) bool {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = string(spell(value, -1))
		}
		found = append(found, row)
		return true
	})
	return found, err
}

// run sends the user's statement, and then asks for its warnings.
func (s *session) run(ctx context.Context, sql string, into *engine.Rows) error {
	s.warned = true
	if err := s.fetch(ctx, sql, into); err != nil || s.abandoned {
		return err
	}
	warnings, err := s.rows(ctx, "SHOW WARNINGS")
	s.warned = reportWarnings(warnings, into)
	return err
}

// fetch relies on the server to take only one statement, since the session has not asked for more.
func (s *session) fetch(ctx context.Context, sql string, into *engine.Rows) error {
	rows, err := s.conn.QueryContext(ctx, sql, nil)
	if err != nil {
		return err
	}
	into.Columns = append(into.Columns, rows.Columns()...)
	return s.each(rows, func(values []driver.Value) bool {
		return into.Add(func(column int) engine.Cell {
			kind := rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(column)
			_, decimals, _ := rows.(driver.RowsColumnTypePrecisionScale).ColumnTypePrecisionScale(column)
			switch value := spell(values[column], decimals); {
			case values[column] == nil:
				return engine.Cell{Null: true}
			case strings.HasSuffix(kind, "BLOB"), strings.HasSuffix(kind, "BINARY"), kind == "BIT", kind == "GEOMETRY", kind == "VECTOR":
				return into.Binary(value)
			default:
				return into.Text(value)
			}
		})
	})
}

func (s *session) each(rows driver.Rows, take func([]driver.Value) bool) error {
	values := make([]driver.Value, len(rows.Columns()))
	for {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return rows.Close()
		} else if err != nil {
			rows.Close()
			return err
		}
		// Closing the rows would read them all.
		if s.abandoned = !take(values); s.abandoned {
			return nil
		}
	}
}

// spell turns what the driver has parsed back into the server's text. decimals is a column's fixed number of them, if it has one.
func spell(value driver.Value, decimals int64) []byte {
	switch value := value.(type) {
	case nil:
		return nil
	case []byte:
		return value
	case float32:
		return spellFloat(float64(value), decimals, 32)
	case float64:
		return spellFloat(value, decimals, 64)
	}
	return fmt.Append(nil, value)
}

func spellFloat(number float64, decimals int64, bits int) []byte {
	const mostDecimals = 30
	if decimals > mostDecimals {
		decimals = -1
	}
	if size := math.Abs(number); decimals < 0 && size != 0 && (size >= 1e15 || size < 1e-15) {
		return []byte(strings.Replace(strconv.FormatFloat(number, 'e', -1, bits), "+", "", 1))
	}
	return strconv.AppendFloat(nil, number, 'f', int(decimals), bits)
}
