package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"mcpd/pkg/access"
	"mcpd/pkg/cli"
)

type diagnosis struct {
	URL      string           `json:"url"`
	OK       bool             `json:"ok"`
	Findings []access.Finding `json:"findings"`
}

func doctorCommand(p *program) *cobra.Command {
	command := &cobra.Command{
		Use:     "doctor URL",
		Short:   "Find why a connector fails, by taking the steps that it takes",
		Long:    "doctor needs no token and no settings. It sees what anyone on the internet sees.",
		Example: "  accessctl doctor https://mcp.example.com/mcp\n  accessctl doctor https://mcp.example.com/mcp --register",
		Args:    cli.Exactly(1, "the server's public URL"),
	}
	register := command.Flags().Bool("register", false, "also try claude.ai's redirect URI and a stranger's. Cloudflare keeps each client that it accepts")
	command.RunE = func(command *cobra.Command, args []string) error {
		return p.diagnose(command.Context(), args[0], *register)
	}
	return command
}

func (p *program) diagnose(ctx context.Context, address string, register bool) error {
	endpoint, err := cli.Endpoint(address)
	if err != nil {
		return err
	}
	d := diagnosis{URL: endpoint.String(), Findings: access.Diagnose(ctx, endpoint, register)}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	d.OK = !slices.ContainsFunc(d.Findings, func(f access.Finding) bool { return !f.OK })
	switch err := report(p, d, d.print); {
	case err != nil:
		return err
	case slices.ContainsFunc(d.Findings, func(f access.Finding) bool { return f.Exposed }):
		return errors.New("DANGER: " + d.URL + " is open to anyone, with no authentication")
	case !d.OK:
		return &cli.ExitError{Status: cli.Failed}
	case !register:
		p.note("the redirect URIs were not tried. Add --register for that")
	}
	p.note("the login, the tunnel and mcpd are behind Access, where this cannot see. If a connector still fails, read mcpd's log")
	return nil
}

func (d diagnosis) print(out io.Writer) {
	fmt.Fprintln(out, d.URL)
	for _, finding := range d.Findings {
		if finding.OK {
			fmt.Fprintf(out, "ok    %s: %s\n", finding.Step, finding.Saw)
		} else {
			fmt.Fprintf(out, "FAIL  %s: %s\n      %s\n", finding.Step, finding.Saw, finding.Cure)
		}
	}
}
