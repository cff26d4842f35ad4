package redact

import (
	"strings"
	"unicode"

	"mcpd/internal/lazy"
)

// PossibleKey is the kind of a block that looks like the inside of a private key.
const PossibleKey = "possible private key"

var (
	// wrappedBase64 is base64 alone on its line, or one line of it, as keys are wrapped, behind any prefix.
	wrappedBase64 = lazy.Regexp(`^\W*([A-Za-z0-9+/=]{40,})(?:\\[rn]|\W)*$|(?:^|[^A-Za-z0-9+/=-])([A-Za-z0-9+/]{60,76})(?:\\[rn]|[^\w+/=])*$`)
	publicFooter  = lazy.Regexp(`-{4,5} ?END `)
)

// Excerpt is Text for lines cut from the middle of a text, such as a hunk of a diff.
// They may start inside a private key, whose header is out of view.
func Excerpt(text string) (string, []Hit) {
	kind := openKey(text)
	if kind == "" {
		return Text(text)
	}
	// With a header and a line of material before it, even a lone short line is taken for the key's.
	const opening, openingRows = "-----BEGIN PRIVATE KEY-----\nAAAA\n", 2
	clean, hits := Text(opening + text)
	clean = strings.SplitN(clean, "\n", openingRows+1)[openingRows]
	for i := range hits {
		hits[i].Row -= openingRows
	}
	rows := hits[0].Rows - openingRows
	if rows == 0 {
		return clean, hits[1:]
	}
	clean = strings.Replace(clean, Mark(hits[0].Kind), Mark(kind), rows)
	hits[0] = Hit{Kind: kind, Rows: rows}
	return clean, hits
}

// openKey returns the kind of key that a text starts inside, or "".
func openKey(text string) (kind string) {
	if !hasLongRun(text) && !strings.Contains(text, "PRIVATE KEY") {
		return ""
	}
	// A key's last line is short, so one line that is not plainly material may come before its footer.
	odd, previous := false, ""
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line[:min(len(line), longestToken)], "\n")
		switch {
		case strings.Contains(line, "BEGIN "):
			return kind
		case strings.Contains(line, "END ") && keyFooter().MatchString(line):
			// Code that only mentions the footer has no line before it that starts the same way.
			if before, _, _ := strings.Cut(line, "----"); kind == "" && (previous == "" || !strings.HasPrefix(previous, before)) {
				return ""
			}
			return "private key"
		case strings.Contains(line, "END ") && publicFooter().MatchString(line):
			return ""
		case odd:
			return kind
		case isWrappedBase64(line):
			kind = PossibleKey
		case !keyFiller().MatchString(line):
			odd = true
		}
		previous = line
	}
	return kind
}

// hasLongRun spares nearly all text the regular expressions.
func hasLongRun(text string) bool {
	const shortestLine = 40
	run := 0
	for i := range len(text) {
		if run++; !InBase64(rune(text[i])) {
			run = 0
		} else if run == shortestLine {
			return true
		}
	}
	return false
}

// InBase64 reports whether base64 uses a character.
func InBase64(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '/' && r <= '9' || r == '+' || r == '='
}

// isWrappedBase64 wants both letter cases, which a hash in hexadecimal does not have.
func isWrappedBase64(line string) bool {
	found := wrappedBase64().FindStringSubmatch(line)
	if found == nil {
		return false
	}
	run := found[1] + found[2]
	return strings.ContainsFunc(run, unicode.IsUpper) && strings.ContainsFunc(run, unicode.IsLower) && strings.ContainsAny(run, "0123456789+/")
}
