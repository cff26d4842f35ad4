package servers

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/ext/rtree"

	"mcpd/internal/check"
)

// SQLite makes a file. It has no Process.
func SQLite(t testing.TB) *Server {
	t.Helper()
	s := newServer(t, "sqlite")
	conn, err := sqlite3.Open(filepath.Join(s.Dir, "shop.db"))
	check.OK(t, err)
	t.Cleanup(func() { conn.Close() })
	check.OK(t, fts5.Register(conn))
	check.OK(t, rtree.Register(conn))
	s.Try = func(sql string) (string, error) {
		if !strings.HasPrefix(sql, "SELECT") {
			return "", conn.Exec(sql)
		}
		statement, _, err := conn.Prepare(sql)
		if err != nil {
			return "", err
		}
		defer statement.Close()
		statement.Step()
		return statement.ColumnText(0), statement.Err()
	}
	return s
}
