package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"mcpd/pkg/access"
	"mcpd/pkg/cli"
)

const dryRunHelp = "print the difference, and change nothing"

// editOptions is how enable, check and disable differ.
type editOptions struct {
	target *access.Target
	wish   access.Wish
	dryRun bool
}

func enableCommand(p *program) *cobra.Command {
	command := &cobra.Command{
		Use:   "enable (--app ID | --domain HOST[/PATH])",
		Short: "Turn Managed OAuth on, and keep all else in the application as it is",
		Long:  "enable merges its settings into the application, then reads that again to verify it.\n" + wishHelp,
		Example: "  accessctl enable --domain mcp.example.com --dry-run\n" +
			"  accessctl enable --domain mcp.example.com --client chatgpt --allow-loopback=false",
		Args: cobra.NoArgs,
	}
	options := &editOptions{target: targetFlags(command)}
	wishFlags(command, &options.wish)
	command.Flags().BoolVar(&options.dryRun, "dry-run", false, dryRunHelp)
	command.RunE = func(command *cobra.Command, _ []string) error {
		_, err := p.edit(command.Context(), options, options.wish.Enable)
		return err
	}
	return command
}

func checkCommand(p *program) *cobra.Command {
	command := &cobra.Command{
		Use:     "check (--app ID | --domain HOST[/PATH])",
		Short:   "Exit with 3 if enable, with the same flags, would change anything",
		Long:    "check changes nothing. Run it after terraform apply, since some versions of the provider erase Managed OAuth.\n" + wishHelp,
		Example: "  terraform apply && accessctl check --domain mcp.example.com",
		Args:    cobra.NoArgs,
	}
	options := &editOptions{target: targetFlags(command), dryRun: true}
	wishFlags(command, &options.wish)
	command.Flags().Bool("dry-run", false, "taken for the sake of scripts; check never changes anything")
	command.RunE = func(command *cobra.Command, _ []string) error {
		outcome, err := p.edit(command.Context(), options, options.wish.Enable)
		if err == nil && len(outcome.Changes) > 0 {
			return &cli.ExitError{Status: cli.Incomplete, Err: errors.New("the application has drifted. Run accessctl enable with the same flags")}
		}
		return err
	}
	return command
}

func disableCommand(p *program) *cobra.Command {
	command := &cobra.Command{
		Use:     "disable (--app ID | --domain HOST[/PATH])",
		Short:   "Turn Managed OAuth off. Access still guards the application",
		Example: "  accessctl disable --domain mcp.example.com",
		Args:    cobra.NoArgs,
	}
	options := &editOptions{target: targetFlags(command)}
	command.Flags().BoolVar(&options.dryRun, "dry-run", false, dryRunHelp)
	command.RunE = func(command *cobra.Command, _ []string) error {
		_, err := p.edit(command.Context(), options, access.Disable)
		return err
	}
	return command
}

func (p *program) edit(ctx context.Context, options *editOptions, edit access.Edit) (outcome access.Outcome, err error) {
	client, err := p.connect(errors.Join(options.target.Check(), options.wish.Check()))
	if err != nil {
		return outcome, err
	}
	app, err := client.Find(ctx, *options.target)
	if err != nil {
		return outcome, err
	}
	p.warnOf(app)
	if options.dryRun {
		outcome, err = client.Plan(app, edit)
	} else {
		outcome, err = client.Apply(ctx, app, edit)
	}
	if err != nil {
		return outcome, err
	}
	return outcome, report(p, outcome, func(out io.Writer) { printOutcome(out, outcome) })
}

func printOutcome(out io.Writer, outcome access.Outcome) {
	switch {
	case len(outcome.Changes) == 0:
		fmt.Fprintf(out, "Nothing to change in %s. Managed OAuth is %s.\n", outcome.App, onOff(outcome.App.OAuthIsOn()))
	case outcome.Applied:
		fmt.Fprintf(out, "Changed and verified %s:\n", outcome.App)
	default:
		fmt.Fprintf(out, "Would change %s:\n", outcome.App)
	}
	for _, change := range outcome.Changes {
		fmt.Fprintf(out, "  %s\n", change)
	}
}
