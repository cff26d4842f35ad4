package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"mcpd/pkg/cli"
	"mcpd/pkg/config"
	"mcpd/pkg/tools"
)

// app is what every command works with.
type app struct {
	load   func() (*config.Settings, error)
	screen *screen
	// json is --json, for the commands that have it.
	json bool
	// leavesStdin is set when named sources take the place of piped input.
	leavesStdin bool
}

func (a *app) addJSONFlag(command *cobra.Command) {
	command.Flags().BoolVar(&a.json, "json", false, "print JSON")
}

func (a *app) open(way config.Way) (*tools.Toolbox, error) {
	settings, err := a.load()
	if err != nil {
		return nil, err
	}
	return tools.New(settings, way, slog.New(slog.NewTextHandler(a.screen.stderr, nil)), io.Discard), nil
}

// call runs a tool, showing its progress.
func (a *app) call(ctx context.Context, way config.Way, request tools.Request) (tools.Result, error) {
	box, err := a.open(way)
	if err != nil {
		return tools.Result{}, err
	}
	defer box.Close()
	report, stop := a.screen.showProgress()
	defer stop()
	request.Identity, request.Progress = "cli", report
	result, err := box.Call(ctx, request)
	return result, usageIfRefused(err)
}

func usageIfRefused(err error) error {
	if refusal, ok := errors.AsType[*tools.RefusalError](err); ok {
		return &cli.ExitError{Status: cli.Usage, Err: refusal}
	}
	return err
}

// requestFor builds a call from a tool's typed arguments.
func requestFor[A any](tool string, args A) tools.Request {
	raw, err := json.Marshal(args)
	if err != nil {
		// Only NaN and Inf cannot be encoded, and the tool refuses what is not an object.
		raw = json.RawMessage("false")
	}
	return tools.Request{Tool: tool, Args: raw}
}

// run calls a tool for the person at the keyboard, and prints its result.
func (a *app) run(ctx context.Context, request tools.Request) error {
	result, err := a.call(ctx, config.Shell, request)
	if err != nil {
		return err
	}
	return a.print(result)
}

// print writes a result's body, unless it was streamed, and finishes.
func (a *app) print(result tools.Result) error {
	var err error
	if a.json {
		err = cli.PrintJSON(a.screen, result.Body)
	} else if !a.screen.written() {
		_, err = io.WriteString(a.screen, result.Body.String())
	}
	return errors.Join(err, a.finish(result))
}

// finish writes what goes to stderr, and returns the exit status as an error.
func (a *app) finish(result tools.Result) error {
	if err := a.screen.endLine(); err != nil {
		return err
	}
	if a.leavesStdin && cli.HoldsInput(os.Stdin) {
		a.screen.tell("note: piped input was not read, since a source is named. Add -f - to read it, or --no-stdin to leave it")
	}
	for _, note := range result.Notes {
		a.screen.tell("note: " + note)
	}
	if result.Footer != "" {
		a.screen.tell(result.Footer)
	}
	switch {
	case result.Failed:
		return &cli.ExitError{Status: cli.Failed}
	case result.Incomplete:
		return &cli.ExitError{Status: cli.Incomplete}
	}
	return nil
}
