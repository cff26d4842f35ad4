package redact

import (
	"strings"

	"mcpd/internal/lazy"
)

var (
	keyHeader = matching(`-{4,5} ?BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5}`)
	keyFooter = lazy.Regexp(`-{4,5} ?END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5}`)
	// Key material is base64 with nothing but punctuation around it, or a long run after any prefix.
	keyMaterial = lazy.Regexp(`^(?:\\[rn]|\W)*(?:[A-Za-z0-9+/=_]{4,}(?:\\[rn]|\W)*)$|[A-Za-z0-9+/=]{40,}|^(?:\\+[rn]| )+[A-Za-z0-9+/=]{16,}`)
	// Blank lines and fields such as Proc-Type stand inside a block too.
	keyFiller = lazy.Regexp(`^(?:\\[rn]|\W)*(?:(?:Proc-Type|DEK-Info|Version|Comment): .*|[A-Za-z0-9]{1,3}\W*)?$`)
)

// privateKeySpan covers a key from its header to its footer, or to its last line
// if the footer is missing. Code that only mentions the header is left alone.
func privateKeySpan(text string) (from, to int) {
	_, at := keyHeader(text)
	if at == 0 {
		return 0, 0
	}
	// The next header starts another block, so no text is searched twice.
	if next := strings.Index(text[at:], "BEGIN "); next >= 0 {
		text = strings.TrimRight(text[:at+next], "- ")
	}
	// One odd line may stand before the footer: the short last line, behind a log's prefix.
	odd := false
	for at < len(text) {
		line, _, _ := strings.Cut(text[at:], "\n")
		if footer := keyFooter().FindStringIndex(line); footer != nil {
			if to > 0 || keyMaterial().MatchString(line[:footer[0]]) {
				to = at + footer[1]
			}
			break
		}
		switch {
		case odd:
			return 0, to
		case keyMaterial().MatchString(line):
			to = at + len(line)
		case !keyFiller().MatchString(line):
			odd = true
		}
		at += len(line) + 1
	}
	return 0, to
}
