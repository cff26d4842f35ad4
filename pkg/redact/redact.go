// Package redact replaces credentials in text with a visible mark. Every line
// keeps its number.
package redact

import "strings"

// Hit is one credential that was replaced.
type Hit struct {
	Kind string
	// Row is the first line that it stood on, counted from 0, and Rows how many it spanned.
	Row, Rows int
}

// Mark is what stands in place of a credential of the given kind.
func Mark(kind string) string { return "[redacted " + kind + "]" }

// Text returns text without its credentials, and where they were.
func Text(text string) (string, []Hit) {
	var (
		out         strings.Builder
		hits        []Hit
		copied, row int
	)
	index := prefixes()
	for at := 0; ; at++ {
		if at = index.next(text, at); at < 0 {
			break
		}
		kind, from, to := index.find(text, at)
		if from == to {
			continue
		}
		if hits == nil {
			out.Grow(len(text))
		}
		row += strings.Count(text[copied:from], "\n")
		breaks := strings.Count(text[from:to], "\n")
		hits = append(hits, Hit{Kind: kind, Row: row, Rows: breaks + 1})
		// Each line gets the mark, so that any range of lines shows it.
		out.WriteString(text[copied:from])
		out.WriteString(Mark(kind) + strings.Repeat("\n"+Mark(kind), breaks))
		row, copied, at = row+breaks, to, to-1
	}
	if hits == nil {
		return text, nil
	}
	out.WriteString(text[copied:])
	return out.String(), hits
}

// String is Text for callers that need no positions, such as logs and errors.
func String(text string) string {
	clean, _ := Text(text)
	return clean
}
