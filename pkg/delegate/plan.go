package delegate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"mcpd/pkg/source"
	"mcpd/pkg/tokens"
)

// MaxParts is the most parts of one call, whatever the caller allows.
const MaxParts = 5000

// Speeds to assume before a model has been measured: a small one on a modest GPU.
const (
	assumedPromptSpeed = 500
	assumedOutputSpeed = 30
)

// Prepared is work that has been planned and not yet begun.
type Prepared[T any] struct {
	// Plan says what Run would send.
	Plan func() Plan
	Run  func(context.Context) (T, error)
}

// Plan is what a call would send to the model.
type Plan struct {
	Model  string        `json:"model"`
	Window int           `json:"window"`
	Files  []PlannedFile `json:"files"`
	Parts  []PlannedPart `json:"parts"`
	// Cached counts the parts whose results are already known.
	Cached  int `json:"cached"`
	Tokens  int `json:"tokens"`
	Seconds int `json:"likely_seconds"`
	// Measured is set if the time comes from this model's own speed.
	Measured bool `json:"measured"`
}

// PlannedFile is one document of a Plan.
type PlannedFile struct {
	Name   string `json:"name"`
	Lines  int    `json:"lines"`
	Tokens int    `json:"tokens"`
}

// PlannedPart is one prompt of a Plan.
type PlannedPart struct {
	Spans  []Span `json:"spans"`
	Tokens int    `json:"tokens"`
}

func (s *Session) plan(documents []source.Document, parts []Part, ask Ask, cached int) Plan {
	plan := Plan{
		Model: s.model.Name, Window: s.model.Window, Cached: cached, Files: []PlannedFile{}, Parts: []PlannedPart{},
		Measured: s.opened.PromptSpeed > 0 && s.opened.OutputSpeed > 0,
	}
	scaled := func(estimate int) int { return int(float64(estimate) * s.opened.Scale) }
	for _, document := range documents {
		plan.Files = append(plan.Files, PlannedFile{document.Name, source.Rows(document.Text), scaled(tokens.Estimate(document.Text))})
	}
	for _, part := range parts {
		size := scaled(part.cost(ask.LineNumbers) + tokens.Estimate(ask.System+ask.Question))
		plan.Parts, plan.Tokens = append(plan.Parts, PlannedPart{part.Spans(), size}), plan.Tokens+size
	}
	// Few answers run to their limit.
	output := len(parts) * ask.MaxTokens / 3
	plan.Seconds = int(math.Ceil(float64(plan.Tokens)/cmp.Or(s.opened.PromptSpeed, assumedPromptSpeed) +
		float64(output)/cmp.Or(s.opened.OutputSpeed, assumedOutputSpeed)))
	return plan
}

// Size sums the plan up in a phrase.
func (p Plan) Size() string {
	basis := "a guess until this model has run"
	if p.Measured {
		basis = "at this model's measured speed"
	}
	return fmt.Sprintf("%s, about %d tokens, likely %s (%s)",
		source.Count(len(p.Parts), "part"), p.Tokens, time.Duration(p.Seconds)*time.Second, basis)
}

func (p Plan) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s:\n", source.Count(len(p.Files), "file"))
	for _, file := range p.Files {
		fmt.Fprintf(&out, "  %s  %s, about %d tokens\n", source.Printable(file.Name), source.Count(file.Lines, "line"), file.Tokens)
	}
	for i, part := range p.Parts {
		fmt.Fprintf(&out, "part %d, about %d tokens: %s\n", i+1, part.Tokens, cmp.Or(joinSpans(part.Spans), "the prompt alone"))
	}
	fmt.Fprintf(&out, "%s, window %d: %s", p.Model, p.Window, p.Size())
	if p.Cached > 0 {
		fmt.Fprintf(&out, "; %d more cached", p.Cached)
	}
	return out.String()
}

// checkSize refuses work of more parts than the caller or the limit allows.
func (s *Session) checkSize(parts int, plan func() Plan) error {
	switch {
	case parts > MaxParts:
		return fmt.Errorf("this needs %s, which is over the limit of %d parts. Send less, or raise OLLAMA_NUM_CTX", plan().Size(), MaxParts)
	// Once the input has been through, what is left is worth finishing.
	case parts > s.options.MaxParts && s.Usage().Parts == 0:
		return fmt.Errorf("this needs %s, which is over max_parts (%d). Send less, or call again with max_parts=%d",
			plan().Size(), s.options.MaxParts, parts)
	}
	return nil
}
