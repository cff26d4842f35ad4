package server

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/pkg/files"
)

func (h *handlers) addResources(server *mcp.Server) {
	grants := h.box.Grants()
	if !grants.Files.On {
		return
	}
	for _, root := range grants.Policy.Roots {
		server.AddResource(&mcp.Resource{URI: files.URI(root.Shown), Name: root.Shown, MIMEType: "inode/directory"}, h.readResource)
	}
	server.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: "file:///{+path}", Name: "file",
		Description: "A folder's entries or a file's text, inside a root. Add #L10-200 for some lines.",
	}, h.readResource)
}

func (h *handlers) readResource(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := request.Params.URI
	result, err := h.box.ReadResource(ctx, h.identify(ctx, request), uri)
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	contents := &mcp.ResourceContents{URI: uri, MIMEType: "text/plain", Text: result.String()}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}, Cacheable: private}, nil
}
