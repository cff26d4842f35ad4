// Package server speaks MCP for a toolbox, in the 2026 protocol and the 2025 ones.
package server

import (
	"context"
	_ "embed"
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
	box          *tools.Toolbox
	identify     identify
	capabilities *mcp.ServerCapabilities
}

func newServer(box *tools.Toolbox, version string, identify identify) *mcp.Server {
	// Grants are fixed at the start, so no list ever changes.
	h := &handlers{box: box, identify: identify, capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}}
	if box.Grants().Files.On {
		h.capabilities.Resources = &mcp.ResourceCapabilities{}
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "mcpd", Version: version}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: h.capabilities,
		SetCacheable: func(_ context.Context, _ mcp.Request, cacheable *mcp.Cacheable) { *cacheable = private },
	})
	h.addResources(server)
	server.AddReceivingMiddleware(h.intercept)
	return server
}

// private keeps proxies from sharing a result: each is for its caller alone.
var private = mcp.Cacheable{CacheScope: "private"}

// intercept takes the requests that the SDK would answer wrongly, slowly, or without an audit line.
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
		case *mcp.ListToolsRequest:
			return h.listTools(), nil
		case *mcp.CallToolRequest:
			return h.callTool(ctx, request)
		}
		return next(ctx, method, request)
	}
}
