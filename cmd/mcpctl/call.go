package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"mcpd/pkg/cli"
	"mcpd/pkg/config"
	"mcpd/pkg/files"
	"mcpd/pkg/tools"
)

func toolsCommand(a *app) *cobra.Command {
	var url string
	command := &cobra.Command{
		Use:     "tools",
		Short:   "List the tools that the settings grant",
		Example: "  FILE_ROOTS=~/src mcpctl tools\n  mcpctl tools --json\n  mcpctl tools --url http://127.0.0.1:3000/mcp",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			offers, err := a.offers(command.Context(), url)
			if err != nil {
				return err
			}
			if a.json {
				return cli.PrintJSON(a.screen, offers)
			}
			table := tabwriter.NewWriter(a.screen, 0, 0, 2, ' ', 0)
			for _, offer := range offers {
				summary, _, _ := strings.Cut(offer.Description, ". ")
				fmt.Fprintf(table, "%s\t%s\n", offer.Name, strings.TrimSuffix(summary, "."))
			}
			return table.Flush()
		},
	}
	a.addJSONFlag(command)
	addURLFlag(command, &url)
	return command
}

// listedTool is a tool as mcpctl tools shows it, wherever it runs.
type listedTool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Schema      any    `json:"inputSchema"`
}

func (a *app) offers(ctx context.Context, url string) (offers []listedTool, err error) {
	if url != "" {
		return a.offersAt(ctx, url)
	}
	box, err := a.open(config.ShellCall)
	if err != nil {
		return nil, err
	}
	defer box.Close()
	for _, offer := range box.Offers() {
		offers = append(offers, listedTool{offer.Name, offer.Description, offer.Schema})
	}
	return offers, nil
}

func callCommand(a *app) *cobra.Command {
	var url string
	command := &cobra.Command{
		Use:   "call TOOL [JSON]",
		Short: "Call any tool as an MCP client would",
		Long:  "Unlike the other commands, call keeps to FILE_ROOTS, so it can test a set-up. With - for JSON it reads stdin.",
		Example: "  mcpctl call list_files\n  mcpctl call read_file '{\"path\":\"/src/main.go#L1-20\"}'\n" +
			"  mcpctl call ollama_health --url http://127.0.0.1:3000/mcp",
		Args: cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			request := tools.Request{Tool: args[0]}
			if len(args) == 2 {
				var err error
				if request.Args, err = argumentsFrom(command.Context(), args[1]); err != nil {
					return err
				}
			}
			if url != "" {
				return a.runAt(command.Context(), url, request)
			}
			result, err := a.call(command.Context(), config.ShellCall, request)
			if err != nil {
				return err
			}
			return a.print(result)
		},
	}
	a.addJSONFlag(command)
	addURLFlag(command, &url)
	return command
}

func argumentsFrom(ctx context.Context, text string) (json.RawMessage, error) {
	if text != "-" {
		return json.RawMessage(text), nil
	}
	data, err := files.ReadAll("stdin", interruptible(ctx, os.Stdin), 0)
	if err == nil {
		text, _, err = files.Decode(data)
	}
	return json.RawMessage(text), err
}
