package rig

import (
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/internal/check"
)

// HTTPServer is a running mcpd http. Its log is in Err.
type HTTPServer struct {
	*Process
	t testing.TB
	// Address is host:port, and URL that of /mcp.
	Address, URL string
	// Token is MCP_AUTH_TOKEN or the generated token. It is empty if the server takes none.
	Token string
}

var servingAt = regexp.MustCompile(`msg="serving on HTTP" url=(http://(\S+)/mcp)`)

// StartHTTP starts mcpd http on a free port, under the user's settings. A wrapper, if given, is a command that ends by running its arguments.
func (u *User) StartHTTP(wrapper ...string) *HTTPServer {
	u.t.Helper()
	line := slices.Concat(wrapper, []string{Binary(u.t, "mcpd"), "http"})
	command := u.Command(line[0], line[1:]...)
	command.Env = append(command.Env, "MCPD_LISTEN=127.0.0.1:0")
	s := &HTTPServer{Process: Start(u.t, command), t: u.t}
	go s.Status()
	check.Eventually(u.t, "mcpd http listens or ends", func() bool { return s.ended.Load() || servingAt.MatchString(s.Err.String()) })
	found := servingAt.FindStringSubmatch(s.Err.String())
	if found == nil {
		u.t.Fatalf("mcpd http did not start:\n%s", s.Err)
	}
	s.URL, s.Address = found[1], found[2]
	for _, setting := range u.env {
		if token, ok := strings.CutPrefix(setting, "MCP_AUTH_TOKEN="); ok {
			s.Token = token
		}
	}
	if strings.Contains(s.Err.String(), "the bearer token is in a file") {
		s.Token = strings.TrimSpace(check.Read(u.t, filepath.Join(u.State, "token")))
	}
	return s
}

// ConnectHTTP starts mcpd http, and connects with its token.
func (u *User) ConnectHTTP() *Client {
	u.t.Helper()
	return u.StartHTTP().Connect()
}

// Connect connects with the server's token, if it has one.
func (s *HTTPServer) Connect() *Client {
	s.t.Helper()
	if s.Token == "" {
		return s.ConnectWith(nil)
	}
	return s.ConnectWith(http.Header{"Authorization": {"Bearer " + s.Token}})
}

// ConnectWith connects with other credentials.
func (s *HTTPServer) ConnectWith(header http.Header) *Client {
	s.t.Helper()
	return NewClient(s.t, &mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: &http.Client{Transport: withHeader(header)}})
}

type withHeader http.Header

func (h withHeader) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	maps.Copy(request.Header, h)
	return http.DefaultTransport.RoundTrip(request)
}
