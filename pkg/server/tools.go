package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/pkg/tools"
)

func (h *handlers) listTools() *mcp.ListToolsResult {
	list := &mcp.ListToolsResult{Cacheable: private}
	for _, offer := range h.box.Offers() {
		list.Tools = append(list.Tools, describe(offer))
	}
	return list
}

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

// callResult is mcp.CallToolResult for text alone, since some clients drop the text when there is
// structured content. The SDK's type has nested encoders that scan the text again, at most of a call's cost.
type callResult struct {
	mcp.ResultBase
	Content    [1]textContent `json:"content"`
	IsError    bool           `json:"isError,omitempty"`
	ResultType string         `json:"resultType,omitempty"`
}

type textContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func (h *handlers) callTool(ctx context.Context, request *mcp.CallToolRequest) (mcp.Result, error) {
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
	reply := &callResult{IsError: result.Failed}
	if request.ProtocolVersion() >= firstStateless {
		reply.ResultType = "complete"
	}
	var text fmt.Stringer = result
	if _, wanted := request.Params.Meta[OutlineKey]; wanted {
		text, reply.Meta = result.Body, mcp.Meta{OutlineKey: Outline{Result: result, Error: err != nil, Refused: refused}}
	}
	reply.Content[0] = textContent{Type: "text", Text: text.String()}
	return reply, nil
}
