package posts

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold returns the form in which text is compared: NFKC, in lower case, with one space for each run of white space.
func fold(text string) string {
	folded, _ := foldUntil(text, math.MaxInt)
	return folded
}

// unfoldedOffset returns where in text the given offset of its folded form came from.
func unfoldedOffset(text string, offset int) int {
	_, read := foldUntil(text, offset)
	return read
}

// foldUntil stops once it has written limit bytes, and returns how much of the text it read.
func foldUntil(text string, limit int) (folded string, read int) {
	out := make([]byte, 0, min(len(text), limit))
	for read < len(text) && len(out) < limit {
		// Most of most posts is ASCII with more ASCII after it.
		for ; read+1 < len(text) && text[read]|text[read+1] < utf8.RuneSelf && len(out)+1 < limit; read++ {
			out = appendASCII(out, text[read])
		}
		size := plainSize(text, read)
		// The character before a combining mark is not plain either.
		if next := read + size; size == 0 || (next < len(text) && text[next] >= utf8.RuneSelf && plainSize(text, next) == 0) {
			size = max(norm.NFKC.NextBoundaryInString(text[read:], true), 1)
			out = appendFolded(out, norm.NFKC.String(text[read:read+size]))
		} else if size > 1 {
			out = append(out, text[read], text[read+1], text[read+2])
		} else {
			out = appendASCII(out, text[read])
		}
		read += size
	}
	return string(out), read
}

func appendASCII(out []byte, c byte) []byte {
	// Both are spaces only if no other bit is set in either. One test predicts far better than two.
	if c = foldedASCII[c]; (len(out) == 0 && c == ' ') || (len(out) > 0 && c|out[len(out)-1] == ' ') {
		return out
	}
	return append(out, c)
}

var foldedASCII = func() (table [256]byte) {
	for c := range byte(utf8.RuneSelf) {
		table[c] = max(byte(unicode.ToLower(rune(c))), ' ')
	}
	return table
}()

// plainSize returns the size of a character that NFKC leaves alone (ASCII, kana, common
// kanji, Japanese stops and brackets), or 0. Passing over these is most of a load's speed.
func plainSize(text string, at int) int {
	lead := text[at]
	if lead < utf8.RuneSelf {
		return 1
	}
	if lead < 0xE3 || lead > 0xE9 || at+2 >= len(text) {
		return 0
	}
	r := rune(lead&0x0F)<<12 | rune(text[at+1]&0x3F)<<6 | rune(text[at+2]&0x3F)
	if r >= 0x4E00 || (r >= 0x3041 && r <= 0x3096) || (r >= 0x30A1 && r <= 0x30FC) || (r >= 0x3001 && r <= 0x3011) {
		return 3
	}
	return 0
}

func appendFolded(out []byte, normal string) []byte {
	for _, r := range normal {
		switch {
		case r == '’':
			out = append(out, '\'')
		case r <= ' ' || unicode.IsSpace(r):
			out = appendASCII(out, ' ')
		default:
			out = utf8.AppendRune(out, unicode.ToLower(r))
		}
	}
	return out
}

// sameName compares a tag, a heading or a slug as a person would.
func sameName(a, b string) bool { return strings.TrimSpace(fold(a)) == strings.TrimSpace(fold(b)) }
