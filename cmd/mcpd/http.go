package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/spf13/cobra"

	"mcpd/pkg/auth"
	"mcpd/pkg/cli"
	"mcpd/pkg/config"
	"mcpd/pkg/netfault"
	"mcpd/pkg/server"
	"mcpd/pkg/tools"
)

func httpCommand(load loadSettings) *cobra.Command {
	return &cobra.Command{
		Use:   "http",
		Short: "Serve MCP at /mcp on MCPD_LISTEN, to callers with a token or a Cloudflare Access login",
		Long: "With no authentication set, the first start writes a bearer token to the file token in the state folder.\n" +
			"Files, saving and databases stay off over HTTP until HTTP_ALLOW_FILES, HTTP_ALLOW_WRITES or HTTP_DATABASES grants them.",
		Example: "  mcpd http\n  FILE_ROOTS=~/src HTTP_ALLOW_FILES=true mcpd http\n  mcpctl tools --url http://127.0.0.1:3000/mcp",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			settings, err := load()
			if err != nil {
				return err
			}
			return serveHTTP(command.Context(), settings)
		},
	}
}

func serveHTTP(ctx context.Context, settings *config.Settings) error {
	listener, err := net.Listen("tcp", settings.HTTP.Listen)
	if err != nil {
		return fmt.Errorf("cannot listen on %s: %s. Stop what has that port, which may be another mcpd, or set MCPD_LISTEN to another address",
			settings.HTTP.Listen, netfault.Describe(err))
	}
	defer listener.Close()
	gate, err := auth.NewGate(settings)
	if err != nil {
		return err
	}
	box, log := open(settings, settings.HTTP.Way())
	defer box.Close()
	announce(log, settings, box, gate, listener.Addr().String())

	tellSystemd(log, daemon.SdNotifyReady)
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() {
		log.Info("stopping")
		tellSystemd(log, daemon.SdNotifyStopping)
		stop()
	})()
	return server.ServeHTTP(serving, box, listener, server.HTTP{Version: cli.Version(), Settings: settings.HTTP, Gate: gate, Log: log})
}

// announce says what is exposed, and to whom.
func announce(log *slog.Logger, settings *config.Settings, box *tools.Toolbox, gate auth.Gate, address string) {
	if auth.UsesGeneratedToken(settings.HTTP) {
		log.Info("the bearer token is in a file", "path", auth.TokenPath(settings.StateDir))
	}
	if gate.Anonymous {
		log.Warn("there is no authentication: anyone who can reach the server can use the model. Unset HTTP_ALLOW_ANONYMOUS to require a token")
	}
	if !config.IsLoopback(address) {
		log.Warn("other machines can connect, and the traffic is not encrypted. Keep MCPD_LISTEN on 127.0.0.1 unless a proxy with TLS needs more")
	}
	exposed := exposureOf(box)
	var features, databases []string
	for _, feature := range exposed.Features {
		if feature.On {
			features = append(features, feature.Name)
		}
	}
	for _, connection := range box.Grants().Connections {
		databases = append(databases, connection.Name)
	}
	log.Info("exposing", "to", gate.String(), "tools", exposed.Tools, "features", strings.Join(features, ", "), "roots", exposed.Roots, "databases", databases)
	log.Info("serving on HTTP", "url", "http://"+address+"/mcp", "hosts", hostsOf(settings), "version", cli.Version())
}

// tellSystemd does nothing unless systemd has set NOTIFY_SOCKET.
func tellSystemd(log *slog.Logger, state string) {
	if _, err := daemon.SdNotify(false, state); err != nil {
		log.Warn("systemd cannot be told the server's state; check NOTIFY_SOCKET", "error", err)
	}
}
