package server

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/pkg/progress"
)

const (
	// notifyEvery thins out updates within one stage.
	notifyEvery = 500 * time.Millisecond
	// remindEvery repeats the last update through a silence, which keeps a client's timeout away.
	remindEvery = 10 * time.Second
)

// notifyProgress returns the Func that tells a client of its call's progress, if
// it asked, and the function that ends that. Nothing is sent after stop returns.
func notifyProgress(ctx context.Context, request *mcp.CallToolRequest) (report progress.Func, stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return nil, func() {}
	}
	// The protocol wants a number that rises with each notification, which parts do not.
	sent := 0.0
	return progress.Thin(notifyEvery, remindEvery, func(update progress.Update) {
		sent++
		// If the client is gone, the call finds out by its context.
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: sent, Message: update.String()})
	})
}
