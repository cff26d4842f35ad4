// Package remote tests mcpd http, mcpctl --url and accessctl.
package remote

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

const (
	withSessions = "2025-11-25"
	stateless    = "2026-07-28"
	initialize   = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
)

// wire is a client that speaks HTTP by hand.
type wire struct {
	t      *testing.T
	url    string
	header http.Header
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (r reply) String() string { return fmt.Sprint(r.status, " ", r.body) }

// byHand has the server's token.
func byHand(t *testing.T, server *rig.HTTPServer) wire {
	return wire{t, server.URL, http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Authorization": {"Bearer " + server.Token},
	}}
}

func (w wire) with(name, value string) wire {
	w.header = maps.Clone(w.header)
	w.header.Set(name, value)
	return w
}

func (w wire) do(ctx context.Context, method string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, w.url, body)
	if err != nil {
		return nil, err
	}
	request.Header, request.Host = w.header, w.header.Get("Host")
	return http.DefaultClient.Do(request)
}

func (w wire) send(method, body string) reply {
	w.t.Helper()
	response, err := w.do(w.t.Context(), method, strings.NewReader(body))
	check.OK(w.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check.OK(w.t, err)
	return reply{response.StatusCode, response.Header, string(text)}
}

func (w wire) post(body string) reply {
	w.t.Helper()
	return w.send(http.MethodPost, body)
}

// in begins to speak a protocol version.
func (w wire) in(version string) wire {
	w.t.Helper()
	if w = w.with("Mcp-Protocol-Version", version); version == withSessions {
		w = w.with("Mcp-Session-Id", w.post(initialize).header.Get("Mcp-Session-Id"))
		check.Equal(w.t, w.post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`).status, http.StatusAccepted)
	}
	return w
}

// chat starts a call with the ID 7, and returns its stream as it grows, and the function that hangs up.
func (w wire) chat(meta string) (stream *rig.Buffer, hangUp func()) {
	if w.header.Get("Mcp-Protocol-Version") == stateless {
		w = w.with("Mcp-Method", "tools/call").with("Mcp-Name", "ollama_chat")
		meta += `,"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}`
	}
	body := `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"ollama_chat","arguments":{"prompt":"a private prompt"},"_meta":{` + meta + `}}}`
	ctx, hangUp := context.WithCancel(w.t.Context())
	stream = &rig.Buffer{}
	go func() {
		if response, err := w.do(ctx, http.MethodPost, strings.NewReader(body)); err == nil {
			defer response.Body.Close()
			_, _ = io.Copy(stream, response.Body) // The test judges what came.
		}
	}()
	return stream, hangUp
}

const withProgress, withoutProgress = `"progressToken":"p"`, `"other":1`

func await(t *testing.T, text fmt.Stringer, phrase string) {
	t.Helper()
	check.Eventually(t, fmt.Sprintf("%q comes", phrase), func() bool { return strings.Contains(text.String(), phrase) })
}
