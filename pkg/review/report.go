package review

import (
	"fmt"
	"slices"
	"strings"

	"mcpd/pkg/delegate"
	"mcpd/pkg/source"
)

// Report is a checked review.
type Report struct {
	// Findings are in order of severity, and then of the input.
	Findings []Finding `json:"findings"`
	// Dropped counts the model's findings whose quote is not in the input.
	Dropped int `json:"dropped"`
	// Complete is set if every line was reviewed to the end.
	Complete  bool          `json:"complete"`
	Uncovered delegate.Gaps `json:"uncovered"`
	// Unread names what could not even be read, with the cause.
	Unread []string `json:"unread,omitempty"`
	// Notes name what was skipped by rule, or changed, before the model saw it.
	Notes []string `json:"notes,omitempty"`
}

// NewReport returns the report on no input.
func NewReport() *Report {
	return &Report{Findings: []Finding{}, Complete: true, Uncovered: delegate.Gaps{}}
}

// Reaches reports whether any finding is at least that severe.
func (r *Report) Reaches(least Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity.rank() >= least.rank() })
}

func (r *Report) String() string {
	var out strings.Builder
	for _, f := range r.Findings {
		fmt.Fprintf(&out, "%s:%d: %s: %s\n", source.Printable(f.File), f.Line, f.Severity, oneLine(f.message()))
		fmt.Fprintf(&out, "    > %s\n", strings.ReplaceAll(f.Evidence, "\n", "\n    > "))
		if f.Scenario != "" {
			fmt.Fprintf(&out, "    When: %s\n", oneLine(f.Scenario))
		}
		if f.Fix != "" {
			fmt.Fprintf(&out, "    Fix: %s\n", oneLine(f.Fix))
		}
		out.WriteByte('\n')
	}
	return out.String() + r.summary()
}

func (r *Report) summary() string {
	var summary string
	switch count := source.Count(len(r.Findings), "finding"); {
	case !r.Complete && len(r.Findings) == 0:
		summary = "The review is incomplete, so it does not show that the code is sound."
	case !r.Complete:
		summary = fmt.Sprintf("The review is incomplete: %s so far.", count)
	case len(r.Findings) == 0:
		summary = "No findings."
	default:
		summary = count + ". Each quote was checked; the reasoning was not."
	}
	if r.Dropped > 0 {
		summary += fmt.Sprintf(" Dropped %d whose quote is not in the input.", r.Dropped)
		if len(r.Findings) == 0 {
			summary += " A larger model may do better."
		}
	}
	return summary
}

// oneLine keeps a model's words from passing for another finding.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
