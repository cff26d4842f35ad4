package bench

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"mcpd/e2e/rig"
	"mcpd/e2e/sql/servers"
	"mcpd/internal/check"
)

// dbhub has its own guard and row limit on, which is the nearest that it comes to ours.
func dbhub(b *testing.B, u *rig.User, url string) *exec.Cmd {
	b.Helper()
	config := u.Write("dbhub.toml", fmt.Sprintf("[[sources]]\nid = 'db'\ndsn = %q\n[[tools]]\nname = 'execute_sql'\nsource = 'db'\nreadonly = true\nmax_rows = 200\n", url))
	return u.NPM("@bytebase/dbhub@1.4.0", "dbhub", "--transport=stdio", "--config="+config)
}

func BenchmarkDatabases(b *testing.B) {
	for _, engine := range []struct {
		name  string
		start func(testing.TB) *servers.Server
		// big makes ten million rows.
		big string
	}{
		{"PostgreSQL", servers.Postgres, "CREATE UNLOGGED TABLE big AS SELECT n, 'row ' || n AS s FROM generate_series(1, 10000000) n"},
		{"MariaDB", servers.MariaDB, "CREATE TABLE big ENGINE = MyISAM AS SELECT seq AS n, concat('row ', seq) AS s FROM seq_1_to_10000000"},
		{"SQLite", servers.SQLite, "CREATE TABLE big AS WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 10000000) SELECT n, 'row ' || n AS s FROM r"},
		{"ClickHouse", servers.ClickHouse, "CREATE TABLE big ENGINE = Log AS SELECT number AS n, concat('row ', toString(n)) AS s FROM numbers(10000000)"},
	} {
		server := engine.start(b)
		u := rig.NewUser(b).Set("MCPD_DB_DB=" + server.URL("admin"))
		if engine.name != "ClickHouse" {
			besideDBHub(b, u, engine.name, server)
		}
		server.Do(engine.big)
		ours := connect(b, u.Command(release("mcpd")))
		ours.call("run_query", `{"connection":"db","sql":"SELECT * FROM big LIMIT 1"}`)
		before := memory(b, ours.Process.Process, "VmHWM")
		took := medians(20, func() {
			check.Has(b, string(ours.call("run_query", `{"connection":"db","sql":"SELECT * FROM big"}`)), "rowCountExact")
		})
		row(engine.name+": `SELECT *` on ten million rows", ms(took[0]), "peak "+mib(memory(b, ours.Process.Process, "VmHWM")), "after one row "+mib(before))
	}
}

func besideDBHub(b *testing.B, u *rig.User, name string, server *servers.Server) {
	b.Helper()
	server.Do("CREATE TABLE small (id integer PRIMARY KEY, name varchar(20))")
	server.Do("INSERT INTO small VALUES (1, 'one'), (2, 'two'), (3, 'three')")
	server.Do("CREATE VIEW named AS SELECT id, name FROM small WHERE name <> ''")
	const small = "SELECT id, name FROM small WHERE id = 2"
	ourArgs := func(sql string) string { return fmt.Sprintf(`{"connection":"db","sql":%q}`, sql) }
	theirArgs := func(sql string) string { return fmt.Sprintf(`{"sql":%q}`, sql) }
	peerCommand := dbhub(b, u, server.URL("admin"))

	firstRow := func(command *exec.Cmd, tool, args string) time.Duration {
		began := time.Now()
		started := connect(b, u.Command(command.Path, command.Args[1:]...))
		defer started.Kill()
		check.Has(b, string(started.call(tool, args)), "two")
		return time.Since(began)
	}
	var ourStarts, theirStarts []time.Duration
	for range 7 {
		ourStarts = append(ourStarts, firstRow(u.Command(release("mcpd")), "run_query", ourArgs(small)))
		theirStarts = append(theirStarts, firstRow(peerCommand, "execute_sql", theirArgs(small)))
	}
	versus(name+": start to the first row", median(ourStarts), "dbhub", median(theirStarts))

	ours, theirs := connect(b, u.Command(release("mcpd"))), connect(b, peerCommand)
	for _, query := range []struct{ title, sql string }{
		{"a warm small query", small},
		{"the same with a function", "SELECT count(*), max(name) FROM small"},
		{"the same through a view", "SELECT * FROM named WHERE id = 2"},
	} {
		took := medians(1000, ours.calling("run_query", ourArgs(query.sql)), theirs.calling("execute_sql", theirArgs(query.sql)))
		versus(name+": "+query.title, took[0], "dbhub", took[1])
	}
}
