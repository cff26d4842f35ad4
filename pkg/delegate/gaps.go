package delegate

import (
	"fmt"
	"slices"
)

// Gap is lines that a result does not fully account for.
type Gap struct {
	Span
	Reason string `json:"reason"`
}

// Gaps collects them, in order, joining neighbours.
type Gaps []Gap

// Add records that the spans were not covered. It does nothing if the reason is empty.
func (g *Gaps) Add(spans []Span, reason string) {
	if reason == "" {
		return
	}
	for _, span := range spans {
		if n := len(*g); n > 0 {
			last := &(*g)[n-1]
			if last.File == span.File && last.Reason == reason && span.First >= last.First && span.First <= last.Last+1 {
				last.Last = max(last.Last, span.Last)
				continue
			}
		}
		*g = append(*g, Gap{span, reason})
	}
}

// Notes words the gaps, in a note for each reason.
func (g Gaps) Notes() (notes []string) {
	var reasons []string
	for _, gap := range g {
		if !slices.Contains(reasons, gap.Reason) {
			reasons = append(reasons, gap.Reason)
		}
	}
	const mostReasons = 10
	for i, reason := range reasons[:min(len(reasons), mostReasons)] {
		last := i == mostReasons-1
		var spans []Span
		for _, gap := range g {
			if gap.Reason == reason || (last && !slices.Contains(reasons[:i], gap.Reason)) {
				spans = append(spans, gap.Span)
			}
		}
		if last && len(reasons) > mostReasons {
			reason += "; and other causes"
		}
		notes = append(notes, fmt.Sprintf("not covered: %s (%s)", joinSpans(spans), reason))
	}
	return notes
}
