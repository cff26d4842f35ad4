package review

import (
	"cmp"
	"slices"
	"strings"
)

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	High   Severity = "high"
	Medium Severity = "medium"
	Low    Severity = "low"
)

// rank is higher for worse, and 0 for a word that is no severity.
func (s Severity) rank() int { return slices.Index([]Severity{Low, Medium, High}, s) + 1 }

// Valid reports whether s is one of the three.
func (s Severity) Valid() bool { return s.rank() > 0 }

// severityOf reads a model's word, which is not always one of the three.
func severityOf(word string) Severity {
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "high", "critical", "blocker", "severe", "error":
		return High
	case "low", "minor", "info", "note":
		return Low
	}
	return Medium
}

// Finding is a defect whose Evidence starts on Line of File.
type Finding struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Evidence string   `json:"evidence"`
	Problem  string   `json:"problem"`
	Scenario string   `json:"scenario"`
	Fix      string   `json:"fix"`
	// Removed is set if a diff deletes the line. Line is then the start of its hunk.
	Removed bool `json:"removed,omitempty"`
	// path is the local file, if there is one.
	path string
}

// message is the problem, with a word on a line that is no longer there.
func (f Finding) message() string {
	if f.Removed {
		return "(on a removed line) " + f.Problem
	}
	return f.Problem
}

// mergeDuplicates leaves one finding on each line, in the order of the input. The most
// severe one stays, and takes on any other's problem that says something else.
func mergeDuplicates(found []placed) (merged []placed) {
	slices.SortStableFunc(found, func(a, b placed) int {
		return cmp.Or(cmp.Compare(a.document, b.document), cmp.Compare(a.row, b.row), cmp.Compare(b.Severity.rank(), a.Severity.rank()))
	})
	for _, next := range found {
		n := len(merged)
		switch {
		case n == 0 || merged[n-1].document != next.document || merged[n-1].row != next.row:
			merged = append(merged, next)
		case !saysTheSame(merged[n-1].Problem, next.Problem):
			kept := &merged[n-1]
			kept.Problem, kept.Scenario, kept.Fix = also(kept.Problem, next.Problem), also(kept.Scenario, next.Scenario), also(kept.Fix, next.Fix)
		}
	}
	return merged
}

func also(first, second string) string {
	if first == "" || second == "" || first == second {
		return cmp.Or(first, second)
	}
	return first + " Also: " + second
}

// saysTheSame reports whether most words of the second text are in the first.
func saysTheSame(first, second string) bool {
	first = strings.ToLower(first)
	words, known := strings.Fields(strings.ToLower(second)), 0
	for _, word := range words {
		if strings.Contains(first, strings.Trim(word, ".,;:")) {
			known++
		}
	}
	return known*3 >= len(words)*2
}
