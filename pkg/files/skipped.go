package files

import (
	"fmt"
	"strings"
)

// Reason is a rule by which a walk passes over an entry.
type Reason int

// The rules, in the order that they are reported.
const (
	notSkipped Reason = iota
	SkippedSecret
	SkippedDotName
	SkippedDependencies
	SkippedIgnored
	SkippedLink
	SkippedHardLink
	SkippedSpecial
	SkippedNotText
	reasonCount
)

var reasonLabels = [reasonCount]string{
	SkippedSecret:       "secret",
	SkippedDotName:      "with a dot name",
	SkippedDependencies: "node_modules or vendor",
	SkippedIgnored:      "ignored by git",
	SkippedLink:         "symlinked",
	SkippedHardLink:     "hard-linked",
	SkippedSpecial:      "not a regular file",
	SkippedNotText:      "not a known text type",
}

// Skipped is what a walk left out.
type Skipped struct {
	// ByRule counts the entries passed over for each Reason. A folder counts once.
	ByRule [reasonCount]int
	// Unread names what should have been read and was not, each with its cause.
	Unread []string
}

// Summary words ByRule. It is empty if nothing was skipped.
func (s Skipped) Summary() string {
	var parts []string
	total := 0
	for reason, count := range s.ByRule {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, reasonLabels[reason]))
			total += count
		}
	}
	switch total {
	case 0:
		return ""
	case s.ByRule[SkippedSecret] + s.ByRule[SkippedSpecial]:
		return "skipped " + strings.Join(parts, ", ")
	}
	return "skipped " + strings.Join(parts, ", ") + "; name a path to get it, unless it is secret"
}
