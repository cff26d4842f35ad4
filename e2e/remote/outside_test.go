package remote

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

func TestOfficialConformance(t *testing.T) {
	t.Parallel()
	// The suite cannot send a token. Its other scenarios need tools that exist only for it.
	user := rig.NewUser(t).Set("HTTP_ALLOW_ANONYMOUS=true")
	server := user.StartHTTP()
	for version, scenarios := range map[string][]string{
		stateless:    {"tools-list", "http-header-validation", "caching", "dns-rebinding-protection", "server-sse-multiple-streams"},
		withSessions: {"server-initialize", "ping", "tools-list", "server-session-lifecycle", "dns-rebinding-protection", "server-sse-multiple-streams"},
	} {
		for _, scenario := range scenarios {
			t.Run(version+"/"+scenario, func(t *testing.T) {
				command := user.NPM("@modelcontextprotocol/conformance@0.2.0-alpha.12", "conformance",
					"server", "--url", server.URL, "--scenario", scenario, "--spec-version", version)
				report := rig.Run(t, command).Want(t, 0).Stdout
				check.Has(t, report, " 0 failed, 0 warnings")
				check.Lacks(t, report, "Passed: 0/")
			})
		}
	}
}

func TestMcpRemote(t *testing.T) {
	t.Parallel()
	user := rig.NewUser(t).Set("HTTP_ALLOW_FILES=true")
	server := user.StartHTTP()
	user.Write("a.txt", "the file's text")
	user.Set("AUTHORIZATION=Bearer " + server.Token)
	client := rig.NewClient(t, &mcp.CommandTransport{Command: user.NPM("mcp-remote@0.18.3", "mcp-remote", server.URL, "--header", "Authorization:${AUTHORIZATION}")})
	check.Equal(t, client.Call("read_file", `{"path":"a.txt"}`), "the file's text")
	check.Has(t, client.Call("ollama_chat", `{"prompt":"Hi","files":["a.txt"]}`), "done_reason=stop")
	await(t, client.Progress, "stand-in")
}
