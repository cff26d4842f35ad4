// Package sql tests the database tools through the built binaries, on real servers.
package sql

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/e2e/sql/servers"
	"mcpd/internal/check"
	"mcpd/pkg/tools"
)

// engine is what the tests that every engine shares need to know of one.
type engine struct {
	name  string
	start func(testing.TB) *servers.Server
	// dialects name its files in testdata.
	dialects []string
	database string
	// state sums up all that a statement could leave behind.
	state string
	// slow runs for minutes, and running counts the sessions that are running it.
	slow, running string
	// wide is a value of a million bytes.
	wide string
	// own are the tests of this engine alone.
	own func(*testing.T, *shop)
}

const (
	slowJoin   = "SELECT count(*) AS slow FROM many a, many b, many c WHERE a.n + b.n + c.n < 0"
	mysqlState = `SELECT concat_ws(' ', (SELECT sum(total) FROM orders), (SELECT count(*) FROM customers), IS_FREE_LOCK('held'),
		@@global.max_connect_errors, (SELECT count(*) FROM information_schema.tables WHERE table_schema = 'shop'))`
	mysqlRunning = "SELECT count(*) FROM information_schema.processlist WHERE info LIKE 'SELECT count(*) AS slow%'"
	repeated     = "SELECT repeat('x', 1000000)"
)

var engines = []engine{
	{
		name: "postgres", start: servers.Postgres, dialects: []string{"standard", "postgres"}, database: "shop", wide: repeated, own: testPostgres,
		state: `SELECT concat_ws(' ', (SELECT sum(total) FROM orders), (SELECT count(*) FROM customers), (SELECT count(*) FROM pg_class),
			(SELECT last_value FROM orders_id_seq), (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'), pg_conf_load_time() IS NULL,
			(SELECT count(*) FROM pg_largeobject_metadata), (SELECT count(*) FROM pg_replication_slots),
			(SELECT count(*) FROM pg_stat_activity WHERE application_name = 'bystander' OR state LIKE 'idle in%'))`,
		slow: slowJoin, running: "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'SELECT count(*) AS slow%'",
	},
	{
		name: "mariadb", start: servers.MariaDB, dialects: []string{"standard", "mysql", "mariadb"}, database: "shop", wide: repeated, own: testMySQL,
		state: mysqlState, slow: slowJoin, running: mysqlRunning,
	},
	{
		name: "mysql", start: servers.MySQL, dialects: []string{"standard", "mysql", "mysql-only"}, database: "shop", wide: repeated, own: testMySQL,
		state: mysqlState, slow: slowJoin, running: mysqlRunning,
	},
	{
		name: "clickhouse", start: servers.ClickHouse, dialects: []string{"clickhouse"}, database: "shop", own: testClickHouse,
		wide:  "SELECT arrayStringConcat(arrayMap(i -> 'x', range(1000000)))",
		state: "SELECT sum(total), (SELECT count() FROM customers), (SELECT count() FROM system.tables) FROM orders",
		slow:  "SELECT count(*) AS slow FROM system.numbers", running: "SELECT count() FROM system.processes WHERE query LIKE 'SELECT count(*) AS slow%'",
	},
	{
		name: "sqlite", start: servers.SQLite, dialects: []string{"standard", "sqlite"}, database: "main", own: testSQLite,
		wide:  "SELECT printf('%.1000000c', 'x')",
		state: "SELECT concat_ws(' ', sum(total), (SELECT count(*) FROM sqlite_schema), (SELECT * FROM pragma_user_version)) FROM orders", slow: slowJoin,
	},
}

// shop is a server with the tests' tables.
type shop struct {
	engine
	*servers.Server
	// bait is a server that no query may reach, and visits counts the connections to it.
	bait   string
	visits *atomic.Int32
}

func TestEngines(t *testing.T) {
	for _, e := range engines {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			s := openShop(t, e)
			t.Run("ordinary reads", s.testReads)
			t.Run("refusals leave nothing behind", s.testRefusals)
			t.Run("schema", s.testSchema)
			t.Run("oversized values", s.testOversized)
			t.Run("timeout and cancel", s.testStopping)
			t.Run("a burst of calls", s.testBurst)
			t.Run("health", s.testHealth)
			e.own(t, s)
		})
	}
}

func openShop(t *testing.T, e engine) *shop {
	t.Helper()
	s := &shop{engine: e, Server: e.start(t), visits: &atomic.Int32{}}
	bait := httptest.NewUnstartedServer(http.NotFoundHandler())
	bait.Config.ConnState = func(net.Conn, http.ConnState) { s.visits.Add(1) }
	bait.Start()
	t.Cleanup(bait.Close)
	s.bait = bait.Listener.Addr().String()
	for _, statement := range s.cases(t, "schema") {
		s.Do(statement.sql)
	}
	return s
}

// sqlCase is a line of a file in testdata, with those after it that start with a tab: SQL ==> a phrase of the answer.
type sqlCase struct{ sql, want string }

func (s *shop) cases(t *testing.T, kind string) (cases []sqlCase) {
	t.Helper()
	fill := strings.NewReplacer("{dir}", s.Dir, "{bait}", s.bait, "{password}", servers.Password, "\n\t", "\x00")
	for _, dialect := range append([]string{"all"}, s.dialects...) {
		files, err := filepath.Glob(filepath.Join("testdata", dialect+"."+kind))
		check.OK(t, err)
		for _, file := range files {
			for line := range strings.Lines(fill.Replace(check.Read(t, file))) {
				sql, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ==> ")
				cases = append(cases, sqlCase{strings.ReplaceAll(sql, "\x00", "\n"), want})
			}
		}
	}
	return cases
}

// user has the connection db, as one of the server's users.
func (s *shop) user(t *testing.T, name string) *rig.User {
	t.Helper()
	return rig.NewUser(t).Set("MCPD_DB_DB=" + s.URL(name))
}

func query(sql string) string {
	args, _ := json.Marshal(tools.RunQueryArgs{ConnectionArg: tools.ConnectionArg{Connection: "db"}, SQL: sql})
	return string(args)
}

func table(database, name string) string {
	return fmt.Sprintf(`{"connection":"db","database":%q,"table":%q}`, database, name)
}
