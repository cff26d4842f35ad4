package delegate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpd/pkg/source"
)

const concatQuestion = "The text above is one part of a longer text. Do the following for this part alone, and reply with only the result:\n\n"

// concatTokens is the largest part whose answer should fit: a translation can be half as long again.
func (s *Session) concatTokens(ask Ask) int {
	answer := min(ask.MaxTokens, s.model.Window*3/4)
	if s.model.Thinks {
		answer /= 2
	}
	return answer * 6 / 10
}

// concat does the task for each part, and joins the answers in the order of the input.
func (s *Session) concat(task Task) (Prepared[Answer], error) {
	joined := joiner{stream: task.Stream, remaining: slices.DeleteFunc(wholePieces(task.Documents), func(p Piece) bool { return p.End == 0 })}
	joined.labels = len(joined.remaining) > 1
	pass := Pass[string]{Ask: task.Ask, Documents: task.Documents, Judge: wholeReply, partTokens: s.concatTokens(task.Ask), finished: joined.add}
	pass.Question = concatQuestion + task.Question
	sweep, err := Sweep(s, pass)
	run := func(ctx context.Context) (Answer, error) {
		if _, err := sweep.Run(ctx); err != nil {
			return Answer{}, err
		}
		answer := Answer{Text: joined.text.String()}
		answer.missing(joined.gaps)
		return answer, nil
	}
	return Prepared[Answer]{Plan: sweep.Plan, Run: run}, err
}

// joiner puts answers in order as they come, holding back those that are early.
type joiner struct {
	stream func(string)
	// labels is set if there are several files, whose answers could not otherwise be told apart.
	labels bool
	// remaining is the input that has not been answered yet.
	remaining Part
	early     []Outcome[string]
	text      strings.Builder
	gaps      Gaps
}

func (j *joiner) add(outcome Outcome[string]) {
	j.early = append(j.early, outcome)
	for len(j.remaining) > 0 {
		at := slices.IndexFunc(j.early, func(o Outcome[string]) bool { return comparePieces(o.Pieces[0], j.remaining[0]) == 0 })
		if at < 0 {
			return
		}
		j.write(j.early[at])
		j.early = slices.Delete(j.early, at, at+1)
	}
}

func (j *joiner) write(outcome Outcome[string]) {
	for _, piece := range outcome.Pieces {
		if j.remaining[0].Start = piece.End; piece.End == j.remaining[0].End {
			j.remaining = j.remaining[1:]
		}
	}
	text := outcome.Value
	if outcome.Problem != "" {
		spans := outcome.Pieces.Spans()
		j.gaps.Add(spans, outcome.Problem)
		text = strings.TrimLeft(fmt.Sprintf("%s\n[not covered: %s]\n", text, joinSpans(spans)), "\n")
	}
	if j.labels && outcome.Value != "" && slices.ContainsFunc(outcome.Pieces, func(p Piece) bool { return p.Start == 0 }) {
		text = "[" + fileNames(outcome.Pieces) + "]\n" + text
	}
	if len(j.remaining) > 0 {
		text = withEndOf(outcome.Pieces[len(outcome.Pieces)-1], text)
	}
	if j.text.WriteString(text); j.stream != nil {
		j.stream(text)
	}
}

func fileNames(part Part) string {
	names := make([]string, len(part))
	for i, piece := range part {
		names[i] = source.Printable(piece.Document.Name)
	}
	return source.Some(slices.Compact(names), ", ")
}

// withEndOf ends an answer with the break that its source ended with, which models trim.
func withEndOf(piece Piece, answer string) string {
	text := piece.Text()
	if piece.End == len(piece.Document.Text) {
		text = "\n\n"
	}
	for _, end := range []string{"\n\n", "\n", " "} {
		if strings.HasSuffix(text, end) {
			for !strings.HasSuffix(answer, end) {
				answer += end[:1]
			}
			break
		}
	}
	return answer
}
