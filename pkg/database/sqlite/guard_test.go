package sqlite

import (
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"mcpd/internal/check"
	"mcpd/pkg/database/sqltext/sqltexttest"
)

func withTable(t testing.TB) *sqlite3.Conn {
	t.Helper()
	conn, err := sqlite3.Open(":memory:")
	check.OK(t, err)
	t.Cleanup(func() { conn.Close() })
	check.OK(t, conn.Exec("CREATE TABLE t (a)"))
	return conn
}

// FuzzGate holds the gate to SQLite's own reading.
func FuzzGate(f *testing.F) {
	conn := withTable(f)
	sqltexttest.Fuzz(f, gate, "load_extension(1)", func(t *testing.T, sql string) {
		statement, tail, err := conn.Prepare(sql)
		if err != nil {
			return
		}
		defer statement.Close()
		if next, _, err := conn.Prepare(tail); next != nil || err != nil {
			t.Errorf("%q has a second statement, %q", sql, tail)
		}
	})
}

func TestTheAuthorizerHoldsWithoutTheGate(t *testing.T) {
	conn, file := withTable(t), filepath.Join(t.TempDir(), "written")
	check.OK(t, conn.SetAuthorizer(authorize))
	for _, sql := range []string{"VACUUM INTO '" + file + "'", "ATTACH '" + file + "' AS a", "CREATE TEMP TABLE u (a)", "PRAGMA user_version = 1", "BEGIN"} {
		check.Fails(t, conn.Exec(sql), "authoriz")
	}
}
