package servers

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-sql-driver/mysql"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

// MariaDB starts MariaDB.
func MariaDB(t testing.TB) *Server {
	t.Helper()
	s, program := newServer(t, "mariadb"), rig.Need(t, "mariadb")
	options := s.mysqlOptions("--innodb-log-file-size=16M")
	rig.Run(t, s.command("mariadb-install-db", append(options, "--skip-test-db")...)).Want(t, 0)
	s.startMySQL(program, options)
	return s
}

// MySQL starts MySQL.
func MySQL(t testing.TB) *Server {
	t.Helper()
	s, program := newServer(t, "mysql"), rig.Need(t, "mysql")
	options := s.mysqlOptions("--mysqlx=OFF", "--skip-log-bin")
	rig.Run(t, s.command(program, append(options, "--initialize-insecure")...)).Want(t, 0)
	s.startMySQL(program, options)
	return s
}

func (s *Server) mysqlOptions(own ...string) []string {
	options := []string{
		"--no-defaults", "--datadir=" + filepath.Join(s.Dir, "data"), "--tmpdir=" + s.Dir, "--skip-name-resolve",
		"--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=OFF", "--character-set-server=utf8mb4",
	}
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	return append(options, own...)
}

func (s *Server) startMySQL(program string, options []string) {
	s.t.Helper()
	config := mysql.NewConfig()
	config.User, config.Passwd, config.Addr, config.DBName = "admin", Password, s.Address, "shop"
	config.MultiStatements, config.Logger = true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	check.OK(s.t, err)
	s.Try = func(query string) (string, error) {
		db := sql.OpenDB(connector)
		defer db.Close()
		var value sql.NullString
		if err := db.QueryRow(query).Scan(&value); !errors.Is(err, sql.ErrNoRows) {
			return value.String, err
		}
		return "", nil
	}
	setUp := check.Write(s.t, s.Dir, "init.sql", "CREATE DATABASE shop;\nCREATE USER admin IDENTIFIED BY '"+Password+"';\n"+
		"GRANT ALL ON *.* TO admin WITH GRANT OPTION;\n")
	s.start(s.command(program, append(options, "--bind-address=127.0.0.1", "--port="+s.port(), "--socket="+filepath.Join(s.Dir, "socket"),
		"--secure-file-priv="+s.Dir, "--init-file="+setUp)...), "SELECT 1")
}
