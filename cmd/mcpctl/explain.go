package main

import (
	"slices"

	"github.com/spf13/cobra"

	"mcpd/pkg/cli"
	"mcpd/pkg/tools"
)

func explainCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "explain [ERROR]",
		Short:   "Find an error's likely cause and fix",
		Example: "  go build ./... 2>&1 | mcpctl explain\n  mcpctl explain 'nil pointer dereference' -f server.go -f crash.log",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := addGenerationFlags(a, command)
	var explain tools.ExplainArgs
	command.Flags().StringVar(&explain.Context, "context", "", "what you were doing (`text`)")
	command.RunE = func(command *cobra.Command, args []string) error {
		common, stdin, err := flags.sources(command.Context())
		if err != nil {
			return err
		}
		// With no ERROR, it is in the pipe even if sources are named.
		if len(args) == 0 && stdin == nil && len(common.Files) > 0 {
			if stdin = flags.piped(command.Context()); stdin != nil {
				common.Files = append(slices.Clip(common.Files), "-")
			}
		}
		if len(args) == 0 && len(common.Files) == 0 {
			return cli.UsageError("give the error as an argument, pipe it in, or name its log with -f")
		}
		explain.CommonArgs, explain.Error = common, tools.ErrorInFiles
		if len(args) == 1 {
			explain.Error = args[0]
		}
		return a.run(command.Context(), a.streamed(flags.with(requestFor("ollama_explain_error", explain), stdin)))
	}
	return command
}
