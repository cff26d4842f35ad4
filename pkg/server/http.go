package server

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"runtime/debug"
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
	// quietAfter is when a server that has had no request gives its spare memory back.
	quietAfter = 10 * time.Second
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
	defer endpoint.tidy.Stop()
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

// endpoint guards the SDK's handler, which keeps nothing from one request to the next.
type endpoint struct {
	HTTP
	sdk      http.Handler
	sessions *sessions
	// tidy runs when all is quiet. The runtime would take minutes to let go of what a burst left.
	tidy *time.Timer
}

func newEndpoint(box *tools.Toolbox, options HTTP) *endpoint {
	server := newServer(box, options.Version, func(ctx context.Context, _ mcp.Request) string { return exchangeOf(ctx).identity })
	server.AddReceivingMiddleware(stopWhenUnwanted)
	sdk := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, StreamKeepAlive: keepAliveEvery, MaxRequestBodyBytes: MaxRequestBytes,
		// It would refuse the public Host that a tunnel passes on. screen does its job.
		DisableLocalhostProtection: true,
		OnRequestSummary: func(ctx context.Context, summary mcp.StreamableHTTPRequestSummary) {
			exchangeOf(ctx).rpcMethod = summary.Method
		},
	})
	return &endpoint{HTTP: options, sdk: sdk, sessions: newSessions(maxSessions), tidy: time.AfterFunc(quietAfter, debug.FreeOSMemory)}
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
	if denial != nil {
		if denial.Status == http.StatusUnauthorized {
			x.Header().Set("WWW-Authenticate", `Bearer realm="mcpd"`)
		}
		x.refuse(denial.Status, denial.Reason)
		return
	}
	e.dispatch(x, request)
	e.tidy.Reset(quietAfter)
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
