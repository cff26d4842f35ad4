package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"mcpd/pkg/cli"
	"mcpd/pkg/config"
	"mcpd/pkg/files"
	"mcpd/pkg/review"
	"mcpd/pkg/tools"
)

// uncommitted is the value of a bare --diff. No ref has a space.
const uncommitted = "all uncommitted"

type reviewOptions struct {
	*generationFlags
	args           tools.ReviewArgs
	format, failOn string
	diff           string
	staged         bool
}

func reviewCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "review [SOURCE...]",
		Short: "Look for defects, and check each finding's quote",
		Long: "A folder means the files below it. Findings are cached, so a second review sends only what changed.\n" +
			"Each finding's quote and line are checked against the source; its reasoning is not.",
		Example: "  mcpctl review src\n  mcpctl review 'pkg/**/*.go' --focus concurrency\n" +
			"  mcpctl review --staged --fail-on high\n  mcpctl review --diff=main...HEAD --format sarif > review.sarif",
	}
	o := reviewOptions{generationFlags: addGenerationFlags(a, command)}
	flags := command.Flags()
	flags.StringVar(&o.args.Focus, "focus", "", "what to look at above all (`text`)")
	flags.StringVar(&o.args.Language, "language", "", "the code's `language`, if its name does not show it")
	flags.StringVar(&o.format, "format", "text", "text, json or sarif")
	flags.StringVar(&o.failOn, "fail-on", "", "exit 4 on a finding of this `severity` or above: high, medium or low")
	flags.StringVar(&o.diff, "diff", "", "review what is not committed, or with =`RANGE` a commit or a range such as main...HEAD")
	flags.Lookup("diff").NoOptDefVal = uncommitted
	flags.BoolVar(&o.staged, "staged", false, "review what the next commit will hold")
	command.MarkFlagsMutuallyExclusive("diff", "staged")
	flags.Lookup("line-numbers").DefValue = "true"
	command.RunE = func(command *cobra.Command, sources []string) error { return o.run(command.Context(), a, sources) }
	return command
}

func (o *reviewOptions) run(ctx context.Context, a *app, sources []string) error {
	failOn := review.Severity(strings.ToLower(o.failOn))
	switch {
	case o.format != "text" && o.format != "json" && o.format != "sarif":
		return cli.UsageError("--format must be text, json or sarif")
	case failOn != "" && !failOn.Valid():
		return cli.UsageError("--fail-on must be high, medium or low")
	}
	a.json = a.json || o.format != "text"
	changes, err := o.changes(sources)
	if err != nil {
		return err
	}
	o.common.Files = append(belowFolders(append(sources, o.common.Files...)), changes...)
	common, stdin, err := o.sources(ctx)
	if err != nil {
		return err
	}
	if o.args.CommonArgs = common; len(common.Files) == 0 {
		return cli.UsageError("name what to review, as in: mcpctl review src")
	}
	result, err := a.call(ctx, config.Shell, o.with(requestFor("ollama_review_code", o.args), stdin))
	if err != nil {
		return err
	}
	report, ok := result.Body.(*review.Report)
	if ok && o.format == "sarif" {
		cwd, _ := os.Getwd() // Without it, paths outside a repository are absolute.
		err = cmp.Or(cli.PrintJSON(a.screen, report.SARIF(cli.Version(), files.Resolve(cwd))), a.finish(result))
	} else {
		err = a.print(result)
	}
	if ok && failOn != "" && report.Reaches(failOn) {
		return &cli.ExitError{Status: cli.Findings}
	}
	return err
}

// changes returns the source for --diff or --staged. Like git, they cover the whole repository from any folder in it.
func (o *reviewOptions) changes(sources []string) ([]string, error) {
	if !o.staged && !o.command.Flags().Changed("diff") {
		return nil, nil
	}
	cwd, _ := os.Getwd() // With none, no repository is found.
	cwd = files.Resolve(cwd)
	top, err := filepath.Rel(cwd, files.RepositoryTop(cwd))
	switch {
	case err != nil:
		return nil, cli.UsageError("--diff and --staged work inside a git repository. For one elsewhere, name diff:FOLDER or staged:FOLDER")
	case o.staged:
		return []string{"staged:" + top}, nil
	case o.diff == "":
		return nil, cli.UsageError("--diff= has no range. Give one, or leave the = out for all that is not committed")
	case o.diff != uncommitted:
		return []string{"diff:" + top + "@" + o.diff}, nil
	case len(sources) > 0:
		return nil, cli.UsageError("--diff takes its range after an =, as in --diff=main...HEAD. To review files as well, name them with -f")
	}
	return []string{"diff:" + top}, nil
}

// belowFolders turns each folder into the glob for its files.
func belowFolders(sources []string) []string {
	for i, name := range sources {
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			sources[i] = filepath.Join(name, "**", "*")
		}
	}
	return sources
}
