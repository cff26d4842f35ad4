package server

import (
	"context"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/pkg/tools"
)

const (
	// lastCallsGrace lets a script that pipes in its requests get the quick answers.
	lastCallsGrace = 500 * time.Millisecond
	// stopGrace is how long stopped calls have to return what they had.
	stopGrace = 3 * time.Second
)

// ServeStdio answers one client until its input ends or ctx is done. It then
// stops all work, and sends what had been generated.
func ServeStdio(ctx context.Context, box *tools.Toolbox, version string, in io.Reader, out io.Writer) error {
	conn := newLineConn(in, out)
	server := newServer(box, version, func(context.Context, mcp.Request) string { return "stdio" })
	session, err := server.Connect(context.WithoutCancel(ctx), conn, nil)
	if err != nil {
		return err
	}
	select {
	case <-conn.ended:
		conn.awaitReplies(lastCallsGrace)
	case <-conn.closed:
	case <-ctx.Done():
	}
	box.Stop()
	conn.awaitReplies(stopGrace)
	// session.Close would wait for ever on a client that has stopped reading.
	go session.Close()
	return conn.Close()
}
