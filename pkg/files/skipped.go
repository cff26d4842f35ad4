package files

import (
	"cmp"
	"fmt"
	"path"
	"slices"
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
	// kinds holds the first few extensions, or whole names, of those that are SkippedNotText, in order.
	kinds []string
	// Unread names what should have been read and was not, each with its cause.
	Unread []string
}

// Summary words ByRule. It is empty if nothing was skipped.
func (s Skipped) Summary() string {
	var parts []string
	total := 0
	for reason, count := range s.ByRule {
		if count > 0 {
			part := fmt.Sprintf("%d %s", count, reasonLabels[reason])
			if Reason(reason) == SkippedNotText {
				part += s.namedKinds()
			}
			parts = append(parts, part)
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

const mostKinds = 8

// addKind keeps one more than is shown, to know that there are more.
func (s *Skipped) addKind(rel string) {
	kind := cmp.Or(path.Ext(rel), path.Base(rel))
	if at, known := slices.BinarySearch(s.kinds, kind); !known {
		s.kinds = slices.Insert(s.kinds, at, kind)
		s.kinds = s.kinds[:min(len(s.kinds), mostKinds+1)]
	}
}

func (s Skipped) namedKinds() string {
	named := strings.Trim(fmt.Sprintf("%.40q", s.kinds[:min(len(s.kinds), mostKinds)]), "[]")
	if len(s.kinds) > mostKinds {
		named += " …"
	}
	return " (" + named + ")"
}
