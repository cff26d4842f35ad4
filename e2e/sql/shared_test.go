package sql

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/e2e/sql/servers"
	"mcpd/internal/check"
	"mcpd/pkg/database"
	"mcpd/pkg/tokens"
	"mcpd/pkg/tools"
)

func (s *shop) testReads(t *testing.T) {
	client, reads := s.user(t, "admin").Connect(), s.cases(t, "reads")
	for _, read := range reads {
		answer, err := client.Try(t.Context(), "run_query", query(read.sql))
		if err != nil || read.want == "" || !strings.Contains(answer, read.want) || !json.Valid([]byte(answer)) {
			t.Errorf("%s\n got %.600s %v\nwant %s", read.sql, answer, err, read.want)
		}
	}
	t.Log(len(reads), "reads")
}

func (s *shop) testRefusals(t *testing.T) {
	if s.name == "postgres" {
		bystander := rig.NewUser(t).Set("MCPD_DB_DB=" + s.URL("reader") + "?application_name=bystander").Connect()
		bystander.Call("run_query", query("SELECT 1"))
	}
	u, before, refusals := s.user(t, "admin"), s.Do(s.state), s.cases(t, "refusals")
	client := u.Connect()
	for _, refusal := range refusals {
		answer, err := client.Try(t.Context(), "run_query", query(refusal.sql))
		if err == nil || refusal.want == "" || !strings.Contains(err.Error(), "is refused") || !strings.Contains(err.Error(), refusal.want) {
			t.Errorf("%s\n got %.300s %v\nwant %s", refusal.sql, answer, err, refusal.want)
		}
	}
	t.Log(len(refusals), "refusals")
	check.Equal(t, s.Do(s.state), before)
	check.Equal(t, s.visits.Load(), 0)
	_, err := os.Stat(filepath.Join(s.Dir, "written"))
	check.Equal(t, os.IsNotExist(err), true)
	check.Equal(t, strings.Count(u.AuditText(), `"outcome":"refused"`), len(refusals))
	check.Has(t, client.Call("run_query", query("SELECT count(*) FROM orders")), `[["3"]]`)
}

func (s *shop) testSchema(t *testing.T) {
	client := s.user(t, "admin").Connect()
	connections := client.Call("list_connections", "{}")
	check.Has(t, connections, "db: "+s.name+" at ", "database "+s.database)
	check.Lacks(t, connections, "admin", "s3cr")
	check.Has(t, client.Call("list_databases", `{"connection":"DB"}`), s.database+"\n")
	check.Has(t, client.Call("list_tables", fmt.Sprintf(`{"connection":"db","database":%q}`, s.database)), "\norders\n", "\npaid\tview\n", "we'ird; --")

	orders := client.Call("describe_table", table(s.database, "orders"))
	check.Has(t, strings.ToLower(orders), "orders (table)\n  id int", "\n  customer_id int", " not null\n", "primary key: id\n")
	if s.name != "clickhouse" {
		check.Has(t, orders, "(customer_id) REFERENCES ", "customers(id)", "by_status ", "(status, total)")
		check.Has(t, client.Call("describe_table", table(s.database, "customers")), "DEFAULT 'Oslo'")
	} else {
		check.Has(t, orders, "Storage: MergeTree")
	}
	check.Has(t, client.Call("describe_table", table(s.database, "paid")), "paid (view)", "status")
	check.Has(t, client.Call("describe_table", table(s.database, "we'ird; --")), "\n  a ")
	for _, name := range []string{"missing", "orders' OR '1'='1", `orders\' OR 1=1 -- `, "orders; DROP TABLE many", "ord%"} {
		check.Has(t, client.Refused("describe_table", table(s.database, name)), "there is no table", "list_tables")
	}
	for _, name := range []string{"missing", "shop' OR '1'='1", "shop?options=x&readonly=0", `shop\u0000options`} {
		client.Refused("list_tables", `{"connection":"db","database":"`+name+`"}`)
	}
	missing := client.Refused("run_query", query("SELECT * FROM missing"))
	check.Has(t, missing, "db: ", "missing")
	check.Lacks(t, missing, "is up")
}

func (s *shop) testOversized(t *testing.T) {
	u := s.user(t, "admin")
	text := u.Connect().Call("run_query", query(s.wide))
	var answer database.Answer
	check.OK(t, json.Unmarshal([]byte(text), &answer))
	check.Has(t, *answer.Rows[0][0], "xxx…[cut: 1000000 bytes in all]")
	check.Equal(t, answer.Truncated, true)
	check.Equal(t, tokens.Estimate(text) <= tools.MaxResultTokens, true)
	check.Has(t, u.Run("mcpctl", "sql", "db", s.wide).Want(t, 0).Stdout, strings.Repeat("x", 1000000)+"\n")
}

func (s *shop) testStopping(t *testing.T) {
	running := func(want bool) {
		t.Helper()
		if s.running != "" {
			check.Eventually(t, fmt.Sprint("running is ", want), func() bool { return (s.Do(s.running) != "0") == want })
		}
	}
	hasty := s.user(t, "admin").Set("MCPD_SQL_TIMEOUT=1s").Connect()
	check.Has(t, hasty.Refused("run_query", query(s.slow)), "no answer within 1s (MCPD_SQL_TIMEOUT)")
	running(false)
	if s.running == "" {
		return
	}

	// With an hour allowed, only a cancel can be what stops it.
	u := s.user(t, "reader").Set("MCPD_SQL_TIMEOUT=1h")
	client := u.Connect()
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = client.Try(ctx, "run_query", query(s.slow)) }()
	running(true)
	cancel()
	running(false)
	check.Has(t, client.Call("run_query", query("SELECT 1")), `[["1"]]`)
	check.Eventually(t, "the cancel is audited", func() bool { return strings.Contains(u.AuditText(), `"outcome":"cancelled"`) })

	shell := rig.Start(t, u.Command("mcpctl", "sql", "db", s.slow))
	running(true)
	check.OK(t, shell.Process.Signal(syscall.SIGINT))
	check.Equal(t, shell.Status(), 130)
	running(false)

	// The server's own limit ends the query of a process that was killed.
	shell = rig.Start(t, u.Set("MCPD_DB_DB="+s.URL("admin"), "MCPD_SQL_TIMEOUT=3s").Command("mcpctl", "sql", "db", s.slow))
	running(true)
	shell.Kill()
	running(false)
}

func (s *shop) testBurst(t *testing.T) {
	client := s.user(t, "reader").Connect()
	var group sync.WaitGroup
	for n := 1; n <= 30; n++ {
		group.Go(func() {
			answer, err := client.Try(t.Context(), "run_query", query(fmt.Sprintf("SELECT %d FROM paid WHERE id = 1", n)))
			check.Has(t, fmt.Sprint(answer, err), fmt.Sprintf(`[["%d"]]`, n))
		})
	}
	group.Wait()
}

func (s *shop) testHealth(t *testing.T) {
	wrong := strings.Replace(s.URL("admin"), "s3cr", "wrong-s3cr", 1)
	health := rig.NewUser(t).Set("MCPD_DB_MIGHTY="+s.URL("admin"), "MCPD_DB_MEEK="+s.URL("reader"), "MCPD_DB_WRONG="+wrong).Connect().Call("ollama_health", "{}")
	check.Lacks(t, health, "meek", "s3cr", servers.Password)
	if s.name != "sqlite" {
		check.Has(t, health, "the user of connection mighty could write", "Warning: connection wrong: ", "password")
	}
}
