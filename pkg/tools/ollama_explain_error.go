package tools

import (
	"context"
	"fmt"
	"strings"

	"mcpd/pkg/delegate"
	"mcpd/pkg/ollama"
	"mcpd/pkg/redact"
	"mcpd/pkg/source"
)

// quotedRunes is how much of each end of the error and its context the question repeats,
// so that every part of a large input is read with them in mind.
const quotedRunes = 200

// ErrorInFiles is the error argument of a caller that has only a log.
const ErrorInFiles = "(see the files)"

// ExplainArgs are the arguments of ollama_explain_error.
type ExplainArgs struct {
	Error   string `json:"error" doc:"The message; pass long logs in files"`
	Context string `json:"context,omitempty" doc:"What was being done"`
	CommonArgs
}

func explainTool() *Tool {
	return define(Tool{
		Name:        "ollama_explain_error",
		Description: "Have the local model find an error's likely cause and fix, from logs and source files." + distrust,
		generates:   true,
	}, explainError)
}

func explainError(ctx context.Context, c *call, args ExplainArgs) (Result, error) {
	// As documents they are redacted, fenced and split like any other text.
	quoted := ""
	if strings.TrimSpace(args.Context) != "" {
		args.InlineFiles = append(args.InlineFiles, InlineFile{Name: "context", Content: args.Context})
		quoted = ", in the context " + bothEnds(args.Context)
	}
	if args.Error != ErrorInFiles {
		args.InlineFiles = append(args.InlineFiles, InlineFile{Name: "error", Content: args.Error})
		quoted = " " + bothEnds(args.Error) + quoted
	}
	question := "Explain the error" + quoted + ". Give its most likely cause, where it is, and the fix. Be brief."
	return c.generate(ctx, generation{
		CommonArgs: args.CommonArgs,
		alias:      ollama.Deep,
		ifEmpty:    noAnswer,
		prepare: func(session *delegate.Session, input *source.Set) (delegate.Prepared[Result], error) {
			return c.answer(session, delegate.Task{Ask: delegate.Ask{
				System: baseSystem, Question: question, Temperature: new(0.2),
				MaxTokens: session.AnswerTokens(args.MaxTokens, shortAnswer), LineNumbers: args.numbered(len(args.Files) > 0),
			}}, input)
		},
	})
}

// bothEnds quotes a text without its middle, since some languages put the cause first and some last.
func bothEnds(text string) string {
	start, end := excerpts(redact.String(text), quotedRunes)
	if end == "" {
		return fmt.Sprintf("(%q)", strings.TrimSpace(start))
	}
	return fmt.Sprintf("(%q … %q)", start, end)
}
