package servers

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

// Postgres starts PostgreSQL, which has PostGIS.
func Postgres(t testing.TB) *Server {
	t.Helper()
	s, program := newServer(t, "postgres"), rig.Need(t, "postgis")
	rig.Run(t, s.unprivileged(s.command(filepath.Join(filepath.Dir(program), "initdb"), "-D", "data", "-U", "admin", "-E", "UTF8", "--locale=C",
		"--no-sync", "--auth=scram-sha-256", "--pwfile="+check.Write(t, s.Dir, "password", Password)))).Want(t, 0)
	database := "postgres"
	s.Try = func(sql string) (string, error) {
		conn, err := pgconn.Connect(t.Context(), strings.TrimSuffix(s.URL("admin"), "shop")+database+"?sslmode=disable")
		if err != nil {
			return "", err
		}
		defer conn.Close(t.Context())
		results, err := conn.Exec(t.Context(), sql).ReadAll()
		if err != nil || len(results[0].Rows) == 0 {
			return "", err
		}
		return string(results[0].Rows[0][0]), nil
	}
	s.start(s.unprivileged(s.command(program, "-D", "data", "-h", "127.0.0.1", "-p", s.port(), "-k", "", "-F",
		"-c", "autovacuum=off", "-c", "shared_preload_libraries=pg_stat_statements")), "CREATE DATABASE shop")
	database = "shop"
	// Killed outright, it would leave its shared memory behind.
	t.Cleanup(func() {
		_ = s.Process.Process.Signal(syscall.SIGQUIT) // A test may have stopped it.
		s.Status()
	})
	return s
}
