package main

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcpd/pkg/auth"
	"mcpd/pkg/cli"
	"mcpd/pkg/config"
	"mcpd/pkg/tools"
)

type checkReport struct {
	EnvFile  string   `json:"env_file"`
	StateDir string   `json:"state_dir"`
	Ollama   string   `json:"ollama"`
	Stdio    exposure `json:"stdio"`
	HTTP     exposure `json:"http"`
	Admits   string   `json:"http_admits"`
	Hosts    []string `json:"http_hosts"`
	Warnings []string `json:"warnings"`
}

// exposure is what one way in reaches.
type exposure struct {
	Tools    []string         `json:"tools"`
	Roots    []string         `json:"roots"`
	Features []config.Feature `json:"features"`
}

func checkCommand(load loadSettings) *cobra.Command {
	command := &cobra.Command{
		Use:     "check",
		Short:   "Check the settings, and show what stdio and HTTP would each expose",
		Example: "  mcpd check\n  mcpd check --env-file ./mcpd.env --json",
		Args:    cobra.NoArgs,
	}
	asJSON := command.Flags().Bool("json", false, "print JSON")
	command.RunE = func(command *cobra.Command, _ []string) error {
		settings, err := load()
		if err != nil {
			return err
		}
		stdio, http := tools.New(settings, config.Stdio, slog.Default(), io.Discard), tools.New(settings, settings.HTTP.Way(), slog.Default(), io.Discard)
		defer stdio.Close()
		defer http.Close()
		report := checkReport{
			EnvFile: settings.EnvFile, StateDir: settings.StateDir, Ollama: settings.Ollama.URL.Redacted(),
			Stdio: exposureOf(stdio), HTTP: exposureOf(http), Admits: auth.Admitted(settings.HTTP), Hosts: hostsOf(settings),
			Warnings: append(append([]string{}, settings.Warnings...), stdio.Diagnose(command.Context())...),
		}
		if *asJSON {
			return cli.PrintJSON(cli.Safe(os.Stdout), report)
		}
		report.print(cli.Safe(os.Stdout))
		return nil
	}
	return command
}

func hostsOf(settings *config.Settings) []string {
	return append([]string{"localhost"}, settings.HTTP.AllowedHosts...)
}

func exposureOf(box *tools.Toolbox) exposure {
	e := exposure{Roots: rootsOf(box.Grants()), Features: box.Grants().Features()}
	for _, offer := range box.Offers() {
		e.Tools = append(e.Tools, offer.Name)
	}
	return e
}

func (r checkReport) print(out io.Writer) {
	fmt.Fprintf(out, "The settings are valid.\nEnv file: %s\nState: %s\nOllama: %s\n", cmp.Or(r.EnvFile, "none"), r.StateDir, r.Ollama)
	r.Stdio.print(out, "stdio")
	r.HTTP.print(out, "HTTP")
	fmt.Fprintf(out, "  Admits: %s\n  Hosts: %s\n", r.Admits, strings.Join(r.Hosts, ", "))
	for _, warning := range r.Warnings {
		fmt.Fprintf(out, "\nWarning: %s\n", warning)
	}
}

func (e exposure) print(out io.Writer, way string) {
	fmt.Fprintf(out, "\nOver %s\n  Tools: %s\n  Roots: %s\n", way, strings.Join(e.Tools, ", "), cmp.Or(strings.Join(e.Roots, "; "), "none"))
	for _, feature := range e.Features {
		fmt.Fprintf(out, "  %s\n", feature)
	}
}
