package bench

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/tools"
)

// task is one use of a tool. Each {n} in its arguments becomes a number that no other call has.
type task struct {
	tool, input, args string
	// prepare, if set, runs untimed before each call.
	prepare func()
}

func tasksIn(w *workplace) []task {
	repo, shop := `{"repo":"`+w.repository+`",`, `{"repo":"acme/shop",`
	return []task{
		{tool: "ollama_chat", input: "5 files", args: `{"prompt":"Sum up {n}","files":["src/*.go"],"max_parts":500}`},
		{tool: "ollama_chat", input: "1,000 rows", args: `{"prompt":"Sum up {n}","files":["sql:db:SELECT * FROM events"],"max_parts":500}`},
		{tool: "ollama_review_code", input: "5 files", args: `{"focus":"{n}","files":["src/*.go"],"max_parts":500}`},
		{tool: "ollama_review_code", input: "the same, cached", args: `{"files":["src/*.go"],"max_parts":500}`},
		{tool: "ollama_review_code", input: "a diff of 5 files", args: `{"focus":"{n}","files":["diff:` + w.repository + `"]}`},
		{tool: "ollama_explain_error", input: "a CI log of 2,000 lines", args: `{"error":"Failure {n}","files":["ci:acme/shop#7"],"max_parts":500}`},
		{tool: "ollama_job", args: `{}`},
		{tool: "ollama_list_models", input: "5 models", args: `{}`},
		{tool: "ollama_health", args: `{}`},
		{tool: "list_files", input: "1,000 files", args: `{"path":"` + w.repository + `","pattern":"**/*.go"}`},
		{tool: "read_file", input: "5 kB", args: `{"path":"one.go"}`},
		{tool: "git_clone", input: "1,000 files", args: `{"repo":"acme/shop"}`, prepare: func() { check.OK(w.b, os.RemoveAll(w.clone)) }},
		{tool: "git_clone", input: "an update", args: `{"repo":"acme/shop"}`},
		{tool: "git_read", input: "status", args: repo + `"op":"status"}`},
		{tool: "git_read", input: "diff", args: repo + `"op":"diff"}`},
		{tool: "git_write", input: "add", args: shop + `"op":"add","paths":["."]}`, prepare: w.editClone},
		{tool: "git_write", input: "commit", args: shop + `"op":"commit","message":"Edit"}`, prepare: w.stageInClone},
		{tool: "git_write", input: "push", args: shop + `"op":"push"}`, prepare: w.commitInClone},
		{tool: "github_read", input: "a diff of 100 files", args: shop + `"op":"pr_diff","number":7}`},
		{tool: "github_read", input: "30 comments", args: shop + `"op":"issue_view","number":3}`},
		{tool: "github_read", input: "the end of that log", args: shop + `"op":"check_log","number":7}`},
		{tool: "github_write", input: "a comment of 1 kB", args: shop + `"op":"comment","number":7,"body":"` + strings.Repeat("Some words", 100*w.scale) + `"}`},
		{tool: "list_connections", args: `{}`},
		{tool: "list_databases", args: `{"connection":"db"}`},
		{tool: "list_tables", input: "50 tables", args: `{"connection":"db","database":"shop"}`},
		{tool: "describe_table", input: "10 columns", args: `{"connection":"db","database":"shop","table":"table1"}`},
		{tool: "run_query", input: "1,000 rows", args: `{"connection":"db","sql":"SELECT * FROM events"}`},
		{tool: "search_posts", input: "2 MB", args: `{"query":"read buffer"}`},
		{tool: "get_post", args: `{"slug":"post-7"}`},
		{tool: "list_posts", args: `{"tag":"go"}`},
	}
}

// BenchmarkWide times every tool through each interface, on the usual input and on ten times that.
func BenchmarkWide(b *testing.B) {
	var (
		tasks []task
		cells = map[int][]string{}
	)
	for _, scale := range []int{1, 10} {
		w := newWorkplace(b, scale)
		local, remote := connect(b, w.Command(release("mcpd"))), serveHTTP(b, w.User)
		caller, err := remote.dial(statelessEra, bearer)
		check.OK(b, err)
		tasks = tasksIn(w)
		for i, task := range tasks {
			cells[i] = append(cells[i], task.times(w, local, caller)...)
		}
		row(fmt.Sprintf("Peak memory after all, at %d times the usual", scale),
			"stdio "+mib(memory(b, local.Process.Process, "VmHWM")), "HTTP "+mib(memory(b, remote.Process.Process, "VmHWM")))
		caller.Close()
	}
	row("Milliseconds", "stdio", "HTTP", "mcpctl", "10x: stdio", "HTTP", "mcpctl")
	for i, task := range tasks {
		row(strings.TrimSuffix("`"+task.tool+"`, "+task.input, ", "), cells[i]...)
	}
	for _, tool := range tools.All() {
		if !slices.ContainsFunc(tasks, func(t task) bool { return t.tool == tool.Name }) {
			b.Errorf("%s is not timed", tool.Name)
		}
	}
}

// times returns the medians over stdio, over HTTP, and of a whole run of mcpctl.
func (t task) times(w *workplace, local *stdio, caller *httpCaller) (cells []string) {
	args := func() string { return strings.ReplaceAll(t.args, "{n}", w.next()) }
	overHTTP := !strings.HasSuffix(t.tool, "_write")
	ways := []func(){
		func() { local.call(t.tool, args()) },
		func() {
			if overHTTP {
				check.OK(w.b, caller.call(t.tool, args()))
			}
		},
		func() {
			// A result that says what it left out exits 3.
			if out := rig.Run(w.b, w.Command(release("mcpctl"), "call", t.tool, args())); out.Status != 3 {
				out.Want(w.b, 0)
			}
		},
	}
	prepare, rounds := func() { w.Model.Chats() }, 21
	if t.prepare != nil {
		prepare, rounds = t.prepare, 5
	}
	for _, took := range mediansAfter(prepare, rounds, ways...) {
		cells = append(cells, strings.TrimSuffix(ms(took.Round(10*time.Microsecond)), " ms"))
	}
	if !overHTTP {
		cells[1] = "never"
	}
	return cells
}
