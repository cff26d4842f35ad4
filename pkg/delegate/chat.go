package delegate

import (
	"context"

	"mcpd/pkg/ollama"
	"mcpd/pkg/source"
)

// Task is a question about some documents, or about none.
type Task struct {
	Ask
	Documents []source.Document
	// Concat joins the answers for each part of a large input. Otherwise they are merged into one.
	Concat bool
	// Stream, if set, gets the answer's text as it comes.
	Stream func(string)
}

// Answer is what the model said.
type Answer struct {
	Text string
	// Notes say how the answer was reached, and what is wrong with it.
	Notes []string
	// Incomplete is set if the answer was cut or does not cover all of the input.
	Incomplete bool
}

// Chat plans a task.
func (s *Session) Chat(task Task) (Prepared[Answer], error) {
	whole := wholePieces(task.Documents)
	if !s.fits(task, whole) {
		return s.inParts(task)
	}
	run := func(ctx context.Context) (Answer, error) {
		reply, err := s.generate(ctx, task.Ask, whole, task.Stream)
		if !isOverflow(err) || len(whole) == 0 {
			return s.answerOf(reply), err
		}
		// The estimate was wrong, and has now been corrected.
		split, err := s.inParts(task)
		if err != nil {
			return Answer{}, err
		}
		return split.Run(ctx)
	}
	return Prepared[Answer]{Plan: func() Plan { return s.plan(task.Documents, []Part{whole}, task.Ask, 0) }, Run: run}, nil
}

// fits reports whether one prompt will do. With nothing to split, Ollama is the judge of that.
func (s *Session) fits(task Task, whole Part) bool {
	room, err := s.room(task.Ask)
	if task.Concat {
		room = min(room, s.estimated(s.concatTokens(task.Ask)))
	}
	return len(whole) == 0 || (err == nil && whole.cost(task.LineNumbers) <= room)
}

func (s *Session) inParts(task Task) (Prepared[Answer], error) {
	if task.Concat {
		return s.concat(task)
	}
	return s.merge(task)
}

func (s *Session) answerOf(reply ollama.Reply) Answer {
	answer := Answer{Text: reply.Text}
	s.ended(reply.Reason)
	if problem := reply.Problem(); problem != "" {
		answer.Notes, answer.Incomplete = []string{problem}, true
	} else if reply.Loops() {
		answer.Notes = []string{"the answer ends by repeating itself; the model may have fallen into a loop"}
	}
	return answer
}

// missing adds the lines that an answer does not cover to its notes.
func (a *Answer) missing(gaps Gaps) {
	a.Notes, a.Incomplete = append(a.Notes, gaps.Notes()...), a.Incomplete || len(gaps) > 0
}

// wholeReply is the Judge of a pass that wants each part's text as it is.
func wholeReply(part Part, reply ollama.Reply) []Outcome[string] {
	return []Outcome[string]{{Pieces: part, Value: reply.Text, Problem: reply.Problem()}}
}
