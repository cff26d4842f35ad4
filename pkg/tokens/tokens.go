// Package tokens estimates how many tokens a text costs a language model.
// Ollama has no endpoint that counts them, so each byte carries a weight for
// its class, near what common tokenizers spend on it.
package tokens

import "unicode/utf8"

// unit is the weight of one token.
const unit = 20

var weights = func() (table [256]uint8) {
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
func Estimate(text string) int {
	total := 0
	for i := range len(text) {
		total += int(weights[text[i]])
	}
	return (total + unit - 1) / unit
}

// Prefix returns the longest start of text that costs at most limit tokens when
// each line costs perLine more. It ends between characters.
func Prefix(text string, limit, perLine int) string {
	left := (limit - perLine) * unit
	for i := range len(text) {
		left -= int(weights[text[i]])
		if i > 0 && text[i-1] == '\n' {
			left -= perLine * unit
		}
		if left < 0 {
			return text[:i]
		}
	}
	return text
}
