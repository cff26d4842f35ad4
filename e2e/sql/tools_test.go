package sql

import (
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/e2e/sql/servers"
	"mcpd/internal/check"
	"mcpd/pkg/database"
)

// withFile is a user whose connection db is a SQLite file.
func withFile(t *testing.T) *rig.User {
	t.Helper()
	file := servers.SQLite(t)
	file.Do(`CREATE TABLE t AS WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 12000) SELECT n, 'row-' || n AS s FROM r`)
	return rig.NewUser(t).Set("MCPD_DB_DB=" + file.URL(""))
}

func TestBadURLsStopTheStart(t *testing.T) {
	for address, want := range map[string]string{
		"sqlserver://sa:hunter2@localhost/db":          "postgres://, mysql://, mariadb://, clickhouse://, sqlite://",
		"host=localhost password=hunter2":              "not supported",
		"postgres://u:hunter2/x@localhost/db":          "percent-encoded",
		"postgres://u:123/hunter2@localhost/db":        "percent-encoded",
		"mysql://u:hunter2@localhost/db?ssl-mode=on":   "tls, ca, socket",
		"clickhouse://u:hunter2@localhost/db?tls=sure": "tls=true",
		"sqlite://hunter2.db":                          "absolute path",
	} {
		stderr := rig.NewUser(t).Set("MCPD_DB_SHOP="+address).Run("mcpd").Want(t, 2).Stderr
		check.Has(t, stderr, "MCPD_DB_SHOP", want)
		check.Lacks(t, stderr, "hunter2")
	}
}

func TestServersThatAreDownOrSilentFailAlone(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check.OK(t, err)
	defer silent.Close()
	u := withFile(t).Set("MCPD_SQL_TIMEOUT=1h")
	schemes := []string{"postgres", "mysql", "clickhouse"}
	for _, scheme := range schemes {
		u.Set(fmt.Sprintf("MCPD_DB_DOWN_%s=%[1]s://u:hunter2@%s/d", scheme, rig.FreeAddress(t)),
			fmt.Sprintf("MCPD_DB_SILENT_%s=%[1]s://u:hunter2@%s/d", scheme, silent.Addr()))
	}
	client, report := u.Connect(), u.Run("mcpd", "check").Want(t, 0).Stdout
	for _, scheme := range schemes {
		failure := client.Refused("run_query", `{"connection":"down_`+scheme+`","sql":"SELECT 1"}`)
		check.Has(t, failure, "down_"+scheme+": ", "Check that the server at 127.0.0.1:")
		check.Lacks(t, failure, "hunter2")
		check.Has(t, report, "connection down_"+scheme, "connection silent_"+scheme+": no answer within 2s")
		// The gate needs no server.
		check.Has(t, client.Refused("run_query", `{"connection":"silent_`+scheme+`","sql":"DELETE FROM t"}`), "not a read")
	}
	check.Has(t, client.Call("run_query", query("SELECT 1")), `[["1"]]`)
	check.Lacks(t, report+client.Call("list_connections", "{}")+client.Server.Err.String(), "hunter2")
}

func TestAHostThatDoesNotResolve(t *testing.T) {
	for _, scheme := range []string{"postgres", "mysql", "clickhouse"} {
		// The name is malformed, so no resolver is asked.
		u := rig.NewUser(t).Set("GODEBUG=netdns=go", "MCPD_DB_DB="+scheme+"://u@no..such/d")
		check.Has(t, u.Run("mcpctl", "sql", "db", "SELECT 1").Want(t, 1).Stderr, "Check that the server at no..such is up")
	}
}

func TestHTTPSeesOnlyItsOwnConnections(t *testing.T) {
	u := withFile(t).Set("MCPD_DB_PRIVATE=postgres://u@" + rig.FreeAddress(t) + "/d")
	check.Equal(t, slices.Contains(u.ConnectHTTP().ToolNames(), "run_query"), false)

	client := u.Set("HTTP_DATABASES=db").ConnectHTTP()
	check.Has(t, client.Call("run_query", query("SELECT 1")), `[["1"]]`)
	check.Equal(t, client.Call("list_connections", "{}"), "db: sqlite at shop.db, database main\n")
	check.Lacks(t, client.Call("ollama_health", "{}"), "private")
	const unknown = `there is no connection "private". The connections are: db`
	check.Equal(t, client.Refused("list_databases", `{"connection":"private"}`), unknown)
	check.Equal(t, client.Refused("ollama_chat", `{"prompt":"Sum up","files":["sql:private:SELECT 1"]}`), unknown)
}

func TestSource(t *testing.T) {
	u := withFile(t)
	client := u.Connect()
	answer := client.Call("ollama_chat", `{"prompt":"Sum up","files":["sql:db:SELECT s, NULL, 'a:b#L1' FROM t WHERE n <= 300"]}`)
	check.Lacks(t, answer, "row-", "[note]")
	check.Has(t, u.Model.Chats()[0].Prompt, "row-1\tNULL\ta:b#L1\n", "row-300\t")
	check.Has(t, client.Refused("ollama_chat", `{"prompt":"Sum up","files":["sql:db:DELETE FROM t"]}`), "not a read")
	check.Has(t, client.Refused("ollama_chat", `{"prompt":"Sum up","files":["sql:db"]}`), "sql:CONNECTION:SELECT")

	var queries []string
	for _, entry := range u.Audit() {
		if entry.Tool == "run_query" {
			queries = append(queries, fmt.Sprintf("%s %s %.9s %t %s", entry.Identity, entry.Args["connection"], entry.Args["sql"], entry.OK, entry.Outcome))
		}
	}
	check.Equal(t, queries, []string{`stdio "db" "SELECT s true `, `stdio "db" "DELETE F false refused`})

	const more = "first 10000 of more than 10000 rows"
	check.Has(t, u.Run("mcpctl", "ask", "Sum up", "-f", "sql:db:SELECT s FROM t").Want(t, 3).Stderr, more)
	var prompts strings.Builder
	for _, chat := range u.Model.Chats() {
		prompts.WriteString(chat.Prompt)
	}
	check.Has(t, prompts.String(), more, "row-10000\n")
	check.Lacks(t, prompts.String(), "row-10001")
}

func TestResultsStayWholeJSON(t *testing.T) {
	client := withFile(t).Connect()
	for sql, want := range map[string]string{
		"SELECT n, printf('%.5000c', '\"') FROM t WHERE n <= 200": "[cut: 5000 bytes in all]",
		"SELECT n, printf('%.20000c', '7') FROM t WHERE n <= 3":   `"rowCount":3,"truncated":true,"notes":["values cut at a mark: 3.`,
		"SELECT randomblob(100000)":                               "[cut: 100000 bytes in all]",
		"SELECT replace(printf('%.50000c', 'x'), 'x', '😀')":       "😀…[cut: 200000 bytes in all]",
		"SELECT n" + strings.Repeat(", n*n", 1500) + " FROM t":    "these are the first",
		"SELECT 'ghp_' || printf('%.36c', 'a')":                   `[["[redacted GitHub token]"]],"rowCount":1,"truncated":false,"notes":["credentials redacted: 1"]`,
	} {
		text := client.Call("run_query", query(sql))
		check.OK(t, json.Unmarshal([]byte(text), &database.Answer{}))
		check.Has(t, text, want)
	}
}

func TestLimitsOfAStatement(t *testing.T) {
	client := withFile(t).Connect()
	nested := func(levels int) string {
		return query("SELECT " + strings.Repeat("(", levels) + "1" + strings.Repeat(")", levels) + " AS a")
	}
	check.Has(t, client.Call("run_query", nested(200)), `[["1"]]`)
	check.Has(t, client.Refused("run_query", nested(60_000)), "200 levels")
	check.Has(t, client.Refused("run_query", query("SELECT 1"+strings.Repeat(" ", 256<<10))), "256 KiB")
	check.Has(t, client.Refused("run_query", query("SELECT 1\x00")), "NUL")
}

func TestShell(t *testing.T) {
	u := withFile(t)
	const sql = "SELECT n, NULL AS none, 'a' || char(9, 27) AS odd FROM t WHERE n = 10"
	check.Equal(t, u.Run("mcpctl", "sql", "db", sql).Want(t, 0).Stdout, "n\tnone\todd\n10\t\\N\ta\\t\\u001b\n")
	onTerminal := u.Run(rig.Need(t, "script"), "-qec", rig.Binary(t, "mcpctl")+` sql db "`+sql+`"`, "/dev/null").Want(t, 0).Stdout
	check.Has(t, onTerminal, "n   none  odd\r\n10  NULL  a\\t\\u001b\r\n(1 row)")
	const tall = "SELECT '山田' AS a, 'x' || char(10) || 'y' AS b, 'NULL' AS c"
	onTerminal = u.Run(rig.Need(t, "script"), "-qec", rig.Binary(t, "mcpctl")+` sql db "`+tall+`"`, "/dev/null").Want(t, 0).Stdout
	check.Has(t, onTerminal, "a     b   c\r\n山田  x↵  'NULL'\r\n      y\r\n")
	check.Has(t, u.Run("mcpctl", "sql", "db", "SELECT n FROM t WHERE n <= 500", "--limit", "500").Want(t, 0).Stdout, "\n500\n")
	check.Has(t, u.Run("mcpctl", "sql", "db", "SELECT 1", "--limit", "10001").Want(t, 2).Stderr, "1 to 10000")

	var answer database.Answer
	check.OK(t, json.Unmarshal([]byte(u.Pipe(sql, "mcpctl", "sql", "db", "-", "--json").Want(t, 0).Stdout), &answer))
	check.Equal(t, answer.Rows, [][]*string{{new("10"), nil, new("a\t\x1b")}})

	check.Has(t, u.Run("mcpctl", "sql", "db", "SELECT n FROM t").Want(t, 3).Stderr, "note: these are the first 200 of more than 10000 rows")
	check.Has(t, u.Run("mcpctl", "sql", "db", "DROP TABLE t").Want(t, 1).Stderr, "DROP is not a read")
	check.Has(t, u.Run("mcpctl", "sql", "db").Want(t, 2).Stderr, "a connection and one statement")
	check.Has(t, rig.NewUser(t).Run("mcpctl", "sql", "db", "SELECT 1").Want(t, 2).Stderr, "MCPD_DB_<NAME>")
}
