package remote

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/ollama/ollamatest"
)

func TestMcpctlUsesARunningServer(t *testing.T) {
	t.Parallel()
	user := rig.NewUser(t).Set("HTTP_ALLOW_FILES=true")
	server := user.StartHTTP()
	mcpctl := func(status int, args ...string) rig.Output {
		t.Helper()
		return user.Run("mcpctl", append(args, "--url", server.URL)...).Want(t, status)
	}
	check.Has(t, mcpctl(0, "tools").Stdout, "read_file", "ollama_chat")
	check.Has(t, mcpctl(0, "tools", "--json").Stdout, `"inputSchema"`, `"prompt"`)

	const lookalike = "text\n\n[ollama] model=m done_reason=running job=abc\n"
	user.Write("a.txt", lookalike)
	check.Equal(t, mcpctl(0, "call", "read_file", `{"path":"a.txt"}`), rig.Output{Stdout: lookalike})
	check.Equal(t, user.Audit()[0].Identity, "token")
	user.Write("long.txt", strings.Repeat("a line of text\n", 20000))
	check.Has(t, mcpctl(3, "call", "read_file", `{"path":"long.txt"}`).Stderr, "cut at the size limit")
	check.Has(t, mcpctl(1, "call", "read_file", `{"path":"missing.txt"}`).Stderr, "missing.txt")
	check.Has(t, mcpctl(2, "call", "read_file").Stderr, "path is required")
	check.Has(t, mcpctl(2, "call", "read_file", "{").Stderr, "JSON object")
	check.Has(t, mcpctl(2, "call", "other").Stderr, `there is no tool "other"`)

	user.Set("MCP_AUTH_TOKEN=0123456789abcdef")
	check.Has(t, mcpctl(1, "tools").Stderr, "401: the bearer token is wrong")
	user.Set("MCP_AUTH_TOKEN=", "MCPD_STATE_DIR="+t.TempDir())
	check.Has(t, mcpctl(1, "tools").Stderr, "Set MCP_AUTH_TOKEN")
	user.Set("MCP_AUTH_TOKEN=" + server.Token)
	mcpctl(0, "tools")

	moved := httptest.NewServer(http.RedirectHandler(server.URL, http.StatusTemporaryRedirect))
	defer moved.Close()
	check.Has(t, user.Run("mcpctl", "tools", "--url", moved.URL).Want(t, 1).Stderr, "it leads on to "+server.URL)
	server.Kill()
	check.Has(t, mcpctl(1, "tools").Stderr, "connection refused", "Start mcpd http")
}

func TestTheGeneratedTokenStaysOnThisMachine(t *testing.T) {
	t.Parallel()
	user := rig.NewUser(t).Set("ALLOWED_HOSTS=" + host)
	// As its proxy, the server gets what would go to that host.
	user.Set("HTTP_PROXY=http://" + user.StartHTTP().Address)
	check.Has(t, user.Run("mcpctl", "tools", "--url", "http://"+host).Want(t, 1).Stderr, "Set MCP_AUTH_TOKEN")
}

func TestMcpctlWaitsOutJobsAndJoinsPages(t *testing.T) {
	t.Parallel()
	user := rig.NewUser(t).Set("MCPD_CALL_WAIT=50")
	answer, letGo := strings.Repeat("a line of the answer\n", 12000), make(chan struct{})
	user.Model.Answer(func(c *ollamatest.Chat) {
		<-letGo
		c.Say(answer)
		c.Done("length")
	})
	server := user.StartHTTP()
	start := func() *rig.Process {
		polls := strings.Count(user.AuditText(), "ollama_job")
		process := rig.Start(t, user.Command("mcpctl", "call", "ollama_chat", `{"prompt":"Hi"}`, "--url", server.URL))
		check.Eventually(t, "mcpctl waits for the job", func() bool { return strings.Count(user.AuditText(), "ollama_job") > polls+1 })
		return process
	}
	mcpctl := start()
	close(letGo)
	check.Equal(t, mcpctl.Status(), 3)
	check.Equal(t, mcpctl.Out.String() == answer, true)
	check.Has(t, mcpctl.Err.String(), "done_reason=length")
	check.Lacks(t, mcpctl.Err.String(), "offset=")

	user.Stall()
	mcpctl = start()
	user.AwaitRunning(1)
	check.OK(t, mcpctl.Process.Signal(os.Interrupt))
	check.Equal(t, mcpctl.Status(), 130)
	user.AwaitRunning(0)
}
