package main

import (
	"github.com/spf13/cobra"

	"mcpd/pkg/cli"
	"mcpd/pkg/tools"
)

func cloneCommand(a *app) *cobra.Command {
	var clone tools.CloneArgs
	command := &cobra.Command{
		Use:     "clone OWNER/REPO",
		Short:   "Clone a GitHub repository into CLONE_ROOT, or update its clone",
		Long:    "The owner must be in GIT_ALLOWED_OWNERS. An update never discards local work: if any is in the way, the exit status is 3.",
		Example: "  mcpctl clone cli/cli\n  mcpctl clone cli/cli --ref pull/12/head --depth 0",
		Args:    cli.Exactly(1, "one OWNER/REPO"),
	}
	command.Flags().StringVar(&clone.Ref, "ref", "", "a branch, a tag, a full commit hash or pull/N/head (`name`)")
	depth := command.Flags().Int("depth", 1, "how many `commits` of history; 0 is all")
	a.addJSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if clone.Repo = args[0]; command.Flags().Changed("depth") {
			clone.Depth = depth
		}
		return a.run(command.Context(), requestFor("git_clone", clone))
	}
	return command
}
