// Package tokens estimates how many tokens a text costs a language model.
// Ollama has no endpoint that counts them, so each byte carries a weight for
// its class, near what common tokenizers spend on it.
package tokens

import (
	"strings"
	"unicode/utf8"
)

// unit is the weight of one token.
const unit = 20

var weights = func() (table [256]uint32) {
	for b := range table {
		switch {
		case b >= 'a' && b <= 'z':
			table[b] = 5
		case b >= 'A' && b <= 'Z':
			table[b] = 11
		case b >= '0' && b <= '9':
			table[b] = 20
		case b == ' ':
			table[b] = 2
		case b == '\t':
			table[b] = 6
		case b < utf8.RuneSelf:
			table[b] = 15
		// A longer character is charged once, on its first byte.
		case b >= 0xF0:
			table[b] = 50
		case b >= 0xE0:
			table[b] = 22
		case b >= 0xC0:
			table[b] = 13
		}
	}
	return table
}()

// Estimate returns the likely number of tokens in text.
func Estimate(text string) int { return (weigh(text) + unit - 1) / unit }

func weigh(text string) (total int) {
	for ; len(text) >= 8; text = text[8:] {
		total += int(weights[text[0]]+weights[text[1]]+weights[text[2]]+weights[text[3]]) +
			int(weights[text[4]]+weights[text[5]]+weights[text[6]]+weights[text[7]])
	}
	for i := range len(text) {
		total += int(weights[text[i]])
	}
	return total
}

// Prefix returns the longest start of text that costs at most limit tokens when
// each line costs perLine more. It ends between characters.
func Prefix(text string, limit, perLine int) string {
	prefix, _ := Take(text, limit, perLine)
	return prefix
}

// Take is Prefix, with what that start costs.
func Take(text string, limit, perLine int) (prefix string, cost int) {
	left, end := (limit-perLine)*unit, 0
	// It goes by blocks while they fit, and then by bytes.
	for _, step := range []int{1024, 32, 1} {
		for end < len(text) {
			next := min(end+step, len(text))
			// A line is charged at its first byte.
			weight := weigh(text[end:next])
			if perLine > 0 {
				weight += perLine * unit * strings.Count(text[max(end-1, 0):next-1], "\n")
			}
			if weight > left {
				break
			}
			left, end = left-weight, next
		}
	}
	return text[:end], limit - left/unit
}
