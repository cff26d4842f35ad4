package main

import (
	"bufio"
	"context"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"mcpd/pkg/cli"
	"mcpd/pkg/tools"
)

// generationFlags are the flags of every command that generates.
type generationFlags struct {
	common                   tools.CommonArgs
	lineNumbers              bool
	dryRun, noCache, noStdin bool
	command                  *cobra.Command
	app                      *app
}

func addGenerationFlags(a *app, command *cobra.Command) *generationFlags {
	g := &generationFlags{command: command, app: a}
	flags := command.Flags()
	flags.StringArrayVarP(&g.common.Files, "file", "f", nil, "a `source`: a path, path#L10-200, a quoted glob, or - for stdin (repeatable)")
	flags.StringVarP(&g.common.Model, "model", "m", "", "a model's `name`, fast or deep")
	flags.IntVar(&g.common.MaxTokens, "max-tokens", 0, "the longest answer, in `tokens`")
	flags.IntVar(&g.common.MaxParts, "max-parts", 0, "refuse input that needs more `parts` than this")
	flags.BoolVarP(&g.lineNumbers, "line-numbers", "n", false, "number the lines that the model sees")
	flags.BoolVar(&g.dryRun, "dry-run", false, "show the files, the parts and the likely time, and generate nothing")
	flags.BoolVar(&g.noCache, "no-cache", false, "neither use nor keep cached notes and findings")
	flags.BoolVar(&g.noStdin, "no-stdin", false, "leave piped input alone")
	a.addJSONFlag(command)
	return g
}

// sources completes the common arguments. Piped input is a source if it is named, or if none is.
func (g *generationFlags) sources(ctx context.Context) (args tools.CommonArgs, stdin io.Reader, err error) {
	args = g.common
	if g.command.Flags().Changed("line-numbers") {
		args.LineNumbers = &g.lineNumbers
	}
	switch named := slices.Contains(args.Files, "-"); {
	case named && g.noStdin:
		return args, nil, cli.UsageError("-f - and --no-stdin contradict each other. Leave one out")
	case named:
		stdin = interruptible(ctx, os.Stdin)
	case len(args.Files) == 0:
		if stdin = g.piped(ctx); stdin != nil {
			args.Files = []string{"-"}
		}
	}
	return args, stdin, nil
}

// piped returns stdin if it is a pipe or a file with something in it.
func (g *generationFlags) piped(ctx context.Context) io.Reader {
	info, err := os.Stdin.Stat()
	if g.noStdin || err != nil || info.Mode()&fs.ModeCharDevice != 0 {
		return nil
	}
	stdin := bufio.NewReader(interruptible(ctx, os.Stdin))
	if _, err := stdin.Peek(1); err != nil {
		return nil
	}
	return stdin
}

// interruptible lets a signal end a read that is waiting for its writer.
func interruptible(ctx context.Context, from io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })
	go func() {
		_, err := io.Copy(writer, from)
		writer.CloseWithError(err)
	}()
	return reader
}

// with adds to a request what only the shell can ask for.
func (g *generationFlags) with(request tools.Request, stdin io.Reader) tools.Request {
	request.Stdin, request.DryRun, request.NoCache = stdin, g.dryRun, g.noCache
	g.app.leavesStdin = stdin == nil && !g.noStdin && len(g.common.Files) > 0
	return request
}

// streamed has the answer written as it comes, unless JSON is wanted.
func (a *app) streamed(request tools.Request) tools.Request {
	if !a.json {
		request.Stream = a.screen.stream
	}
	return request
}
