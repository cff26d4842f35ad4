package main

import (
	"github.com/spf13/cobra"

	"mcpd/pkg/cli"
	"mcpd/pkg/tools"
)

func lsCommand(a *app) *cobra.Command {
	list := tools.ListFilesArgs{Path: "."}
	command := &cobra.Command{
		Use:     "ls [FOLDER [PATTERN]]",
		Short:   "List files as Claude would see them",
		Example: "  mcpctl ls\n  mcpctl ls src '**/*.go'\n  mcpctl ls . '**/'",
		Args:    cobra.MaximumNArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 {
				list.Path = args[0]
			}
			if len(args) > 1 {
				list.Pattern = args[1]
			}
			return a.run(command.Context(), requestFor("list_files", list))
		},
	}
	command.Flags().StringVar(&list.Pattern, "pattern", "", "a `glob`, the same as PATTERN")
	command.Flags().IntVar(&list.MaxEntries, "max-entries", 200, "how many to show, at most 5000")
	a.addJSONFlag(command)
	return command
}

func readCommand(a *app) *cobra.Command {
	var read tools.ReadFileArgs
	command := &cobra.Command{
		Use:     "read FILE",
		Short:   "Print a file as the model would see it",
		Example: "  mcpctl read config.yaml\n  mcpctl read -n 'main.go#L10-40'",
		Args:    cli.Exactly(1, "one file"),
		RunE: func(command *cobra.Command, args []string) error {
			read.Path = args[0]
			return a.run(command.Context(), requestFor("read_file", read))
		},
	}
	command.Flags().BoolVarP(&read.LineNumbers, "line-numbers", "n", false, "number the lines")
	a.addJSONFlag(command)
	return command
}
