package ollama

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Reason is why a generation ended.
type Reason string

// The reasons.
const (
	Stopped  Reason = "stop"
	Length   Reason = "length"
	TimedOut Reason = "timeout"
	Broken   Reason = "error"
)

// ReasonFor says how a generation that met an error ended.
func ReasonFor(err error) Reason {
	if _, timedOut := errors.AsType[timeoutError](err); timedOut {
		return TimedOut
	}
	return Broken
}

// Reply is what a generation gave.
type Reply struct {
	Text   string
	Reason Reason
	// Cause is set for TimedOut and Broken.
	Cause error
	// PromptTokens is 0 if the stream ended before Ollama gave it.
	PromptTokens, OutputTokens int
	PromptTime, OutputTime     time.Duration

	thought           bool
	maxTokens, window int
}

func (r *Reply) finish(last chunk) {
	r.Reason = Stopped
	if last.DoneReason == string(Length) {
		r.Reason = Length
	}
	r.PromptTokens, r.OutputTokens = last.PromptEvalCount, cmp.Or(last.EvalCount, r.OutputTokens)
	r.PromptTime, r.OutputTime = last.PromptEvalDuration, last.EvalDuration
}

// FilledWindow reports whether the answer was cut because the prompt left it too little room.
func (r Reply) FilledWindow() bool {
	const slack = 16
	return r.Reason == Length && r.OutputTokens < r.maxTokens && r.PromptTokens+r.OutputTokens >= r.window-slack
}

// Problem says what is wrong with the answer and what to do about it. It is empty for a whole answer.
func (r Reply) Problem() string {
	empty := strings.TrimSpace(r.Text) == ""
	switch {
	case r.Reason != Stopped && r.Loops():
		return "the model fell into a loop, repeating itself, and the answer was cut. Reword the request, or use a larger model"
	case r.Cause != nil && empty && r.thought:
		return fmt.Sprintf("the model was still thinking and gave no answer: %v", r.Cause)
	case r.Cause != nil:
		return fmt.Sprintf("the answer was cut: %v", r.Cause)
	case empty && r.thought:
		return fmt.Sprintf("the model spent all %d tokens on thinking and gave no answer. Raise max_tokens, or use a model that does not think", r.OutputTokens)
	case r.FilledWindow():
		return fmt.Sprintf("the answer was cut when it filled the window of %d tokens. Raise OLLAMA_NUM_CTX, or send less", r.window)
	case r.Reason == Length:
		return fmt.Sprintf("the answer was cut at %d tokens. Raise max_tokens, or ask for less", r.OutputTokens)
	case empty:
		return "the model gave an empty answer. Reword the request, or use another model"
	}
	return ""
}

// Loops reports whether the text ends in one passage repeated over and over.
func (r Reply) Loops() bool {
	const longestPassage, fewestRepeats = 600, 4
	// Ollama itself ends a stream after 31 equal tokens, which may be one byte each.
	shortestRun := 200
	if r.Reason == Broken {
		shortestRun = 30
	}
	for period := 1; period <= longestPassage; period++ {
		run := max(period*fewestRepeats, shortestRun)
		if run > len(r.Text) {
			break
		}
		if tail := r.Text[len(r.Text)-run:]; run >= 2*period && tail[period:] == tail[:run-period] {
			return true
		}
	}
	return false
}
