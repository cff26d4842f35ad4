// Package remote calls the tools of a running mcpd http as if they ran here: it waits out jobs, and joins pages.
package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/pkg/progress"
	"mcpd/pkg/server"
	"mcpd/pkg/tools"
)

const (
	jobTool = "ollama_job"
	// connectTimeout bounds what involves no work, and cancelTimeout the last request after an interrupt.
	connectTimeout = 30 * time.Second
	cancelTimeout  = 3 * time.Second
)

// Client is a connection to one server.
type Client struct {
	session   *mcp.ClientSession
	transport *transport
}

// Connect sends the token, if there is one, with every request.
func Connect(ctx context.Context, endpoint *url.URL, token, version string, report progress.Func) (*Client, error) {
	c := &Client{transport: &transport{endpoint: endpoint, token: token}}
	client := mcp.NewClient(&mcp.Implementation{Name: "mcpctl", Version: version}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
			report.Report(progress.Update{Message: request.Params.Message})
		},
	})
	ctx, cancel := context.WithTimeoutCause(ctx, connectTimeout, fmt.Errorf("%s did not answer within %s. Check the URL", endpoint, connectTimeout))
	defer cancel()
	var err error
	c.session, err = client.Connect(ctx, &mcp.StreamableClientTransport{
		Endpoint: endpoint.String(), HTTPClient: &http.Client{Transport: c.transport}, DisableStandaloneSSE: true, MaxRetries: -1,
	}, nil)
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	return c, nil
}

// Close ends the connection.
func (c *Client) Close() { c.session.Close() }

// Tools lists what the server grants.
func (c *Client) Tools(ctx context.Context) ([]*mcp.Tool, error) {
	list, err := c.session.ListTools(ctx, nil)
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	return list.Tools, nil
}

// Body is the text of a remote result.
type Body struct {
	Text string `json:"text"`
}

func (b Body) String() string { return b.Text }

// Call runs a tool to its end. If ctx ends first, a job that the call began is cancelled.
func (c *Client) Call(ctx context.Context, tool string, args json.RawMessage) (tools.Result, error) {
	var whole strings.Builder
	result, err := c.callOnce(ctx, tool, args)
	for err == nil && result.Next != nil {
		next := *result.Next
		if result.Cut {
			whole.WriteString(result.Body.String())
		}
		if result, err = c.callJob(ctx, next); err != nil && ctx.Err() != nil && tool != jobTool {
			last, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
			next.Cancel = true
			result, err = c.callJob(last, next)
			cancel()
			result.Next, result.Incomplete = nil, true
		}
		if err != nil {
			err = fmt.Errorf("%w\nThe call is job %s on the server", err, next.ID)
		}
	}
	if err != nil {
		return tools.Result{}, err
	}
	result.Body, result.Incomplete = Body{whole.String() + result.Body.String()}, result.Incomplete || result.Cut
	return result, nil
}

func (c *Client) callJob(ctx context.Context, job tools.JobArgs) (tools.Result, error) {
	args, err := json.Marshal(job)
	if err != nil {
		return tools.Result{}, err
	}
	return c.callOnce(ctx, jobTool, args)
}

func (c *Client) callOnce(ctx context.Context, tool string, args json.RawMessage) (tools.Result, error) {
	params := &mcp.CallToolParams{Name: tool, Meta: mcp.Meta{server.OutlineKey: true}}
	if len(args) > 0 {
		if !json.Valid(args) {
			return tools.Result{}, &tools.RefusalError{Err: tools.ErrNotAnObject}
		}
		params.Arguments = args
	}
	params.SetProgressToken(tool)
	reply, err := c.session.CallTool(ctx, params)
	if err != nil {
		return tools.Result{}, c.explain(ctx, err)
	}
	var parts []string
	for _, content := range reply.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			parts = append(parts, part.Text)
		}
	}
	text := strings.Join(parts, "\n")
	var outline server.Outline
	raw, err := json.Marshal(reply.Meta[server.OutlineKey])
	switch err = cmp.Or(err, json.Unmarshal(raw, &outline)); {
	case err != nil:
		return tools.Result{}, fmt.Errorf("the server's answer cannot be read (%w). Use the same version of mcpd and mcpctl", err)
	case outline.Refused:
		return tools.Result{}, &tools.RefusalError{Err: errors.New(text)}
	case outline.Error:
		return tools.Result{}, errors.New(text)
	}
	outline.Body, outline.Failed = tools.Text(text), reply.IsError
	return outline.Result, nil
}

// explain finds the cause among the SDK's wrappings.
func (c *Client) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failure := c.transport.failure.Load(); failure != nil {
		return *failure
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeInvalidParams {
		return &tools.RefusalError{Err: errors.New(refusal.Message), NoSuchTool: true}
	}
	return fmt.Errorf("%s did not answer as mcpd does (%w). Check the URL, and the server's log", c.transport.endpoint, err)
}
