// Command accessctl puts Cloudflare Access, with Managed OAuth, in front of mcpd http.
package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"mcpd/pkg/access"
	"mcpd/pkg/cli"
	"mcpd/pkg/config"
)

// program is what every command works with.
type program struct {
	load           func() (*config.Settings, error)
	stdout, stderr io.Writer
	json           bool
}

func main() { os.Exit(cli.Run(rootCommand())) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "accessctl",
		Short: "Let claude.ai sign in to mcpd through Cloudflare Access",
		Long: "accessctl manages an Access application's Managed OAuth. It takes CLOUDFLARE_API_TOKEN (or\n" +
			"CLOUDFLARE_API_TOKEN_FILE) and CLOUDFLARE_ACCOUNT_ID from the environment or the env file.\n\n" +
			"Exit status: 0 done, 1 failed, 2 wrong usage or settings, 3 drift or incomplete, 130 interrupted.",
		Example: "  accessctl setup --domain mcp.example.com --email me@example.com\n  accessctl doctor https://mcp.example.com/mcp",
	}
	p := &program{load: cli.SettingsBy(root, config.LoadCloudflare), stdout: cli.Safe(os.Stdout), stderr: cli.Safe(os.Stderr)}
	root.PersistentFlags().BoolVar(&p.json, "json", false, "print JSON")
	root.AddCommand(setupCommand(p), enableCommand(p), checkCommand(p), disableCommand(p), showCommand(p), doctorCommand(p))
	return root
}

// connect returns a client, unless the arguments or the settings are at fault.
func (p *program) connect(badArguments error) (*access.Client, error) {
	if badArguments != nil {
		return nil, cli.UsageError(badArguments.Error())
	}
	settings, err := p.load()
	if err != nil {
		return nil, err
	}
	switch c := settings.Cloudflare; {
	case c.APIToken == "":
		return nil, cli.UsageError(`set CLOUDFLARE_API_TOKEN, or CLOUDFLARE_API_TOKEN_FILE, to an API token with the permission "Access: Apps and Policies" Edit`)
	case c.AccountID == "" && c.ZoneID == "":
		return nil, cli.UsageError("set CLOUDFLARE_ACCOUNT_ID, or CLOUDFLARE_ZONE_ID for an application that a zone owns. The dashboard shows both on a domain's overview")
	case c.BaseURL.Scheme != "https" && !config.IsLoopback(c.BaseURL.Host):
		return nil, cli.UsageError("CLOUDFLARE_BASE_URL must start with https://, or the token would travel in the clear")
	default:
		return &access.Client{BaseURL: c.BaseURL, Token: c.APIToken, AccountID: c.AccountID, ZoneID: c.ZoneID, Tell: p.note}, nil
	}
}

func (p *program) note(line string) { fmt.Fprintln(p.stderr, "note: "+line) }

func (p *program) warnOf(app *access.App) {
	for _, warning := range app.Warnings() {
		fmt.Fprintln(p.stderr, "warning: "+warning)
	}
}

// report prints a command's data, as text or as JSON.
func report[T any](p *program, data T, asText func(io.Writer)) error {
	if p.json {
		return cli.PrintJSON(p.stdout, data)
	}
	asText(p.stdout)
	return nil
}
