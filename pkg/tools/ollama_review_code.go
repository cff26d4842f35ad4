package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"mcpd/pkg/delegate"
	"mcpd/pkg/ollama"
	"mcpd/pkg/review"
	"mcpd/pkg/source"
)

// ReviewArgs are the arguments of ollama_review_code.
type ReviewArgs struct {
	Code     string `json:"code,omitempty" doc:"A snippet; prefer files"`
	Language string `json:"language,omitempty" help:"For code whose name does not show it"`
	Focus    string `json:"focus,omitempty" help:"What to look at above all"`
	CommonArgs
}

func reviewTool() *Tool {
	return define(Tool{
		Name: "ollama_review_code",
		Description: "Have the local model look for defects in code of any size. " +
			"Each finding's quote and FILE:LINE are verified; its reasoning is not." + distrust,
		generates: true,
	}, reviewCode)
}

func reviewCode(ctx context.Context, c *call, args ReviewArgs) (Result, error) {
	if c.grants.Files.On && source.NewDisk(c.guard).Exists(args.Code) {
		return Result{}, &RefusalError{Err: errors.New("code holds a path, and the model would see only that. Pass it in files")}
	}
	if strings.TrimSpace(args.Code) != "" {
		args.InlineFiles = append(args.InlineFiles, InlineFile{Name: "code", Content: args.Code})
	}
	if len(args.Files)+len(args.InlineFiles) == 0 {
		return Result{}, &RefusalError{Err: errors.New("there is nothing to review. Give files, inline_files or code")}
	}
	return c.generate(ctx, generation{
		CommonArgs: args.CommonArgs,
		alias:      ollama.Deep,
		ifEmpty:    func(input *source.Set) fmt.Stringer { return withUnread(review.NewReport(), input) },
		prepare: func(session *delegate.Session, input *source.Set) (delegate.Prepared[Result], error) {
			work, err := review.Prepare(session, review.Request{
				Documents: input.Documents, Language: args.Language, Focus: args.Focus,
				MaxTokens: session.AnswerTokens(args.MaxTokens, shortAnswer), LineNumbers: args.numbered(true),
			})
			return then(work, func(report *review.Report) Result {
				notes := report.Uncovered.Notes()
				return Result{Body: withUnread(report, input), Notes: notes, Incomplete: !report.Complete}
			}), err
		},
	})
}

func withUnread(report *review.Report, input *source.Set) *review.Report {
	report.Unread, report.Notes = input.Unread(), input.Changes()
	report.Complete = report.Complete && len(report.Unread) == 0
	return report
}
