package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcpd/pkg/access"
	"mcpd/pkg/cli"
)

func setupCommand(p *program) *cobra.Command {
	var setup access.Setup
	command := &cobra.Command{
		Use:   "setup --domain HOST[/PATH] --email ADDRESS...",
		Short: "Make the policy and the application, enable OAuth, and print mcpd's settings",
		Long: "setup makes only what is missing, so it can be run again, also after a failure. It removes nobody from a policy.\n" +
			"The settings for mcpd go to stdout, and all else to stderr.\n" + wishHelp,
		Example: "  accessctl setup --domain mcp.example.com --email me@example.com >> ~/.config/mcpd/mcpd.env",
		RunE: func(command *cobra.Command, moreEmails []string) error {
			setup.Emails = append(setup.Emails, moreEmails...)
			return p.setUp(command.Context(), setup)
		},
	}
	command.Flags().StringVar(&setup.Domain, "domain", "", "the server's public `HOST[/PATH]`")
	command.Flags().StringSliceVar(&setup.Emails, "email", nil, "an `ADDRESS` that may sign in; there can be several")
	command.Flags().StringVar(&setup.IdentityProvider, "idp", "", "send the login straight to the identity provider of this `ID`")
	wishFlags(command, &setup.Wish)
	return command
}

func (p *program) setUp(ctx context.Context, setup access.Setup) error {
	client, err := p.connect(setup.Check())
	if err != nil {
		return err
	}
	if client.AccountID == "" {
		return cli.UsageError("set CLOUDFLARE_ACCOUNT_ID: policies belong to the account")
	}
	outcome, err := client.SetUp(ctx, setup)
	if err != nil {
		return err
	}
	p.warnOf(outcome.App)
	if outcome.Applied {
		printOutcome(p.stderr, outcome)
	}
	settings := p.settingsFor(ctx, client, outcome.App)
	admitted, others := setup.Callers(outcome.App)
	if len(others) > 0 {
		p.note("other policies also admit " + strings.Join(others, ", ") + ", whom these settings keep out. To let them in, give them with --email")
	}
	settings.Emails, settings.Hosts = strings.Join(admitted, ","), access.Host(setup.Domain)
	// The file that this is added to may not end its last line.
	if file, err := os.Stdout.Stat(); err == nil && file.Mode().IsRegular() && file.Size() > 0 {
		fmt.Fprintln(os.Stdout)
	}
	if err := report(p, settings, settings.print); err != nil {
		return err
	}
	if settings.TeamDomain == "" {
		return &cli.ExitError{Status: cli.Incomplete, Err: errors.New("the application is ready, but the settings lack CF_ACCESS_TEAM_DOMAIN")}
	}
	fmt.Fprintf(p.stderr, "Managed OAuth is on. Start mcpd http with these settings, then run: accessctl doctor https://%s/mcp\n", settings.Hosts)
	return nil
}
