package remote

import (
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

func TestCancellationReachesOllama(t *testing.T) {
	t.Parallel()
	user := rig.NewUser(t).Set("MCPD_CALL_WAIT=0")
	user.Stall()
	server := user.StartHTTP()
	audited := func() int { return strings.Count(user.AuditText(), `"outcome":"cancelled"`) }
	cancelled := func(version string, cancel func(w wire, hangUp func())) {
		t.Helper()
		w, before := byHand(t, server).in(version), audited()
		stream, hangUp := w.chat(withProgress)
		await(t, stream, "generating")
		cancel(w, hangUp)
		user.AwaitRunning(0)
		check.Eventually(t, "the call is audited as cancelled", func() bool { return audited() > before })
	}
	cancelled(stateless, func(_ wire, hangUp func()) { hangUp() })
	cancelled(withSessions, func(_ wire, hangUp func()) { hangUp() })
	cancelled(withSessions, func(w wire, _ func()) {
		const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`
		// Neither another call's ID nor another session may touch it.
		w.post(strings.Replace(cancel, "7", `"7"`, 1))
		w.in(withSessions).post(cancel)
		check.Has(t, server.Connect().Call("ollama_health", "{}"), "1 of 2 running")
		check.Equal(t, w.post(cancel).status, http.StatusAccepted)
	})
	cancelled(withSessions, func(w wire, _ func()) {
		check.Equal(t, w.send(http.MethodDelete, "").status, http.StatusNoContent)
		check.Has(t, w.post(`{"jsonrpc":"2.0","id":8,"method":"ping"}`).String(), "404")
	})
}

func TestASilentCallIsKeptAlive(t *testing.T) {
	t.Parallel()
	user := rig.NewUser(t).Set("MCPD_CALL_WAIT=0")
	letGo, w := user.Stall(), byHand(t, user.StartHTTP())
	old, _ := w.in(withSessions).chat(withoutProgress)
	current, _ := w.in(stateless).chat(withoutProgress)
	// Four of them take the call past the limits on reading a request and on writing a reply.
	await(t, old, strings.Repeat(":\n\n", 4))
	await(t, current, strings.Repeat(":\n\n", 4))
	close(letGo)
	await(t, old, "so far and the rest")
	await(t, current, "so far and the rest")
}

func TestSIGTERMReturnsWhatWasGeneratedAndTellsSystemd(t *testing.T) {
	t.Parallel()
	socket := &net.UnixAddr{Net: "unixgram", Name: filepath.Join(t.TempDir(), "s")}
	systemd, err := net.ListenUnixgram(socket.Net, socket)
	check.OK(t, err)
	defer systemd.Close()
	told := func() string {
		message := make([]byte, 100)
		size, err := systemd.Read(message)
		check.OK(t, err)
		return string(message[:size])
	}
	user := rig.NewUser(t).Set("NOTIFY_SOCKET=" + socket.Name)
	user.Stall()
	server := user.StartHTTP()
	check.Equal(t, told(), "READY=1")
	var streams []*rig.Buffer
	for _, version := range []string{withSessions, stateless} {
		stream, _ := byHand(t, server).in(version).chat(withProgress)
		await(t, stream, "generating")
		streams = append(streams, stream)
	}
	check.OK(t, server.Process.Process.Signal(syscall.SIGTERM))
	check.Equal(t, told(), "STOPPING=1")
	check.Equal(t, server.Status(), 0)
	for _, stream := range streams {
		await(t, stream, "[ollama]")
		check.Has(t, stream.String(), "so far", "mcpd was stopped")
	}
	user.AwaitRunning(0)
}

func TestWhatIsRefusedBeforeMCP(t *testing.T) {
	t.Parallel()
	user := rig.NewUser(t).Set("ALLOWED_HOSTS=mcp.example.com")
	server := user.StartHTTP()
	w := byHand(t, server)
	for _, c := range []struct{ header, value, want string }{
		{"Host", "mcp.example.com", "200"},
		{"Host", "other.example.com", `403 mcpd: the host "other.example.com" is not in ALLOWED_HOSTS`},
		{"Origin", "http://localhost:6274", "200"},
		{"Origin", "https://other.example.com", "403 mcpd: the origin"},
		{"Origin", "null", "403 mcpd: the origin"},
		{"Authorization", "", "401 mcpd: a token is needed"},
		{"Authorization", "Bearer a-wrong-token", "401 mcpd: the bearer token is wrong"},
		{"Mcp-Session-Id", "unknown", "404 mcpd: there is no such session"},
		{"X-Padding", strings.Repeat("x", 100<<10), "431"},
	} {
		if got := w.with(c.header, c.value).post(initialize).String(); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: %.40s gave %.200s, want %s", c.header, c.value, got, c.want)
		}
	}
	check.Has(t, w.post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).String(), "400 mcpd: send initialize first")
	check.Has(t, w.post("{").String(), "400 malformed")
	check.Has(t, w.post(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}`).String(),
		"400", "Mcp-Protocol-Version header is required")
	stranger := w.with("Authorization", "")
	check.Equal(t, stranger.post("").header.Get("WWW-Authenticate"), `Bearer realm="mcpd"`)
	check.Equal(t, w.send(http.MethodGet, "").status, http.StatusMethodNotAllowed)
	stranger.url = server.URL + "?token=" + server.Token
	check.Equal(t, stranger.post(initialize).status, http.StatusUnauthorized)
	stranger.url = "http://" + server.Address + "/healthz"
	check.Equal(t, stranger.send(http.MethodGet, "").String(), "200 ok\n")
	stranger.url = "http://" + server.Address + "/%0Aforged%1B[2J"
	check.Equal(t, stranger.send(http.MethodGet, "").status, http.StatusNotFound)

	// This reader hides its length, so the body is chunked.
	response, err := w.do(t.Context(), http.MethodPost, struct{ *strings.Reader }{strings.NewReader(strings.Repeat(" ", 8<<20+1))})
	check.OK(t, err)
	response.Body.Close()
	check.Equal(t, response.StatusCode, http.StatusRequestEntityTooLarge)

	stream, _ := w.in(stateless).chat(withoutProgress)
	await(t, stream, "[ollama]")
	await(t, server.Err, "rpc=tools/call identity=token")
	check.Has(t, server.Err.String(), "method=POST path=/mcp status=200 host=mcp.example.com", "rpc=initialize", "status=401", `refused="the host`)
	check.Lacks(t, server.Err.String(), server.Token, "a-wrong-token", "a private prompt", "\nforged", "\x1b")
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	user := rig.NewUser(t)
	busy := user.StartHTTP().Address
	check.Has(t, user.Set("MCPD_LISTEN="+busy).Run("mcpd", "http").Want(t, 1).Stderr, busy, "already in use", "set MCPD_LISTEN")
	check.Has(t, user.Set("CF_ACCESS_AUD=a", "MCP_AUTH_TOKEN=short").Run("mcpd", "http").Want(t, 2).Stderr, "CF_ACCESS_TEAM_DOMAIN", "MCP_AUTH_TOKEN")
}
