// Package delegate puts input of any size before a model. It splits what does not
// fit the window, runs the parts, remembers their results, and accounts for every line.
package delegate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"mcpd/pkg/jobs"
	"mcpd/pkg/ollama"
	"mcpd/pkg/progress"
	"mcpd/pkg/store"
	"mcpd/pkg/tokens"
)

const (
	// thinkingRoom is added to the default answer for a model that thinks.
	thinkingRoom = 4096
	// templateRoom is kept for the model's chat template.
	templateRoom = 48
	// leastRoom is the smallest part worth sending.
	leastRoom = 48
	// largestKeptScale is what a model that spends a token on each byte needs.
	largestKeptScale = 4.5
	retries          = 2
	retryPause       = 200 * time.Millisecond
)

// Options are those of one call.
type Options struct {
	Ollama *ollama.Client
	// Model is a name or an alias.
	Model  string
	Ticket *jobs.Ticket
	// Cache may be nil, and then nothing is recalled or kept.
	Cache    *store.Dir
	MaxParts int
	Progress progress.Func
}

// Session is all that one call asks of one model.
type Session struct {
	options Options
	model   ollama.Model
	opened  ollama.Measures

	mu       sync.Mutex
	measures ollama.Measures
	// scale only rises within a session, so that no part overflows twice.
	scale       float64
	usage       Usage
	done, total int
}

// Open chooses the model. Close the session when the call is over.
func Open(ctx context.Context, options Options) (*Session, error) {
	model, err := options.Ollama.Choose(ctx, options.Model)
	if err != nil {
		return nil, err
	}
	measures := options.Ollama.Measures(model)
	return &Session{
		options: options, model: model, opened: measures, measures: measures, scale: measures.Scale,
		usage: Usage{Model: model.Name, Reason: ollama.Stopped},
	}, nil
}

// Close keeps what was learnt of the model.
func (s *Session) Close() { s.options.Ollama.Remember(s.model, s.opened, s.measures) }

// AnswerTokens returns the limit for an answer: what the caller asked for, or else
// the usual one with room to think, within half the window.
func (s *Session) AnswerTokens(asked, usual int) int {
	if asked > 0 {
		return asked
	}
	if s.model.Thinks {
		usual += thinkingRoom
	}
	return min(usual, s.model.Window/2)
}

// Ask is what the model is asked of a part, apart from the part itself.
type Ask struct {
	System, Question string
	Format           json.RawMessage
	Temperature      *float64
	MaxTokens        int
	LineNumbers      bool
}

// room returns how many estimated tokens of input fit beside the question and its answer.
func (s *Session) room(ask Ask) (int, error) {
	free := s.model.Window - min(ask.MaxTokens, s.model.Window*3/4) - templateRoom
	fixed := tokens.Estimate(ask.System) + tokens.Estimate(ask.Question)
	if free-fixed < leastRoom {
		return 0, s.noRoom()
	}
	return max(s.estimated(free)-fixed, leastRoom), nil
}

// estimated converts a number of the model's tokens to estimated ones.
func (s *Session) estimated(modelTokens int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return int(float64(modelTokens) / s.scale)
}

func (s *Session) noRoom() error {
	return fmt.Errorf("the prompt and the room for its answer fill the %d-token window of %s, leaving none for the input. "+
		"Pass bulk text as files, lower max_tokens, or raise OLLAMA_NUM_CTX", s.model.Window, s.model.Name)
}

// generate waits for a slot and runs one generation. stream, if set, gets the text as it comes.
func (s *Session) generate(ctx context.Context, ask Ask, part Part, stream func(string)) (ollama.Reply, error) {
	release, err := s.options.Ticket.Acquire(ctx, func(place int) {
		s.report("queued", fmt.Sprintf("waiting in the queue, place %d", place))
	})
	if err != nil {
		return ollama.Reply{}, err
	}
	defer release()

	request := ollama.Request{
		Model: s.model, System: ask.System, Prompt: prompt(part, ask),
		Format: ask.Format, Temperature: ask.Temperature, MaxTokens: ask.MaxTokens,
	}
	size := tokens.Estimate(request.System) + tokens.Estimate(request.Prompt)
	s.report("loading", fmt.Sprintf("loading %s and reading about %d tokens", s.model.Name, size))
	count := 0
	request.OnToken = func(text string) {
		verb := "generating"
		if text == "" {
			verb = "thinking"
		}
		count++
		s.report("generating", fmt.Sprintf("%s, %d tokens", verb, count))
		if stream != nil && text != "" {
			stream(text)
		}
	}
	began := time.Now()
	reply, err := s.options.Ollama.Chat(ctx, request)
	s.account(size, reply, err, time.Since(began))
	return reply, err
}

// persist is generate with more tries after a fault of the server, which behind a
// balancer reach another one. If they all fail, it returns the best that it got.
func (s *Session) persist(ctx context.Context, ask Ask, part Part, stream func(string)) (best ollama.Reply, err error) {
	for try := 0; ; try++ {
		reply, err := s.generate(ctx, ask, part, stream)
		if err == nil && (reply.Cause == nil || len(reply.Text) >= len(best.Text)) {
			best = reply
		}
		shown := stream != nil && reply.Text != ""
		if try < retries && errors.Is(cmp.Or(err, reply.Cause), ollama.ErrUnavailable) && !shown && !reply.Loops() {
			select {
			case <-time.After(retryPause << try):
				continue
			case <-ctx.Done():
			}
		}
		if best.Reason != "" {
			return best, nil
		}
		return reply, err
	}
}

// account adds a generation to the usage, and corrects the estimate by it.
func (s *Session) account(size int, reply ollama.Reply, err error, took time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.usage.PromptTokens += reply.PromptTokens
	s.usage.OutputTokens += reply.OutputTokens
	s.usage.ModelTime += took
	s.measures.Observe(size, reply)
	s.scale = max(s.scale, s.measures.Scale)
	if overflow, ok := errors.AsType[*ollama.OverflowError](err); ok {
		// Without the true length, all that is known is that it is more than the window.
		length := max(float64(overflow.Tokens)*1.05, float64(s.model.Window)*1.2)
		s.scale = max(s.scale, length/float64(max(size, 1)))
		s.measures.Scale = min(s.scale, largestKeptScale)
	}
}

func (s *Session) report(stage, message string) {
	s.mu.Lock()
	update := progress.Update{Stage: stage, Message: message, Model: s.model.Name}
	if s.total > 1 {
		update.Done, update.Total = s.done, s.total
	}
	s.mu.Unlock()
	s.options.Progress.Report(update)
}

// tally counts parts as they are planned and finished.
func (s *Session) tally(planned, finished int) (total int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.total += planned
	s.done += finished
	return s.total
}

func isOverflow(err error) bool {
	_, ok := errors.AsType[*ollama.OverflowError](err)
	return ok
}
