package delegate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcpd/pkg/ollama"
	"mcpd/pkg/source"
)

const (
	notesQuestion = "The text above is one part of a larger input. Write brief notes on all in it that bears on the request " +
		"below: facts, names and numbers, with their file. If nothing does, say so in one line.\n\nRequest: "
	mergeQuestion = "The text above is notes on every part of a larger input. Use them for this request:\n\n"

	fromNotes = "the input did not fit the window, so the model answered from its notes on each part. " +
		"Do not trust exact counts or a claim that something is absent"
	longestNotes = 1024
)

// notes is one round's notes, as the next round's input.
type notes struct {
	documents []source.Document
	// covers holds the lines of the original input that each document stands for.
	covers [][]Span
}

// merge takes notes on each part, then notes on the notes until they fit, and answers from those.
func (s *Session) merge(task Task) (Prepared[Answer], error) {
	first, err := s.takeNotes(task, task.Documents, task.LineNumbers)
	if err != nil {
		return Prepared[Answer]{}, err
	}
	run := func(ctx context.Context) (Answer, error) {
		outcomes, err := first.Run(ctx)
		if err != nil {
			return Answer{}, err
		}
		var gaps Gaps
		taken := collect(outcomes, Part.Spans, &gaps)
		answer, err := s.answerFromNotes(ctx, task, &taken, &gaps)
		if err != nil {
			answer = s.notesAsAnswer(task, taken, err)
		}
		answer.missing(gaps)
		return answer, nil
	}
	return Prepared[Answer]{Plan: first.Plan, Run: run}, nil
}

func (s *Session) takeNotes(task Task, documents []source.Document, lineNumbers bool) (Prepared[[]Outcome[string]], error) {
	// Notes this much shorter than their part make every round shrink.
	limit := min(s.model.Window/8, longestNotes)
	if s.model.Thinks {
		limit += min(s.model.Window/4, thinkingRoom)
	}
	pass := Pass[string]{Ask: task.Ask, Documents: documents, Judge: judgeNotes, Keep: KeepWhileSame}
	pass.Question, pass.MaxTokens, pass.LineNumbers = notesQuestion+task.Question, limit, lineNumbers
	if lineNumbers {
		pass.Keep = KeepWhileInPlace
	}
	return Sweep(s, pass)
}

func judgeNotes(part Part, reply ollama.Reply) []Outcome[string] {
	outcomes := wholeReply(part, reply)
	// The usual advice, to raise max_tokens, would not help here.
	if reply.Reason == ollama.Length && !reply.Loops() && strings.TrimSpace(reply.Text) != "" {
		outcomes[0].Problem = "the notes on these lines were cut. Ask a narrower question, or ask about them alone"
	}
	return outcomes
}

// collect turns a round's outcomes into notes. Cut notes are used, and their lines are named as a gap.
func collect(outcomes []Outcome[string], covered func(Part) []Span, gaps *Gaps) (taken notes) {
	for _, outcome := range outcomes {
		spans := covered(outcome.Pieces)
		gaps.Add(spans, outcome.Problem)
		if strings.TrimSpace(outcome.Value) == "" {
			continue
		}
		name := "notes on " + spans[0].String()
		if len(spans) > 1 {
			name += " to " + spans[len(spans)-1].String()
		}
		taken.documents = append(taken.documents, source.Document{Name: name, Text: outcome.Value, FirstLine: 1})
		taken.covers = append(taken.covers, spans)
	}
	return taken
}

func (n notes) covered(part Part) (spans []Span) {
	for _, piece := range part {
		spans = append(spans, n.covers[piece.Index]...)
	}
	return slices.Compact(spans)
}

// answerFromNotes leaves in taken the shortest notes that it reached.
func (s *Session) answerFromNotes(ctx context.Context, task Task, taken *notes, gaps *Gaps) (Answer, error) {
	final := Task{Ask: task.Ask}
	final.Question, final.LineNumbers = mergeQuestion+task.Question, false
	for len(taken.documents) > 0 {
		whole := wholePieces(taken.documents)
		if s.fits(final, whole) {
			reply, err := s.persist(ctx, final.Ask, whole, task.Stream)
			if !isOverflow(err) {
				answer := s.answerOf(reply)
				answer.Notes = append(answer.Notes, fromNotes)
				return answer, err
			}
		}
		shorter, err := s.shrink(ctx, task, *taken, gaps)
		if err != nil {
			return Answer{}, err
		}
		*taken = shorter
	}
	return Answer{}, errors.New("the model gave none")
}

func (s *Session) shrink(ctx context.Context, task Task, taken notes, gaps *Gaps) (notes, error) {
	round, err := s.takeNotes(task, taken.documents, false)
	if err != nil {
		return notes{}, err
	}
	outcomes, err := round.Run(ctx)
	if err != nil {
		return notes{}, err
	}
	var lost Gaps
	shorter := collect(outcomes, taken.covered, &lost)
	before, after := wholePieces(taken.documents).cost(false), wholePieces(shorter.documents).cost(false)
	if after == 0 || after > before*9/10 {
		return notes{}, cmp.Or(context.Cause(ctx), errors.New("they did not get short enough. Raise OLLAMA_NUM_CTX, or lower max_tokens"))
	}
	*gaps = append(*gaps, lost...)
	return shorter, nil
}

// notesAsAnswer hands over the work so far when no answer can be made from it.
func (s *Session) notesAsAnswer(task Task, taken notes, cause error) Answer {
	s.ended(ollama.ReasonFor(cause))
	var text strings.Builder
	for _, document := range taken.documents {
		fmt.Fprintf(&text, "[%s]\n%s\n\n", document.Name, strings.TrimSpace(document.Text))
	}
	if task.Stream != nil {
		task.Stream(text.String())
	}
	note := fmt.Sprintf("this is not an answer but the model's notes on each part, which could not be merged: %v", cause)
	return Answer{Text: text.String(), Notes: []string{note}, Incomplete: true}
}
