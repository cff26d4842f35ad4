// Package redact replaces credentials in text with a visible mark. Every line
// keeps its number.
package redact

import (
	"math"
	"strings"
	"sync"
)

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
	starts := prefixStarts()
	for at := 0; ; at++ {
		if at = nextStart(starts, text, at); at < 0 {
			break
		}
		kind, from, to := find(text, at)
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

// find returns the span of the credential whose prefix starts at text[at], or an empty span.
func find(text string, at int) (kind string, from, to int) {
	for _, rule := range rules {
		for _, prefix := range rule.prefixes {
			if prefix[0] != text[at] || !strings.HasPrefix(text[at:], prefix) || (rule.wholeWord && insideWord(text, at)) {
				continue
			}
			if from, to := rule.span(text[at:]); from < to {
				return rule.kind, at + from, at + to
			}
		}
	}
	return "", 0, 0
}

// insideWord reports whether a word runs into text[at]. An escape such as \n or %3D is no word.
func insideWord(text string, at int) bool {
	if at == 0 || (at > 1 && text[at-2] == '\\') || (at > 2 && text[at-3] == '%') {
		return false
	}
	c := text[at-1]
	return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// prefixStarts lets the scan pass over nearly every byte with one look-up,
// where regular expressions over the whole text would take a hundred times as long.
var prefixStarts = sync.OnceValue(func() *[1 << 14]bool {
	var table [1 << 14]bool
	for _, rule := range rules {
		for _, prefix := range rule.prefixes {
			table[slot(uint32(prefix[0])<<16|uint32(prefix[1])<<8|uint32(prefix[2]))] = true
		}
	}
	return &table
})

// nextStart returns the first place from an offset on where a prefix may start, or -1.
func nextStart(starts *[1 << 14]bool, text string, from int) int {
	var last uint32
	for i := from; i < len(text); i++ {
		if last = last<<8 | uint32(text[i]); starts[slot(last)] && i >= from+2 {
			return i - 2
		}
	}
	return -1
}

// slot hashes the low three bytes.
func slot(last uint32) uint32 { return last * (2654435761 << 8 & math.MaxUint32) >> 18 }
