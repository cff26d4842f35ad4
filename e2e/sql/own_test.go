package sql

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/e2e/sql/servers"
	"mcpd/internal/check"
)

// testVouched shows the layers behind the guard, with functions that it has been told to let through.
func (s *shop) testVouched(t *testing.T) {
	before := s.Do(s.state)
	client := s.user(t, "admin").Set("MCPD_SQL_ALLOW_FUNCTIONS=vouched, vouched_writer, pg_try_advisory_lock, get_lock").Connect()
	check.Has(t, client.Call("run_query", query("SELECT vouched()")), `[["7"]]`)
	check.Has(t, strings.ToLower(client.Refused("run_query", query("SELECT vouched_writer()"))), "only transaction")
	// The built-in behind this view stays refused, though it is named.
	check.Has(t, client.Refused("run_query", query("SELECT * FROM locker")), "is refused")
	check.Eventually(t, "its lock is freed", func() bool { return s.Do(s.state) == before })
}

// testNoVerdictIsKept changes a view between two reads of it on one session.
func (s *shop) testNoVerdictIsKept(t *testing.T) {
	client := s.user(t, "admin").Connect()
	s.Do("CREATE VIEW changing AS SELECT 1 AS a")
	client.Call("run_query", query("SELECT * FROM changing"))
	s.Do("DROP VIEW changing; CREATE VIEW changing AS SELECT * FROM locker")
	check.Has(t, client.Refused("run_query", query("SELECT * FROM changing")), "is refused")
}

func testPostgres(t *testing.T, s *shop) {
	t.Run("vouched functions", s.testVouched)
	t.Run("no verdict is kept", s.testNoVerdictIsKept)

	t.Run("a function that lies about being STABLE runs, and the session is reset", func(t *testing.T) {
		before, client := s.Do(s.state), s.user(t, "admin").Connect()
		client.Call("run_query", query("SELECT liar()"))
		check.Equal(t, s.Do(s.state), before)
		check.Lacks(t, client.Call("run_query", query("SHOW work_mem")), "77MB")
	})

	t.Run("schemas and other databases", func(t *testing.T) {
		client := s.user(t, "admin").Connect()
		check.Has(t, client.Call("list_tables", `{"connection":"db","database":"shop"}`), "\nsales.orders\n", "\nsales.\"Mixed Case\"\n", "parts_1\tpartition")
		for _, name := range []string{`sales."Mixed Case"`, "sales.Mixed Case", "Mixed Case", `"sales"."Mixed Case"`} {
			check.Has(t, client.Call("describe_table", table("shop", name)), `sales."Mixed Case" (table)`)
		}
		check.Has(t, client.Call("describe_table", table("shop", "sales.orders")), "only_here")
		check.Has(t, client.Call("describe_table", table("shop", "public.orders")), "customer_id")
		check.Has(t, client.Call("run_query", `{"connection":"db","database":"postgres","sql":"SELECT current_database()"}`), `[["postgres"]]`)
	})

	t.Run("what it takes to write a query is shown", func(t *testing.T) {
		s.Do(`CREATE TYPE tone AS ENUM ('low', 'it''s high'); CREATE TABLE voices ("Day" date PRIMARY KEY, tone tone)`)
		client := s.user(t, "admin").Connect()
		check.Has(t, client.Call("describe_table", table("shop", "voices")), `"Day" date`, `tone ENUM ('low', 'it''s high')`, `Primary key: "Day"`)
		check.Has(t, client.Refused("run_query", query("SELECT 'é',\n  tone,\n  pitch\nFROM voices")), `"pitch" does not exist`, "on line 3")
	})

	t.Run("a dropped session is replaced", func(t *testing.T) {
		client := s.user(t, "reader").Connect()
		client.Call("run_query", query("SELECT 1"))
		s.Do("SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE usename = 'reader'")
		check.Has(t, client.Call("run_query", query("SELECT 2")), `[["2"]]`)
	})

	t.Run("PG settings and the server's own do not change what is read", func(t *testing.T) {
		s.Do("ALTER ROLE reader SET standard_conforming_strings = off; ALTER ROLE reader SET bytea_output = escape")
		u := s.user(t, "reader").Set("PGSERVICE=missing", "PGOPTIONS=-c search_path=sales", "PGTZ=Asia/Tokyo", "PGSSLMODE=verify-full")
		check.Has(t, u.Connect().Call("run_query", query(`SELECT current_schema, current_setting('TimeZone'), '\', 'a'::bytea`)), `[["public","UTC","\\","\\x61"]]`)

		passwords := check.Write(t, u.Home, ".pgpass", "*:*:*:*:s3cr/t@pw\n")
		u.Set("PGPASSWORD=s3cr/t@pw", "MCPD_DB_DB=postgres://reader@"+s.Address+"/shop")
		check.Has(t, u.Run("mcpctl", "sql", "db", "SELECT 1").Want(t, 1).Stderr, "password")
		u.Set("MCPD_DB_DB=postgres://reader@"+s.Address+"/shop?passfile="+passwords).Run("mcpctl", "sql", "db", "SELECT 1").Want(t, 0)
	})

	t.Run("an error after some rows is an error", func(t *testing.T) {
		check.Has(t, s.user(t, "admin").Connect().Refused("run_query", query("SELECT 1 / (5000 - n) FROM many")), "division by zero")
	})
}

func testMySQL(t *testing.T, s *shop) {
	t.Run("vouched functions", s.testVouched)
	t.Run("no verdict is kept", s.testNoVerdictIsKept)

	t.Run("a view that cannot be checked is refused", func(t *testing.T) {
		reader := s.user(t, "reader").Connect()
		check.Has(t, reader.Call("run_query", query("SELECT count(*) FROM report")), `[["2"]]`)
		check.Has(t, reader.Refused("run_query", query("SELECT * FROM by_function")), "act()")
		check.Has(t, reader.Refused("run_query", query("SELECT * FROM by_hidden")), "other.hidden", "no grant on it")
		blind := s.user(t, "blind")
		check.Has(t, blind.Connect().Refused("run_query", query("SELECT * FROM paid")), "SHOW VIEW", "MCPD_SQL_ALLOW_FUNCTIONS")
		check.Has(t, blind.Set("MCPD_SQL_ALLOW_FUNCTIONS=shop.paid").Connect().Call("run_query", query("SELECT count(*) FROM paid")), `[["2"]]`)
	})

	t.Run("a dropped session is replaced, and a kept one sees new rows", func(t *testing.T) {
		client := s.user(t, "reader").Connect()
		s.Do("CREATE TABLE growing (a int)")
		check.Has(t, client.Call("run_query", query("SELECT count(*) FROM growing")), `[["0"]]`)
		s.Do("INSERT INTO growing VALUES (1)")
		check.Has(t, client.Call("run_query", query("SELECT count(*) FROM growing")), `[["1"]]`)
		id := s.Do("SELECT max(id) FROM information_schema.processlist WHERE user = 'reader'")
		s.Do("KILL " + id)
		check.Eventually(t, "it is gone", func() bool { return s.Do("SELECT count(*) FROM information_schema.processlist WHERE id = "+id) == "0" })
		check.Has(t, client.Call("run_query", query("SELECT 2")), `[["2"]]`)
	})

	t.Run("a result that the server cut says so, and the next does not", func(t *testing.T) {
		client := s.user(t, "admin").Connect()
		cut := client.Call("run_query", query("SELECT length(group_concat(repeat('x', 500))) FROM many"))
		check.Has(t, cut, `"truncated":true`, "the server warns: ", "GROUP_CONCAT")
		check.Has(t, client.Call("run_query", query("SELECT 1")), `"truncated":false}`)
		check.Has(t, client.Call("run_query", query("SELECT 'a' + 1")), `"truncated":false,"notes":["the server warns: `)
		client.Refused("run_query", query("SELECT 'a' + 1, (SELECT n FROM many)"))
		check.Has(t, client.Call("run_query", query("SELECT 1")), `"truncated":false}`)
		// MariaDB stops at its limit, where MySQL fails.
		const series = "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 5000) SELECT count(*) FROM n"
		if answer, err := client.Try(t.Context(), "run_query", query(series)); s.name == "mariadb" {
			check.Has(t, answer, `"truncated":true`, "max_recursive_iterations")
		} else {
			check.Fails(t, err, "cte_max_recursion_depth")
		}
	})

	t.Run("a socket, and a URL with no database", func(t *testing.T) {
		u := rig.NewUser(t).Set("MCPD_DB_DB=" + strings.TrimSuffix(s.URL("admin"), "shop") + "?socket=" + filepath.Join(s.Dir, "socket"))
		check.Has(t, u.Run("mcpctl", "sql", "db", "SELECT * FROM orders").Want(t, 1).Stderr, "list_databases")
		check.Has(t, u.Run("mcpctl", "sql", "db", "SELECT * FROM shop.locker").Want(t, 1).Stderr, "get_lock()")
		check.Has(t, u.Run("mcpctl", "sql", "db", "-d", "shop", "SELECT count(*) FROM orders").Want(t, 0).Stdout, "\n3\n")
	})

	t.Run("TLS that was asked for is checked", func(t *testing.T) {
		u := rig.NewUser(t).Set("MCPD_DB_DB=" + s.URL("admin") + "?tls=true")
		check.Has(t, strings.ToLower(u.Run("mcpctl", "sql", "db", "SELECT 1").Want(t, 1).Stderr), "tls")
	})

	t.Run("the gate follows the server's sql_mode", func(t *testing.T) {
		s.Do("SET GLOBAL sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES', GLOBAL sql_select_limit = 1")
		client := s.user(t, "admin").Connect()
		check.Has(t, client.Call("run_query", query(`SELECT 'C:\', "id" FROM "paid" ORDER BY 2`)), `[["C:\\","1"],["C:\\","3"]]`)
		check.Has(t, client.Call("run_query", query(`SELECT count(*) FROM report`)), `[["2"]]`)
		check.Has(t, client.Refused("run_query", query(`SELECT '\', sleep(60) -- '`)), "sleep()")
		check.Has(t, client.Refused("run_query", query(`SELECT * FROM "outer_view"`)), "get_lock()")
		check.Has(t, client.Call("describe_table", table("shop", "we'ird; --")), "\n  a ")
	})
}

func testClickHouse(t *testing.T, s *shop) {
	t.Run("users that are read-only already", func(t *testing.T) {
		for name, readonly := range map[string]string{"reader": "1", "tuner": "2"} {
			answer := s.user(t, name).Connect().Call("run_query", query("SELECT value FROM system.settings WHERE name = 'readonly'"))
			check.Has(t, answer, `[["`+readonly+`"]]`)
			check.Equal(t, strings.Contains(answer, "may have cut this result"), name == "tuner")
		}
	})

	t.Run("an error after the first megabyte is an error", func(t *testing.T) {
		client := s.user(t, "admin").Connect()
		const text = "arrayStringConcat(arrayMap(i -> 'x', range(1000 + throwIf(number = 5000))))"
		for _, columns := range []string{text, text + ", 1", "1, " + text} {
			check.Has(t, client.Refused("run_query", query("SELECT "+columns+" FROM system.numbers SETTINGS max_block_size = 100")), "throwIf")
		}
	})

	t.Run("a vouched view", func(t *testing.T) {
		client := s.user(t, "admin").Set("MCPD_SQL_ALLOW_FUNCTIONS=shop.sleeper").Connect()
		check.Has(t, client.Call("run_query", query("SELECT * FROM outer_view")), `[["0"]]`)
	})

	t.Run("something else on the port", func(t *testing.T) {
		u := rig.NewUser(t).Set("MCPD_DB_DB=clickhouse://" + s.bait)
		check.Has(t, u.Run("mcpctl", "sql", "db", "SELECT 1").Want(t, 1).Stderr, "404", "HTTP port")
	})
}

func testSQLite(t *testing.T, s *shop) {
	t.Run("a missing file is not made", func(t *testing.T) {
		u := rig.NewUser(t)
		check.Has(t, u.Set("MCPD_DB_DB=sqlite://"+u.Root+"/no.db").Run("mcpctl", "sql", "db", "SELECT 1").Want(t, 1).Stderr, "no readable file no.db")
		made, _ := filepath.Glob(filepath.Join(u.Root, "*"))
		check.Equal(t, len(made), 0)
	})

	t.Run("a query that uses up its memory fails alone", func(t *testing.T) {
		client := s.user(t, "admin").Connect()
		check.Has(t, client.Refused("run_query", query("SELECT randomblob(900000000)")), "memory")
		check.Has(t, client.Call("run_query", query("SELECT 1")), `[["1"]]`)
	})

	t.Run("a file that is replaced is read anew", func(t *testing.T) {
		first, second := servers.SQLite(t), servers.SQLite(t)
		first.Do("CREATE TABLE t AS SELECT 'old' AS a")
		second.Do("CREATE TABLE t AS SELECT 'new' AS a")
		client := rig.NewUser(t).Set("MCPD_DB_DB=" + first.URL("")).Connect()
		check.Has(t, client.Call("run_query", query("SELECT a FROM t")), "old")
		check.OK(t, os.Rename(filepath.Join(second.Dir, "shop.db"), filepath.Join(first.Dir, "shop.db")))
		check.Has(t, client.Call("run_query", query("SELECT a FROM t")), "new")
	})

	t.Run("a writer's log is read, and the writer is not held up", func(t *testing.T) {
		client := s.user(t, "admin").Connect()
		client.Call("run_query", query("SELECT * FROM many"))
		s.Do("PRAGMA journal_mode = wal; INSERT INTO customers VALUES (3, 'three', NULL)")
		check.Has(t, client.Call("run_query", query("SELECT count(*) FROM customers")), `[["3"]]`)
	})
}
