package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpd/pkg/access"
)

// serverSettings is what mcpd http needs to know of an application.
type serverSettings struct {
	TeamDomain string `json:"CF_ACCESS_TEAM_DOMAIN,omitempty"`
	Audience   string `json:"CF_ACCESS_AUD"`
	Emails     string `json:"CF_ACCESS_ALLOWED_EMAILS,omitempty"`
	Hosts      string `json:"ALLOWED_HOSTS"`
}

// settingsFor goes on without the team domain, which takes a permission that the rest does not.
func (p *program) settingsFor(ctx context.Context, client *access.Client, app *access.App) serverSettings {
	team, err := client.TeamDomain(ctx, app)
	if err != nil {
		p.note(fmt.Sprintf("the team domain is unknown: %v. Or copy it from the Zero Trust dashboard's settings into CF_ACCESS_TEAM_DOMAIN", err))
	}
	var hosts []string
	for _, address := range app.Addresses() {
		if host := access.Host(address); !strings.Contains(host, "*") && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return serverSettings{TeamDomain: team, Audience: app.Audience, Hosts: strings.Join(hosts, ",")}
}

// print writes lines for an env file.
func (s serverSettings) print(out io.Writer) {
	for _, setting := range [][2]string{
		{"CF_ACCESS_TEAM_DOMAIN", s.TeamDomain}, {"CF_ACCESS_AUD", s.Audience}, {"CF_ACCESS_ALLOWED_EMAILS", s.Emails}, {"ALLOWED_HOSTS", s.Hosts},
	} {
		if setting[1] != "" {
			// A line break from the API must not become a setting of its own.
			fmt.Fprintf(out, "%s=%s\n", setting[0], strings.Join(strings.Fields(setting[1]), ""))
		}
	}
}

func showCommand(p *program) *cobra.Command {
	command := &cobra.Command{
		Use:     "show (--app ID | --domain HOST[/PATH])",
		Short:   "Show an application's policies and Managed OAuth, and its settings for mcpd",
		Example: "  accessctl show --domain mcp.example.com\n  accessctl show --domain mcp.example.com --json",
		Args:    cobra.NoArgs,
	}
	target := targetFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		client, err := p.connect(target.Check())
		if err != nil {
			return err
		}
		app, err := client.Find(command.Context(), *target)
		if err != nil {
			return err
		}
		p.warnOf(app)
		shown := struct {
			App      *access.App    `json:"application"`
			Settings serverSettings `json:"settings"`
		}{app, p.settingsFor(command.Context(), client, app)}
		return report(p, shown, func(out io.Writer) {
			printApp(out, app)
			fmt.Fprint(out, "\nFor mcpd:\n")
			shown.Settings.print(out)
		})
	}
	return command
}

func printApp(out io.Writer, app *access.App) {
	fmt.Fprintf(out, "Application: %s, of the type %s\n", app, app.Type)
	for _, policy := range app.Policies {
		fmt.Fprintf(out, "Policy: %q, %s: %s\n", policy.Name, policy.Decision, policy.Rules())
	}
	fmt.Fprintf(out, "Managed OAuth: %s\n", onOff(app.OAuthIsOn()))
	if app.OAuth == nil {
		return
	}
	registration, grant := app.OAuth.Registration, app.OAuth.Grant
	fmt.Fprintf(out, "  Client registration: %s\n  Any on localhost: %s\n  Any on loopback: %s\n  Token lifetime: %s\n  Session duration: %s\n",
		onOff(access.IsOn(registration.Enabled)), onOff(access.IsOn(registration.Localhost)), onOff(access.IsOn(registration.Loopback)),
		cmp.Or(grant.TokenLifetime, "not set"), cmp.Or(grant.SessionDuration, "not set"))
	for _, uri := range registration.URIs {
		fmt.Fprintf(out, "  Redirect URI: %s\n", uri)
	}
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
