package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	versionHeader = "Mcp-Protocol-Version"
	sessionHeader = "Mcp-Session-Id"
	// firstStateless is the first protocol version without sessions. Versions are dates, and sort as text.
	firstStateless = "2026-07-28"
)

var tooLarge = fmt.Sprintf("the request is over the limit of %d MiB. Name files in place of sending their text", MaxRequestBytes>>20)

// dispatch serves a caller who has been admitted.
func (e *endpoint) dispatch(x *exchange, request *http.Request) {
	hasSessions, id := request.Header.Get(versionHeader) < firstStateless, request.Header.Get(sessionHeader)
	current := e.sessions.find(id, x.identity)
	switch {
	case request.Method == http.MethodDelete && current != nil:
		e.sessions.end(current)
		x.WriteHeader(http.StatusNoContent)
	case hasSessions && id != "" && current == nil:
		x.refuse(http.StatusNotFound, "there is no such session: it has ended, or the server was restarted. Send initialize again")
	case request.Method != http.MethodPost:
		// The server says nothing unasked, so a GET stream would only sit idle.
		x.Header().Set("Allow", "POST")
		x.refuse(http.StatusMethodNotAllowed, "this is an MCP endpoint: POST to it, or add its URL to an MCP client")
	case request.ContentLength > MaxRequestBytes:
		x.refuse(http.StatusRequestEntityTooLarge, tooLarge)
	case hasSessions:
		e.serveInSession(x, request, current)
	default:
		e.sdk.ServeHTTP(x, request)
	}
}

// serveInSession does what a session means to a message, and passes the message on. current may be nil.
func (e *endpoint) serveInSession(x *exchange, request *http.Request, current *session) {
	message := peek(x, request)
	if message == nil {
		return
	}
	x.rpcMethod = message.Method
	switch {
	case message.Method == "initialize":
		if current = e.sessions.start(x.identity); current == nil {
			x.refuse(http.StatusServiceUnavailable, fmt.Sprintf("all %d sessions are busy. Try again shortly", e.sessions.limit))
			return
		}
		x.Header().Set(sessionHeader, current.id)
		defer func() {
			if x.status >= http.StatusBadRequest {
				e.sessions.end(current)
			}
		}()
	case current == nil && (message.Method == "" || bytes.Contains(message.Params, []byte(mcp.MetaKeyProtocolVersion))):
		// The SDK has the better words for a malformed message, and for a 2026 one that lacks its headers.
		e.sdk.ServeHTTP(x, request)
		return
	case current == nil:
		x.refuse(http.StatusBadRequest, fmt.Sprintf("send initialize first, and then its %s with each request; or use %s: %s", sessionHeader, versionHeader, firstStateless))
		return
	case message.Method == "notifications/cancelled":
		var params mcp.CancelledParams
		if json.Unmarshal(message.Params, &params) == nil {
			if id, err := jsonrpc.MakeID(params.RequestID); err == nil && id.IsValid() {
				e.sessions.cancel(current, id)
			}
		}
	}
	var stop context.CancelCauseFunc
	x.wanted, stop = context.WithCancelCause(x.wanted)
	defer stop(nil)
	defer e.sessions.enter(current, &runningCall{message.ID, stop})()
	e.sdk.ServeHTTP(x, request)
}

// peek reads the request in a body, and puts the body back. It is the zero Request for anything
// else, such as a batch, which is the SDK's to judge. It is nil if the body was refused.
func peek(x *exchange, request *http.Request) *jsonrpc.Request {
	body, err := io.ReadAll(http.MaxBytesReader(x.ResponseWriter, request.Body, MaxRequestBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		x.refuse(http.StatusRequestEntityTooLarge, tooLarge)
		return nil
	}
	if err != nil {
		x.refuse(http.StatusRequestTimeout, fmt.Sprintf("the request broke off, or took over %s to arrive. Send it again", requestTimeout))
		return nil
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	message, _ := jsonrpc.DecodeMessage(body) // See above.
	if found, ok := message.(*jsonrpc.Request); ok {
		return found
	}
	return &jsonrpc.Request{}
}

// stopWhenUnwanted ends a call with its POST. Streams cannot be resumed, so after a hang-up nobody could get the result.
func stopWhenUnwanted(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		wanted := exchangeOf(ctx).wanted
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(wanted, func() { cancel(context.Cause(wanted)) })()
		return next(ctx, method, request)
	}
}
