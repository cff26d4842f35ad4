// Command mcpd is an MCP server that lets Claude use what is on this machine.
package main

import (
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"mcpd/pkg/cli"
	"mcpd/pkg/config"
	"mcpd/pkg/server"
	"mcpd/pkg/tools"
)

type loadSettings func() (*config.Settings, error)

func main() { os.Exit(cli.Run(rootCommand())) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mcpd",
		Short: "An MCP server that hands work to a local Ollama model",
		Long: "mcpd serves MCP on stdin and stdout. It hands work to a local Ollama model and reads the\n" +
			"files itself, so the client pays no tokens for them. Settings come from the environment.",
		Example: "  claude mcp add mcpd -- mcpd\n  FILE_ROOTS=~/src mcpd check",
		Args:    cobra.NoArgs,
	}
	load := cli.Settings(root)
	root.RunE = func(command *cobra.Command, _ []string) error {
		settings, err := load()
		if err != nil {
			return err
		}
		box, log := open(settings, config.Stdio)
		defer box.Close()
		if cli.IsTerminal(os.Stdin) {
			fmt.Fprintln(os.Stderr, "mcpd is waiting for an MCP client on stdin. From a shell, use mcpctl. Ctrl-C ends it.")
		}
		log.Info("serving on stdio", "version", cli.Version(), "roots", rootsOf(box.Grants()))
		return server.ServeStdio(command.Context(), box, cli.Version(), os.Stdin, os.Stdout)
	}
	root.AddCommand(httpCommand(load), checkCommand(load))
	return root
}

// open returns a server's toolbox and log.
func open(settings *config.Settings, way config.Way) (*tools.Toolbox, *slog.Logger) {
	// A client that has gone must not kill the server before its jobs are stored.
	signal.Ignore(syscall.SIGPIPE)
	stderr := cli.Safe(os.Stderr)
	log := slog.New(slog.NewTextHandler(stderr, nil))
	for _, warning := range settings.Warnings {
		log.Warn(warning)
	}
	return tools.New(settings, way, log, stderr), log
}

func rootsOf(grants *config.Grants) []string {
	roots := []string{}
	for _, root := range grants.Policy.Roots {
		roots = append(roots, root.Shown)
	}
	return roots
}
