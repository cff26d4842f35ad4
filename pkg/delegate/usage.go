package delegate

import (
	"fmt"
	"slices"
	"time"

	"mcpd/pkg/ollama"
)

// Usage is what a call took of the model.
type Usage struct {
	Model        string `json:"model"`
	PromptTokens int    `json:"prompt_tokens"`
	OutputTokens int    `json:"output_tokens"`
	// Reason is the worst way in which any generation that counts ended.
	Reason ollama.Reason `json:"done_reason"`
	// Parts counts the parts of the input, and Cached those of them that were not sent again.
	Parts     int           `json:"parts"`
	Cached    int           `json:"cached"`
	ModelTime time.Duration `json:"-"`

	failed int
}

// Served returns the share of some input's tokens that was in parts which the model answered.
func (u Usage) Served(inputTokens int) int {
	return inputTokens - inputTokens*u.failed/max(u.Parts, 1)
}

// Line is the line that ends every generation's result.
func (u Usage) Line(elapsed time.Duration) string {
	line := fmt.Sprintf("[ollama] model=%s prompt_tokens=%d output_tokens=%d done_reason=%s elapsed=%.1fs",
		u.Model, u.PromptTokens, u.OutputTokens, u.Reason, elapsed.Seconds())
	if u.Parts > 1 || u.Cached > 0 {
		line += fmt.Sprintf(" parts=%d cached=%d", u.Parts, u.Cached)
	}
	return line
}

// Usage returns what the call has used so far.
func (s *Session) Usage() Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.usage
}

// ended records how a generation that counts ended.
func (s *Session) ended(reason ollama.Reason) {
	worse := []ollama.Reason{ollama.Stopped, ollama.Length, ollama.TimedOut, ollama.Broken}
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Index(worse, reason) > slices.Index(worse, s.usage.Reason) {
		s.usage.Reason = reason
	}
}

// countParts records the parts of the input, which is what the first pass goes over.
func (s *Session) countParts(sent, failed, cached int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.usage.Parts == 0 {
		s.usage.Parts, s.usage.Cached, s.usage.failed = sent+cached, cached, failed
	}
}
