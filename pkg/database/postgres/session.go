package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"mcpd/pkg/database/engine"
)

// session is a connection to one database.
type session struct {
	conn *pgconn.PgConn
	// timeout is the server's own limit, in milliseconds.
	timeout string
	// statements are those that are prepared. They hold plans, and never a verdict.
	statements map[string]bool
	// ranUserCode is set if the statement can reach a function that the user wrote or admitted.
	ranUserCode bool
}

// statement is one of our own that is prepared, since it takes longer to plan than to run.
type statement struct {
	name, sql string
	args      []string
}

// settingsSQL notes the user's search path, and then narrows it so that nothing
// of theirs can stand in for a function or an operator in our own queries.
const settingsSQL = `SELECT pg_catalog.set_config('mcpd.path', pg_catalog.current_schemas(true)::pg_catalog.text, true),
	pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true), pg_catalog.set_config('statement_timeout', $1, true),
	pg_catalog.set_config('plan_cache_mode', 'force_generic_plan', true), pg_catalog.set_config('jit', 'off', true),
	pg_catalog.set_config('bytea_output', 'hex', true), pg_catalog.set_config('extra_float_digits', '1', true)`

func (s *session) Begin(ctx context.Context) error {
	_, err := s.beginWith(ctx)
	return err
}

// beginWith starts a transaction, and runs the first statements in the same round trip.
func (s *session) beginWith(ctx context.Context, first ...statement) ([][]string, error) {
	s.ranUserCode = false
	return s.pipeline(ctx, append([]statement{{"mcpd_begin", "BEGIN READ ONLY", nil}, {"mcpd_settings", settingsSQL, []string{s.timeout}}}, first...)...)
}

// pipeline sends statements together, and returns the rows of the last.
func (s *session) pipeline(ctx context.Context, statements ...statement) (rows [][]string, err error) {
	pipeline := s.conn.StartPipeline(ctx)
	for _, statement := range statements {
		if !s.statements[statement.name] {
			pipeline.SendPrepare(statement.name, statement.sql, nil)
			s.statements[statement.name] = true
		}
		pipeline.SendQueryPrepared(statement.name, bytesOf(statement.args), nil, nil)
	}
	for done, err := false, pipeline.Sync(); !done; {
		if err == nil {
			rows, done, err = next(pipeline, rows)
		}
		if err != nil {
			// What is prepared is no longer known.
			s.statements = nil
			pipeline.Close()
			return nil, err
		}
	}
	return rows, pipeline.Close()
}

func next(pipeline *pgconn.Pipeline, last [][]string) (rows [][]string, done bool, err error) {
	result, err := pipeline.GetResults()
	if reader, ok := result.(*pgconn.ResultReader); ok {
		rows, err = texts(reader)
		return rows, false, err
	}
	_, done = result.(*pgconn.PipelineSync)
	return last, done, err
}

// rows runs a query of our own.
func (s *session) rows(ctx context.Context, sql string, args ...string) ([][]string, error) {
	return texts(s.conn.ExecParams(ctx, sql, bytesOf(args), nil, nil, nil))
}

func bytesOf(args []string) [][]byte {
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = []byte(arg)
	}
	return values
}

func texts(reader *pgconn.ResultReader) (rows [][]string, err error) {
	for reader.NextRow() {
		row := make([]string, len(reader.Values()))
		for i, value := range reader.Values() {
			row[i] = string(value)
		}
		rows = append(rows, row)
	}
	_, err = reader.Close()
	return rows, err
}

// run sends the user's statement by the extended protocol, which takes only one, and reads its rows as text.
func (s *session) run(ctx context.Context, sql string, into *engine.Rows) error {
	batch := &pgconn.Batch{}
	for _, statement := range []string{"SET LOCAL search_path TO DEFAULT", "SET LOCAL jit TO DEFAULT", sql, "ROLLBACK"} {
		batch.ExecParams(statement, nil, nil, nil, nil)
	}
	results := s.conn.ExecBatch(ctx, batch)
	for results.NextResult() {
		reader := results.ResultReader()
		for _, field := range reader.FieldDescriptions() {
			into.Columns = append(into.Columns, field.Name)
		}
		cell := func(column int) engine.Cell {
			if value := reader.Values()[column]; value != nil {
				return into.Text(value)
			}
			return engine.Cell{Null: true}
		}
		for reader.NextRow() {
			if !into.Add(cell) {
				s.abandon(ctx)
				return nil
			}
		}
		_, _ = reader.Close() // results has the error too.
	}
	err := results.Close()
	if _, tooLong := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); tooLong {
		return engine.ErrRowTooLong
	}
	return err
}

// abandon stops a query whose rows are no longer wanted.
func (s *session) abandon(ctx context.Context) {
	ctx, cancel := engine.Stopping(ctx)
	defer cancel()
	_ = s.conn.CancelRequest(ctx) // If it is lost, the server stops at its next row.
	s.conn.Conn().Close()
}

// End resets the session. A rollback undoes all that a built-in function which
// passed the guard can do. The user's own may also hold locks or prepare statements.
func (s *session) End(ctx context.Context) bool {
	ctx, cancel := engine.Stopping(ctx)
	defer cancel()
	if s.conn.IsClosed() {
		s.awaitStop(ctx)
		return false
	}
	if s.statements == nil || s.conn.IsBusy() || (s.conn.TxStatus() != 'I' && s.conn.Exec(ctx, "ROLLBACK").Close() != nil) {
		return false
	}
	if !s.ranUserCode {
		return true
	}
	clear(s.statements)
	return s.conn.Exec(ctx, "DISCARD ALL").Close() == nil
}

// awaitStop waits, so that this process does not exit first, while the driver cancels the query
// and the server hangs up. The server ignores a cancel that falls between two messages, so it is repeated.
func (s *session) awaitStop(ctx context.Context) {
	for {
		select {
		case <-s.conn.CleanupDone():
			return
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
			_ = s.conn.CancelRequest(ctx) // Failing that, statement_timeout ends it.
		}
	}
}

func (s *session) Close() {
	ctx, cancel := engine.Stopping(context.Background())
	defer cancel()
	s.conn.Close(ctx)
}
