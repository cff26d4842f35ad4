package server

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/pkg/auth"
	"mcpd/pkg/config"
	"mcpd/pkg/tools"
)

const (
	headerTimeout = 10 * time.Second
	// requestTimeout is for reading all of a request, and writeTimeout for each piece of the reply.
	requestTimeout = 30 * time.Second
	writeTimeout   = 30 * time.Second
	// idleTimeout is longer than cloudflared's 90 s, so that it is the one to close a spare connection.
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	// keepAliveEvery bounds the silence in a call. Proxies take a long one for a dead server.
	keepAliveEvery = 10 * time.Second

	versionHeader = "Mcp-Protocol-Version"
	// firstStateless is the first protocol version without sessions. Versions are dates, and sort as text.
	firstStateless = "2026-07-28"
)

// HTTP is what ServeHTTP needs besides a toolbox.
type HTTP struct {
	Version  string
	Settings config.HTTP
	Gate     auth.Gate
	// Log gets a line for each request.
	Log *slog.Logger
}

// ServeHTTP answers on /mcp and /healthz until ctx is done. It then stops all work, and sends what had been generated.
func ServeHTTP(ctx context.Context, box *tools.Toolbox, listener net.Listener, options HTTP) error {
	endpoint := newEndpoint(box, options)
	defer endpoint.sessions.endAll()
	server := &http.Server{
		Handler:           endpoint,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(options.Log.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	box.Stop()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	_ = server.Shutdown(grace) // Close cuts off whoever is left.
	return nil
}

// endpoint guards the SDK's handlers. There are two, since one with sessions refuses
// the 2026 protocol and one without cannot cancel a 2025 call.
type endpoint struct {
	HTTP
	stateless, stateful http.Handler
	sessions            *sessions
}

func newEndpoint(box *tools.Toolbox, options HTTP) *endpoint {
	e := &endpoint{HTTP: options, sessions: newSessions(maxSessions)}
	server := newServer(box, options.Version, func(ctx context.Context, _ mcp.Request) string { return exchangeOf(ctx).identity })
	server.AddReceivingMiddleware(e.sessions.track)
	handler := func(stateless bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
			Stateless: stateless, PropagateRequestCancellation: true, SessionTimeout: sessionIdle,
			StreamKeepAlive: keepAliveEvery, MaxRequestBodyBytes: MaxRequestBytes,
			// It would refuse the public Host that a tunnel passes on. screen does its job.
			DisableLocalhostProtection: true,
			OnRequestSummary: func(ctx context.Context, summary mcp.StreamableHTTPRequestSummary) {
				exchangeOf(ctx).rpcMethod = summary.Method
			},
		})
	}
	e.stateless, e.stateful = handler(true), handler(false)
	return e
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	x, request := newExchange(w, request)
	defer x.log(e.Log, request)
	switch request.URL.Path {
	case "/healthz":
		x.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(x, "ok\n") // The client may have gone.
	case "/mcp", "/mcp/":
		e.serveMCP(x, request)
	default:
		x.refuse(http.StatusNotFound, "not found. MCP is at /mcp")
	}
}

func (e *endpoint) serveMCP(x *exchange, request *http.Request) {
	denial := e.screen(request)
	if denial == nil {
		x.identity, denial = e.Gate.Identify(request)
	}
	switch {
	case denial != nil:
		if denial.Status == http.StatusUnauthorized {
			x.Header().Set("WWW-Authenticate", `Bearer realm="mcpd"`)
		}
		x.refuse(denial.Status, denial.Reason)
	case request.Method != http.MethodPost && request.Method != http.MethodDelete:
		// The server says nothing unasked, so a GET stream would only sit idle.
		x.Header().Set("Allow", "POST, DELETE")
		x.refuse(http.StatusMethodNotAllowed, "this is an MCP endpoint: POST to it, or add its URL to an MCP client")
	case request.ContentLength > MaxRequestBytes:
		x.refuse(http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is over the limit of %d MiB. Name files in place of sending their text", MaxRequestBytes>>20))
	case request.Header.Get(versionHeader) >= firstStateless:
		e.stateless.ServeHTTP(x, request)
	default:
		e.sessions.serve(x, request, e.stateful)
	}
}

// screen keeps out web pages: one that rebinds its own name to this address, and one that posts from another site.
func (e *endpoint) screen(request *http.Request) *auth.Denial {
	if !e.Settings.Allows(request.Host) {
		return &auth.Denial{Status: http.StatusForbidden, Reason: fmt.Sprintf("the host %.100q is not in ALLOWED_HOSTS. Add it there, and restart mcpd", request.Host)}
	}
	for _, origin := range request.Header.Values("Origin") {
		if page, err := url.Parse(origin); err != nil || !e.Settings.Allows(page.Host) {
			return &auth.Denial{Status: http.StatusForbidden, Reason: fmt.Sprintf("the origin %.100q is refused, since its host is not in ALLOWED_HOSTS", origin)}
		}
	}
	return nil
}
