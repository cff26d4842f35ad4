package tokens

import (
	"strings"
	"testing"
	"unicode/utf8"

	"mcpd/internal/check"
)

func TestJapaneseCostsATokenForEachCharacter(t *testing.T) {
	check.Equal(t, []int{Estimate(strings.Repeat("日", 100)), Estimate(strings.Repeat("a", 100))}, []int{110, 25})
}

func FuzzPrefixIsTheLongestThatFits(f *testing.F) {
	f.Add(strings.Repeat("日本 word\n", 300), uint16(1500), uint8(3))
	f.Add("\n\n\n", uint16(4), uint8(1))
	f.Fuzz(func(t *testing.T, text string, limit uint16, perLine uint8) {
		fits := func(prefix string) bool {
			return prefix == "" || Estimate(prefix)+int(perLine)*(strings.Count(prefix[:len(prefix)-1], "\n")+1) <= int(limit)
		}
		text = strings.ToValidUTF8(text, "")
		prefix := Prefix(text, int(limit), int(perLine))
		if start, cost := Take(text, int(limit), 0); cost != Estimate(start) {
			t.Errorf("%q costs %d", start, cost)
		}
		if !fits(prefix) || !utf8.ValidString(prefix) || (prefix != text && fits(text[:len(prefix)+1])) {
			t.Errorf("got %q", prefix)
		}
	})
}
