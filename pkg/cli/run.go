// Package cli is what the three programs share: exit statuses, signals, settings and safe output.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"mcpd/pkg/config"
)

// The exit statuses.
const (
	Done        = 0
	Failed      = 1
	Usage       = 2
	Incomplete  = 3
	Findings    = 4
	Interrupted = 130
)

// version is set by the linker in a release.
var version string

// Version is the release, or what Go knows of the build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "dev")
	}
	return cmp.Or(version, "dev")
}

// ExitError ends the program with a status. If Err is nil, nothing more is printed.
type ExitError struct {
	Status int
	Err    error
}

func (e *ExitError) Error() string { return fmt.Sprint(e.Err) }
func (e *ExitError) Unwrap() error { return e.Err }

// UsageError is a wrong use of the command line.
func UsageError(message string) error { return &ExitError{Status: Usage, Err: errors.New(message)} }

// Exactly is cobra.ExactArgs with a word on the usual cause: a glob that the shell expanded.
func Exactly(count int, wanted string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < count:
			return UsageError("give " + wanted)
		case len(args) > count:
			return UsageError("give only " + wanted + ". Put quotes around text with spaces, and around a glob, or the shell splits them")
		}
		return nil
	}
}

var errInterrupted = errors.New("interrupted")

// Run runs a program's command, and returns its exit status. A signal cancels the
// command's context, and a second one ends the program at once.
func Run(root *cobra.Command) int {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		cancel(errInterrupted)
		<-signals
		os.Exit(Interrupted)
	}()

	root.Version, root.SilenceErrors, root.SilenceUsage = Version(), true, true
	root.AddCommand(manCommand())
	// Whatever fails before a command starts is a fault in its arguments.
	started := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := cmp.Or(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
		started = err == nil
		return err
	}
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return Done
	}
	exit, ok := errors.AsType[*ExitError](err)
	switch {
	case !started:
		exit = &ExitError{Status: Usage, Err: fmt.Errorf("%w\nSee: %s --help", err, command.CommandPath())}
	case !ok:
		exit = &ExitError{Status: Failed, Err: err}
	}
	if exit.Err != nil {
		fmt.Fprintf(Safe(os.Stderr), "%s: %v\n", root.Name(), exit.Err)
	}
	if ctx.Err() != nil {
		return Interrupted
	}
	return exit.Status
}

// Settings adds --env-file to a program, and returns the function that loads its settings.
func Settings(root *cobra.Command) func() (*config.Settings, error) {
	return SettingsBy(root, config.Load)
}

// SettingsBy is Settings for a program that reads only some of them.
func SettingsBy(root *cobra.Command, load func(environ []string, envFile string) (*config.Settings, error)) func() (*config.Settings, error) {
	envFile := root.PersistentFlags().String("env-file", "", "read settings from this `file`, after the environment")
	return func() (*config.Settings, error) {
		settings, err := load(os.Environ(), *envFile)
		if err != nil {
			return nil, &ExitError{Status: Usage, Err: fmt.Errorf("bad settings:\n%w", err)}
		}
		return settings, nil
	}
}
