// Package server speaks MCP for a toolbox, in the 2026 protocol and the 2025 ones.
package server

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/pkg/tools"
)

// MaxRequestBytes is the limit on one MCP request.
const MaxRequestBytes = 8 << 20

//go:embed instructions.md
var instructions string

// identify names the caller of a request.
type identify func(context.Context, mcp.Request) string

// handlers answers MCP requests from a toolbox.
type handlers struct {
	box      *tools.Toolbox
	identify identify
	// listed holds the names of the granted tools.
	listed       map[string]bool
	capabilities *mcp.ServerCapabilities
}

func newServer(box *tools.Toolbox, version string, identify identify) *mcp.Server {
	// Grants are fixed at the start, so no list ever changes.
	h := &handlers{box: box, identify: identify, listed: map[string]bool{}, capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}}
	if box.Grants().Files.On {
		h.capabilities.Resources = &mcp.ResourceCapabilities{}
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "mcpd", Version: version}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: h.capabilities,
		SetCacheable: func(_ context.Context, _ mcp.Request, cacheable *mcp.Cacheable) { *cacheable = private },
	})
	for _, offer := range box.Offers() {
		h.listed[offer.Name] = true
		server.AddTool(describe(offer), h.callTool)
	}
	h.addResources(server)
	server.AddReceivingMiddleware(h.intercept)
	return server
}

// private keeps proxies from sharing a result: each is for its caller alone.
var private = mcp.Cacheable{CacheScope: "private"}

func describe(offer tools.Offer) *mcp.Tool {
	effects := offer.Effects
	annotations := &mcp.ToolAnnotations{
		ReadOnlyHint: !effects.Writes, IdempotentHint: !effects.Writes || effects.Repeatable, OpenWorldHint: &effects.Remote,
	}
	if effects.Writes {
		annotations.DestructiveHint = &effects.Destroys
	}
	return &mcp.Tool{Name: offer.Name, Description: offer.Description, InputSchema: offer.Schema, Annotations: annotations}
}

// intercept takes the requests that the SDK would answer wrongly, or without an audit line.
func (h *handlers) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: fmt.Sprintf("internal error in %s: %v", method, cause)}
			}
		}()
		switch request := request.(type) {
		case *mcp.ServerRequest[*mcp.DiscoverParams]:
			// The SDK's answer starts a session, and then refuses the initialize that Claude Code sends next.
			return &mcp.DiscoverResult{
				SupportedVersions: mcp.SupportedProtocolVersions(), Capabilities: h.capabilities, Instructions: instructions, Cacheable: private,
			}, nil
		case *mcp.ReadResourceRequest:
			return h.readResource(ctx, request)
		case *mcp.CallToolRequest:
			if !h.listed[request.Params.Name] {
				return h.callTool(ctx, request)
			}
		}
		return next(ctx, method, request)
	}
}

// callTool returns text alone, since some clients drop the text when there is structured content.
func (h *handlers) callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	report, stop := notifyProgress(ctx, request)
	defer stop()
	result, err := h.box.Call(ctx, tools.Request{
		Identity: h.identify(ctx, request), Tool: request.Params.Name, Args: request.Params.Arguments, Progress: report,
	})
	refusal, refused := errors.AsType[*tools.RefusalError](err)
	if refused && refusal.NoSuchTool {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	if err != nil {
		result = tools.Result{Body: tools.Text(err.Error()), Failed: true}
	}
	reply := &mcp.CallToolResult{IsError: result.Failed}
	var text fmt.Stringer = result
	if _, wanted := request.Params.Meta[OutlineKey]; wanted {
		text, reply.Meta = result.Body, mcp.Meta{OutlineKey: Outline{Result: result, Error: err != nil, Refused: refused}}
	}
	reply.Content = []mcp.Content{&mcp.TextContent{Text: text.String()}}
	return reply, nil
}
