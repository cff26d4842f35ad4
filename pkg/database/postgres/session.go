package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"mcpd/pkg/database/engine"
)

// session is a connection to one database.
type session struct {
	conn *pgconn.PgConn
	// begin starts each transaction.
	begin string
	// statements are those that are prepared. They hold plans, and never a verdict.
	statements map[string]bool
	// ranUserCode is set if the statement can reach a function that the user wrote or admitted.
	ranUserCode bool
}

// beginSQL notes the user's search path, and then narrows it so that nothing
// of theirs can stand in for a function or an operator in our own queries.
func beginSQL(timeout time.Duration) string {
	return fmt.Sprintf(`BEGIN READ ONLY;
		SET LOCAL statement_timeout = %d; SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 1;
		SELECT pg_catalog.set_config('mcpd.path', pg_catalog.current_schemas(true)::pg_catalog.text, true);
		SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL jit = off`,
		min((timeout+time.Second).Milliseconds(), 1<<31-1))
}

func (s *session) Begin(ctx context.Context) error {
	s.ranUserCode = false
	return s.conn.Exec(ctx, s.begin).Close()
}

// rows runs a query of our own.
func (s *session) rows(ctx context.Context, sql string, args ...string) ([][]string, error) {
	return texts(s.conn.ExecParams(ctx, sql, bytesOf(args), nil, nil, nil))
}

// prepared is rows for a query that takes longer to plan than to run.
func (s *session) prepared(ctx context.Context, name, sql string, args ...string) ([][]string, error) {
	if !s.statements[name] {
		if _, err := s.conn.Prepare(ctx, name, sql, nil); err != nil {
			return nil, err
		}
		s.statements[name] = true
	}
	return texts(s.conn.ExecPrepared(ctx, name, bytesOf(args), nil, nil))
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
	if s.conn.IsBusy() || (s.conn.TxStatus() != 'I' && s.conn.Exec(ctx, "ROLLBACK").Close() != nil) {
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
