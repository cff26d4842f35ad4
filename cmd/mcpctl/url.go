package main

import (
	"context"
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"mcpd/pkg/auth"
	"mcpd/pkg/cli"
	"mcpd/pkg/config"
	"mcpd/pkg/progress"
	"mcpd/pkg/remote"
	"mcpd/pkg/tools"
)

func addURLFlag(command *cobra.Command, into *string) {
	command.Flags().StringVar(into, "url", "", "use the mcpd http at this `URL`, with MCP_AUTH_TOKEN or, on loopback, the generated token")
}

func (a *app) dial(ctx context.Context, address string, report progress.Func) (*remote.Client, error) {
	endpoint, err := cli.Endpoint(address)
	if err != nil {
		return nil, err
	}
	settings, err := a.load()
	if err != nil {
		return nil, err
	}
	token, local := settings.HTTP.Token, config.IsLoopback(endpoint.Host)
	switch {
	// The generated token is this machine's own, and never leaves it.
	case token == "" && local:
		if token, err = auth.ReadToken(settings.StateDir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	case token != "" && !local && endpoint.Scheme == "http":
		a.screen.tell("warning: the token travels unencrypted. Use an https:// URL")
	}
	return remote.Connect(ctx, endpoint, token, cli.Version(), report)
}

func (a *app) offersAt(ctx context.Context, address string) (offers []listedTool, err error) {
	client, err := a.dial(ctx, address, nil)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	listed, err := client.Tools(ctx)
	for _, tool := range listed {
		offers = append(offers, listedTool{tool.Name, tool.Description, tool.InputSchema})
	}
	return offers, err
}

// runAt calls a tool of a running server, and prints its result.
func (a *app) runAt(ctx context.Context, address string, request tools.Request) error {
	report, stop := a.screen.showProgress()
	defer stop()
	client, err := a.dial(ctx, address, report)
	if err != nil {
		return err
	}
	defer client.Close()
	result, err := client.Call(ctx, request.Tool, request.Args)
	if stop(); err != nil {
		return usageIfRefused(err)
	}
	return a.print(result)
}
