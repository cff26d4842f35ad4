package delegate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"mcpd/pkg/ollama"
	"mcpd/pkg/source"
)

// giveUpAfter is how many parts in a row may find Ollama gone before the rest are not tried.
const giveUpAfter = 6

// Pass asks one question of every line of the input, part by part. T is what comes of a part.
type Pass[T any] struct {
	Ask
	Documents []source.Document
	// Judge turns a reply into outcomes that between them hold each of the part's pieces.
	// It is never called from two goroutines at once.
	Judge func(Part, ollama.Reply) []Outcome[T]
	// TooDense, if set, looks at a reply first, and may ask for its part to be done again in halves.
	TooDense func(Part, ollama.Reply) bool
	// Keep says whether and for how long outcomes are cached.
	Keep Keep

	// partTokens, if set, bounds a part in the model's tokens, beyond what the window does.
	partTokens int
	// finished, if set, sees each outcome as it comes.
	finished func(Outcome[T])
}

// Outcome is what came of some pieces.
type Outcome[T any] struct {
	Pieces Part
	Value  T
	// Problem, if set, says why Value does not account for all of the pieces.
	Problem string
}

// A sweep is a Pass in progress.
type sweep[T any] struct {
	Pass[T]
	session  *Session
	journal  *journal[T]
	pending  []Part
	outcomes []Outcome[T]

	sent, failed, replies, failuresInRow int
	// fault is the first error of any part, and halted the reason to start no more.
	fault, halted error
}

// attempt is a part back from the model.
type attempt struct {
	part  Part
	reply ollama.Reply
	err   error
}

// Sweep plans a pass. Its outcomes are in the order of the input, and hold every byte of it.
// It fails only if nothing at all came of it.
func Sweep[T any](s *Session, pass Pass[T]) (Prepared[[]Outcome[T]], error) {
	w := &sweep[T]{Pass: pass, session: s, journal: newJournal[T](s, pass.Ask, pass.Keep)}
	room, err := w.room()
	if err != nil {
		return Prepared[[]Outcome[T]]{}, err
	}
	recalled := w.journal.recall(wholePieces(pass.Documents))
	w.outcomes, w.pending = recalled.outcomes, pack(recalled.missing, room, pass.LineNumbers)
	plan := func() Plan { return s.plan(pass.Documents, w.pending, pass.Ask, recalled.parts) }
	run := func(ctx context.Context) ([]Outcome[T], error) {
		if err := s.checkSize(len(w.pending), plan); err != nil {
			return nil, err
		}
		w.run(ctx)
		s.countParts(w.sent, w.failed, recalled.parts)
		if w.replies == 0 && recalled.parts == 0 && w.fault != nil {
			return nil, w.fault
		}
		slices.SortFunc(w.outcomes, func(a, b Outcome[T]) int { return comparePieces(a.Pieces[0], b.Pieces[0]) })
		return w.outcomes, nil
	}
	return Prepared[[]Outcome[T]]{Plan: plan, Run: run}, nil
}

func (w *sweep[T]) room() (int, error) {
	room, err := w.session.room(w.Ask)
	if w.partTokens > 0 {
		room = min(room, max(w.session.estimated(w.partTokens), leastRoom))
	}
	return room, err
}

func (w *sweep[T]) run(ctx context.Context) {
	w.session.tally(len(w.pending), 0)
	back := make(chan attempt)
	for running := 0; len(w.pending) > 0 || running > 0; {
		if len(w.pending) == 0 || running == w.session.options.Ticket.Width() {
			w.settle(<-back)
			running--
			continue
		}
		part := w.pending[0]
		w.pending = w.pending[1:]
		switch halted := cmp.Or(w.halted, context.Cause(ctx)); {
		case halted != nil:
			w.fail(part, halted)
		case w.outgrown(part) && w.splitAgain(part):
		default:
			running++
			go func() {
				reply, err := w.session.persist(ctx, w.Ask, part, nil)
				back <- attempt{part, reply, err}
			}()
		}
	}
}

// outgrown reports whether the estimate has risen so far since the part was packed that it would not fit.
func (w *sweep[T]) outgrown(part Part) bool {
	room, _ := w.room() // Its error does not depend on the estimate, and Sweep has seen it.
	return part.cost(w.LineNumbers) > room*11/10
}

// splitAgain puts smaller parts in a part's place, if that can be done.
func (w *sweep[T]) splitAgain(part Part) bool {
	room, _ := w.room()
	smaller := repack(part, room, w.LineNumbers)
	if len(smaller) < 2 || part.cost(w.LineNumbers) <= leastRoom || w.session.tally(0, 0)+len(smaller) > MaxParts {
		return false
	}
	w.session.tally(len(smaller)-1, 0)
	w.pending = append(smaller, w.pending...)
	return true
}

func (w *sweep[T]) settle(a attempt) {
	switch {
	case isOverflow(a.err):
		if !w.splitAgain(a.part) {
			w.halted = w.session.noRoom()
			w.fail(a.part, w.halted)
		}
	case a.err != nil:
		if w.failuresInRow++; w.failuresInRow >= giveUpAfter {
			w.halted = fmt.Errorf("not tried, after %d parts in a row failed", w.failuresInRow)
		}
		w.fail(a.part, a.err)
	case a.reply.FilledWindow() && w.outgrown(a.part) && w.splitAgain(a.part):
	case w.TooDense != nil && w.TooDense(a.part, a.reply) && w.splitAgain(a.part):
		w.replies++
	default:
		w.replies, w.failuresInRow = w.replies+1, 0
		w.session.ended(a.reply.Reason)
		outcomes := w.Judge(a.part, a.reply)
		w.journal.keep(outcomes)
		w.finish(outcomes...)
	}
}

func (w *sweep[T]) fail(part Part, err error) {
	w.fault, w.failed = cmp.Or(w.fault, err), w.failed+1
	w.session.ended(ollama.ReasonFor(err))
	w.finish(Outcome[T]{Pieces: part, Problem: err.Error()})
}

func (w *sweep[T]) finish(outcomes ...Outcome[T]) {
	w.sent++
	w.session.tally(0, 1)
	w.outcomes = append(w.outcomes, outcomes...)
	for _, outcome := range outcomes {
		if w.finished != nil {
			w.finished(outcome)
		}
	}
}
