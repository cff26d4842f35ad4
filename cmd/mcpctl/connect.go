package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"mcpd/pkg/auth"
	"mcpd/pkg/cli"
	"mcpd/pkg/config"
	"mcpd/pkg/connect"
)

type connectOptions struct {
	roots       []string
	url         string
	http, write bool
}

func connectCommand(a *app) *cobra.Command {
	var o connectOptions
	command := &cobra.Command{
		Use:   "connect CLIENT",
		Short: "Print or install the configuration for an MCP client",
		Long: "CLIENT is " + strings.Join(connect.Names(), ", ") + ".\nSettings in this shell's environment are copied in, except secrets. " +
			"With no roots set, the root is the\nworking directory; Claude Code needs none, since it gives its project folder.",
		Example:   "  mcpctl connect claude-code --write\n  mcpctl connect claude-desktop --root ~/src --root ~/notes\n  mcpctl connect cursor --http",
		Args:      cli.Exactly(1, "a client: "+strings.Join(connect.Names(), ", ")),
		ValidArgs: connect.Names(),
		RunE:      func(command *cobra.Command, args []string) error { return o.run(command.Context(), a, args[0]) },
	}
	flags := command.Flags()
	flags.StringArrayVar(&o.roots, "root", nil, "a `folder` that the client may read (repeatable)")
	flags.BoolVar(&o.http, "http", false, "reach a running mcpd http, in place of starting mcpd")
	flags.StringVar(&o.url, "url", "", "the same, at this `address` (default: from MCPD_LISTEN)")
	flags.BoolVar(&o.write, "write", false, "install it, keeping the file's other servers and comments, and a backup")
	command.MarkFlagsMutuallyExclusive("root", "http")
	command.MarkFlagsMutuallyExclusive("root", "url")
	return command
}

func (o connectOptions) run(ctx context.Context, a *app, name string) error {
	settings, err := a.load()
	if err != nil {
		return err
	}
	home, noHome := os.UserHomeDir()
	configHome, noConfig := os.UserConfigDir()
	client, err := connect.Find(name, connect.Places{
		Home: home, Config: configHome, Claude: os.Getenv("CLAUDE_CONFIG_DIR"),
		NixStore: cmp.Or(os.Getenv("NIX_STORE_DIR"), "/nix/store"), State: settings.StateDir,
	})
	if err = cmp.Or(err, noHome, noConfig); err != nil {
		return &cli.ExitError{Status: cli.Usage, Err: err}
	}
	entry := o.stdio
	if o.http || o.url != "" {
		entry = o.remote
	}
	server, err := entry(a, client, settings)
	if err != nil {
		return err
	}
	if o.write {
		done, err := client.Install(ctx, server)
		for _, step := range done {
			a.screen.tell(step)
		}
		if err == nil {
			a.screen.tell("Restart the client to use it.")
		}
		return err
	}
	snippet, err := client.Snippet(server)
	a.screen.stream(snippet)
	err = cmp.Or(err, a.screen.endLine())
	if name == connect.ClaudeCode {
		a.screen.tell("Run that, or add --write, which also installs the ollama-worker subagent.")
	} else {
		a.screen.tell("Merge that into " + client.File + ", or add --write.")
	}
	return err
}

func (o connectOptions) stdio(a *app, client connect.Client, settings *config.Settings) (connect.Server, error) {
	env, secrets := settings.Portable()
	for _, name := range secrets {
		a.screen.tell(fmt.Sprintf("note: %s is a secret, and was not copied. Put it in the env file, or set %[1]s_FILE", name))
	}
	roots := o.roots
	unnamed := len(roots) == 0 && len(settings.Files.Roots) == 0
	var kept string
	if unnamed && o.write {
		kept = client.InstalledRoots()
	}
	if kept != "" {
		a.screen.tell("note: the client may still read " + kept + ". Choose others with --root")
	} else if unnamed && client.Name != connect.ClaudeCode {
		cwd, _ := os.Getwd() // With none, the check below refuses.
		if !settings.IsProjectFolder(cwd) {
			return connect.Server{}, cli.UsageError("say what the client may read, with --root FOLDER, or run this in a project's folder")
		}
		roots = []string{cwd}
		a.screen.tell("note: the client may read " + cwd + ". Choose others with --root")
	}
	for i, root := range roots {
		absolute, err := filepath.Abs(root)
		if info, missing := os.Stat(absolute); err != nil || missing != nil || !info.IsDir() || strings.Contains(absolute, ";") {
			return connect.Server{}, cli.UsageError(fmt.Sprintf("--root %q must be a folder, with no semicolon in its path", root))
		}
		roots[i] = absolute
	}
	if len(roots) > 0 {
		env["FILE_ROOTS"] = strings.Join(roots, ";")
	}
	return client.Stdio(env)
}

func (o connectOptions) remote(a *app, client connect.Client, settings *config.Settings) (connect.Server, error) {
	host, port, _ := net.SplitHostPort(settings.HTTP.Listen) // The settings were checked.
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	address, err := cli.Endpoint(cmp.Or(o.url, "http://"+net.JoinHostPort(host, port)))
	if err != nil {
		return connect.Server{}, err
	}
	token := settings.HTTP.Token
	// The generated token is this machine's, and must not go to another.
	if auth.UsesGeneratedToken(settings.HTTP) && (o.url == "" || config.IsLoopback(address.Host)) {
		if token, err = auth.GenerateToken(settings.StateDir); err != nil {
			return connect.Server{}, err
		}
	}
	if token != "" {
		a.screen.tell("note: the configuration holds the bearer token. Keep it out of repositories and away from other users")
	} else if o.url == "" && !settings.HTTP.AllowAnonymous {
		return connect.Server{}, cli.UsageError("this server admits only Cloudflare Access logins. Give its public address with --url, or set MCP_AUTH_TOKEN")
	}
	return client.HTTP(address.String(), token)
}
