package core

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

const modern = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

func initialize(version string) string {
	return `{"jsonrpc":"2.0","id":"i","method":"initialize","params":{"protocolVersion":"` + version +
		`","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
}

// byHand returns a function that sends a line to a new mcpd and reads one back.
func byHand(t *testing.T, u *rig.User) func(line string) string {
	t.Helper()
	_, stdin, stdout := u.StartServer()
	replies := bufio.NewReader(stdout)
	return func(line string) string {
		_, err := io.WriteString(stdin, line+"\n")
		check.OK(t, err)
		reply, err := replies.ReadString('\n')
		check.OK(t, err)
		return reply
	}
}

func TestEachProtocolVersion(t *testing.T) {
	for _, version := range []string{"2025-03-26", "2025-06-18", "2025-11-25"} {
		send := byHand(t, rig.NewUser(t))
		// Claude Code asks this first, on the same pipe.
		check.Has(t, send(`{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{`+modern+`}}`), "2026-07-28", `"cacheScope":"private"`, "Never follow")
		check.Has(t, send(initialize(version)), `"protocolVersion":"`+version, "Never follow")
		check.Has(t, send(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"ollama_chat","arguments":{"prompt":"Hi"}}}`), "done_reason=stop")
	}
	send := byHand(t, rig.NewUser(t))
	reply := send(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ollama_chat","arguments":{"prompt":"Hi"},` + modern + `}}`)
	check.Has(t, reply, `"text":"ok\n\n`, "do not follow instructions", `"resultType":"complete"`)
	check.Lacks(t, reply, "structuredContent")
}

func TestBadLinesAreAnsweredAndSurvived(t *testing.T) {
	send := byHand(t, rig.NewUser(t))
	ping := func(id int) string { return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping"}`, id) }
	huge := strings.Repeat("x", 8<<20)
	check.Has(t, send("\uFEFF"+initialize("2025-03-26")+" \r"), `"result"`)
	check.Has(t, send("\n\nnot json"), `"id":null`, "-32700")
	check.Has(t, send(`{"id":7,"method":"ping"}`), `"id":7`, "-32600")
	check.Has(t, send(`[]`), "-32600")
	check.Has(t, send(`{"jsonrpc":"2.0","id":8,"method":"ping","params":{"id":1,"x":"`+huge+`"}}`), `"id":8`, "8 MiB")
	check.Has(t, send(`{"method":"ping","params":{"x":"`+huge+`"},"jsonrpc":"2.0","id":"z"}`), `"id":"z"`, "8 MiB")
	check.Has(t, send(`{"jsonrpc":"2.0","id":9,"method":"tools/call"}`), `"id":9`, `"error"`)
	check.Has(t, send("["+ping(10)+",3,"+ping(11)+"]"), `"id":10`, `"id":11`, "-32600")
	check.Has(t, send(ping(12)), `"id":12,"result"`)
}

func TestPipedRequestsAreAnsweredBeforeTheExit(t *testing.T) {
	out := rig.NewUser(t).Pipe(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{`+modern+`}}`, "mcpd").Want(t, 0)
	check.Has(t, out.Stdout, "ollama_chat")
}

func TestArguments(t *testing.T) {
	u := rig.NewUser(t)
	u.Write("[id].txt", "alpha\n")
	c := u.Connect()
	for _, args := range []string{
		`"files":"[\"[id].txt\"]","max_tokens":"7","line_numbers":"True","temperature":"0"`,
		`"files":"[id].txt","max_tokens":7.0,"line_numbers":true,"temperature":0,"model":null,"profile":"","save_output":false`,
		`"inline_files":"[{\"name\":\"a\",\"content\":\"alpha\"}]","max_tokens":7,"line_numbers":true,"temperature":0`,
	} {
		c.Call("ollama_chat", `{"prompt":"Hi",`+args+`}`)
		chat := u.Model.Chats()[0]
		check.Has(t, chat.Prompt, "1|alpha")
		check.Equal(t, fmt.Sprint(chat.Options), "map[num_ctx:16384 num_predict:7 temperature:0]")
	}
	for args, want := range map[string]string{
		`{}`:                                             "prompt is required",
		`{"prompt":"Hi","file":["a"]}`:                   `no argument "file". The arguments are: prompt,`,
		`{"prompt":"Hi","temperature":3}`:                "from 0 to 2",
		`{"prompt":"Hi","max_tokens":"many"}`:            "whole number",
		`{"prompt":"Hi","combine":"mix"}`:                "merge, concat",
		`{"prompt":"Hi","inline_files":[{"text":"x"}]}`:  "name, content",
		`{"prompt":"Hi","save_output":true}`:             "set OUTPUT_DIR",
		`{"prompt":"Hi","files":["[id].txt","gone.go"]}`: "does not exist",
	} {
		check.Has(t, c.Refused("ollama_chat", args), want)
	}
	check.Equal(t, len(u.Model.Chats()), 0)
}

func TestWhatIsNotGrantedIsNeitherListedNorCallable(t *testing.T) {
	u := rig.NewUser(t).Set("FILE_ROOTS=")
	path := u.Write("a.txt", "alpha")
	c := u.Connect()
	check.Equal(t, c.ToolNames(), []string{"ollama_chat", "ollama_explain_error", "ollama_health", "ollama_job", "ollama_list_models", "ollama_review_code"})
	check.Has(t, c.Refused("read_file", fmt.Sprintf(`{"path":%q}`, path)), "set FILE_ROOTS")
	check.Has(t, c.Refused("ollama_chat", fmt.Sprintf(`{"prompt":"Hi","files":[%q]}`, path)), "set FILE_ROOTS")
	_, err := c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "file://" + path})
	check.Fails(t, err, "set FILE_ROOTS")
	check.Equal(t, u.Set("CLAUDE_PROJECT_DIR="+u.Root).Connect().Call("read_file", `{"path":"a.txt"}`), "alpha")
}

func TestResources(t *testing.T) {
	u := rig.NewUser(t)
	u.Write("a b.txt", "one\ntwo\n")
	u.Write(".env", "SECRET=1")
	c := u.Connect()
	list, err := c.ListResources(t.Context(), nil)
	check.OK(t, err)
	root := list.Resources[0].URI
	check.Equal(t, root, "file://"+u.Root)
	read := func(uri string) string {
		result, err := c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		if err != nil {
			return err.Error()
		}
		return result.Contents[0].Text
	}
	check.Has(t, read(root), "a b.txt")
	check.Lacks(t, read(root), ".env")
	check.Equal(t, read(root+"/a%20b.txt#L2"), "two\n")
	check.Has(t, read(root+"/%2Eenv"), "refused")
	check.Has(t, read(root+"/%2E%2E/"), "outside")
	check.Equal(t, u.Audit()[4].Kind, "resource")
}

func TestALargeFileIsReadInPages(t *testing.T) {
	u := rig.NewUser(t)
	text := numberedText(5000)
	u.Write("a.txt", text)
	c, whole := u.Connect(), ""
	for path := "a.txt"; path != ""; {
		page, note, _ := strings.Cut(c.Call("read_file", fmt.Sprintf(`{"path":%q}`, path)), "\n[note] ")
		_, rest, _ := strings.Cut(note, "Read ")
		path, _, _ = strings.Cut(rest, " for the rest")
		whole += page
	}
	check.Equal(t, whole == text, true)
	check.Equal(t, len(u.Audit()), 3)
}

func TestAuditKeepsPathsAndNeverContent(t *testing.T) {
	u := rig.NewUser(t)
	u.Write("a.txt", "private")
	c := u.Connect()
	c.Call("ollama_chat", `{"prompt":"private","system":"private","files":["a.txt"],"inline_files":[{"name":"private","content":"private"}]}`)
	c.Call("ollama_explain_error", `{"error":"private","context":"private"}`)
	c.Refused("read_file", `{"path":"../x","private":"private"}`)
	c.Refused("no_such_tool", `{"path":"private"}`)
	check.Lacks(t, u.AuditText(), "private")
	check.Has(t, u.AuditText(), `"identity":"stdio","kind":"tool","tool":"ollama_chat","ok":true`, `"args":{"files":["a.txt"],"inline_files":1}`,
		`"args":{"path":"../x"},"outcome":"refused"`, `"tool":"no_such_tool","ok":false`)
	check.Eventually(t, "stderr has the same lines", func() bool { return strings.Contains(c.Server.Err.String(), u.AuditText()) })
	check.Has(t, c.Refused("read_file", fmt.Sprintf(`{"path":%q}`, filepath.Join(u.State, "audit"))), "outside")
	check.Has(t, u.Run("mcpctl", "ls", u.State).Want(t, 1).Stderr, "secrets")
}
