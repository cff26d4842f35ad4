package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"time"
)

// maxLoggedBytes bounds each value that a caller can put in the access log.
const maxLoggedBytes = 200

// exchange is one HTTP request and its reply, as the access log sees them.
type exchange struct {
	http.ResponseWriter
	// wanted is done when the calls in the request should stop.
	wanted context.Context //nolint:containedctx // The SDK passes on a context's values, but not its end.

	began                        time.Time
	identity, rpcMethod, refusal string
	status                       int
}

type exchangeKey struct{}

func newExchange(w http.ResponseWriter, request *http.Request) (*exchange, *http.Request) {
	x := &exchange{ResponseWriter: w, wanted: request.Context(), began: time.Now()}
	return x, request.WithContext(context.WithValue(request.Context(), exchangeKey{}, x))
}

// exchangeOf works on a handler's context too.
func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

func (x *exchange) WriteHeader(status int) {
	x.status = cmp.Or(x.status, status)
	x.extendDeadline()
	x.ResponseWriter.WriteHeader(status)
}

func (x *exchange) Write(p []byte) (int, error) {
	x.extendDeadline()
	return x.ResponseWriter.Write(p)
}

// extendDeadline lets a call take any time, and still cuts off a client that has stopped reading.
func (x *exchange) extendDeadline() {
	_ = http.NewResponseController(x.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout)) // If it is closed, the write fails.
}

// refuse answers a request, whose body need not have been read.
func (x *exchange) refuse(status int, reason string) {
	x.refusal = reason
	// To keep the connection, net/http would wait for the body before it sent the answer.
	x.Header().Set("Connection", "close")
	http.Error(x, "mcpd: "+reason, status)
}

// log leaves out the query and the headers, where credentials travel.
func (x *exchange) log(log *slog.Logger, request *http.Request) {
	clip := func(text string) string { return text[:min(len(text), maxLoggedBytes)] }
	attributes := append(make([]slog.Attr, 0, 8),
		slog.String("method", clip(request.Method)), slog.String("path", clip(request.URL.Path)),
		slog.Int("status", cmp.Or(x.status, http.StatusOK)), slog.String("host", clip(request.Host)),
		slog.Int64("ms", time.Since(x.began).Milliseconds()))
	for _, known := range []slog.Attr{slog.String("rpc", clip(x.rpcMethod)), slog.String("identity", x.identity), slog.String("refused", x.refusal)} {
		if known.Value.String() != "" {
			attributes = append(attributes, known)
		}
	}
	log.LogAttrs(request.Context(), slog.LevelInfo, "request", attributes...)
}
