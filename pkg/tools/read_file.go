package tools

import (
	"context"
	"fmt"
	"strings"

	"mcpd/pkg/delegate"
	"mcpd/pkg/source"
)

// ReadFileArgs are the arguments of read_file.
type ReadFileArgs struct {
	Path        string `json:"path" audit:"keep" doc:"May end in #L10-200"`
	LineNumbers bool   `json:"line_numbers,omitempty" audit:"keep" help:"Puts its number before each line"`
}

// FileText is a file, or some of its lines.
type FileText struct {
	Path      string `json:"path"`
	FirstLine int    `json:"first_line"`
	Text      string `json:"text"`
}

func (f FileText) String() string { return f.Text }

func readFileTool() *Tool {
	return define(Tool{
		Name:        "read_file",
		Description: "Read a text file or some of its lines, as when checking an answer. Credentials are redacted.",
		Needs:       needsFiles,
	}, readFile)
}

func readFile(_ context.Context, c *call, args ReadFileArgs) (Result, error) {
	var input source.Set
	if err := source.NewDisk(c.guard).ReadFile(args.Path, &input); err != nil {
		return Result{}, err
	}
	document := &input.Documents[0]
	file := FileText{Path: document.Name, FirstLine: document.FirstLine, Text: document.Text}
	if args.LineNumbers {
		var numbered strings.Builder
		document.WriteNumbered(&numbered, document.Text, 0)
		file.Text = numbered.String()
	}
	return Result{Body: file, Notes: input.Notes(), rest: func(shown string) string { return restOf(document, shown) }}, nil
}

func restOf(document *source.Document, shown string) string {
	rest := delegate.Span{File: document.Name, First: document.Line(source.Rows(shown)), Last: document.Line(source.Rows(document.Text) - 1)}
	const advice = "pass the path to ollama_chat"
	switch {
	case strings.HasSuffix(shown, "\n"):
		return fmt.Sprintf("Read %s for the rest, or %s", rest, advice)
	case rest.First > rest.Last:
		return fmt.Sprintf("Line %d is too long to show whole: %s", rest.Last, advice)
	}
	return fmt.Sprintf("Line %d is too long to show whole: %s. The lines after it are %s", rest.First-1, advice, rest)
}
