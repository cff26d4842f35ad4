package rig

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/internal/check"
)

// Client is the official Go client, connected to mcpd.
type Client struct {
	*mcp.ClientSession
	t testing.TB
	// Server is the mcpd that was started for it, and Stdin that one's input. Both are nil over HTTP.
	Server *Process
	Stdin  io.Closer
	// Progress has a line for each notification.
	Progress *Buffer
}

// Connect starts mcpd on stdio.
func (u *User) Connect() *Client {
	u.t.Helper()
	server, stdin, stdout := u.StartServer()
	client := NewClient(u.t, &mcp.IOTransport{Reader: stdout, Writer: stdin})
	client.Server, client.Stdin = server, stdin
	return client
}

// StartServer starts mcpd on stdio, for a test that speaks to it by hand.
func (u *User) StartServer() (server *Process, stdin io.WriteCloser, stdout io.ReadCloser) {
	u.t.Helper()
	command := u.Command("mcpd")
	stdin, err := command.StdinPipe()
	check.OK(u.t, err)
	// StdoutPipe would be closed at the exit, with the last replies unread.
	reader, writer, err := os.Pipe()
	check.OK(u.t, err)
	defer writer.Close()
	u.t.Cleanup(func() { reader.Close() })
	command.Stdout = writer
	return Start(u.t, command), stdin, reader
}

// NewClient connects over any transport.
func NewClient(t testing.TB, transport mcp.Transport) *Client {
	t.Helper()
	c := &Client{t: t, Progress: &Buffer{}}
	client := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
			fmt.Fprintln(c.Progress, request.Params.Message)
		},
	})
	var err error
	c.ClientSession, err = client.Connect(t.Context(), transport, nil)
	check.OK(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

// Try calls a tool with JSON arguments. A protocol error and a failed result are both errors.
func (c *Client) Try(ctx context.Context, tool, args string) (string, error) {
	params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)}
	params.SetProgressToken(rand.Text())
	result, err := c.CallTool(ctx, params)
	if err != nil {
		return "", err
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "", errors.New(text)
	}
	return text, nil
}

// Call returns a tool's result, and stops the test if the call fails.
func (c *Client) Call(tool, args string) string {
	c.t.Helper()
	text, err := c.Try(c.t.Context(), tool, args)
	check.OK(c.t, err)
	return text
}

// Refused returns a call's error, and stops the test if there is none.
func (c *Client) Refused(tool, args string) string {
	c.t.Helper()
	text, err := c.Try(c.t.Context(), tool, args)
	if err == nil {
		c.t.Fatalf("%s %s was not refused: %.1000s", tool, args, text)
	}
	return err.Error()
}

// ToolNames lists the tools on offer, in order of name.
func (c *Client) ToolNames() (names []string) {
	c.t.Helper()
	list, err := c.ListTools(c.t.Context(), nil)
	check.OK(c.t, err)
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	return names
}
