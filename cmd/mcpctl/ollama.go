package main

import (
	"github.com/spf13/cobra"

	"mcpd/pkg/config"
	"mcpd/pkg/tools"
)

func modelsCommand(a *app) *cobra.Command {
	return plainCommand(a, "models", "List the installed models", "ollama_list_models")
}

func healthCommand(a *app) *cobra.Command {
	return plainCommand(a, "health", "Diagnose Ollama, the models in use, the queue, and what MCP clients are granted", "ollama_health")
}

// plainCommand runs a tool that has no arguments, under the grants that mcpd would have.
func plainCommand(a *app, name, short, tool string) *cobra.Command {
	command := &cobra.Command{
		Use: name, Short: short, Example: "  mcpctl " + name + "\n  mcpctl " + name + " --json", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			result, err := a.call(command.Context(), config.ShellCall, tools.Request{Tool: tool})
			if err != nil {
				return err
			}
			return a.print(result)
		},
	}
	a.addJSONFlag(command)
	return command
}
