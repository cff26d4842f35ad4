package sqltext

import (
	"strings"
	"unicode/utf8"

	"mcpd/pkg/database/engine"
)

// The limits of a statement.
const (
	MaxBytes = 256 << 10
	MaxDepth = 200
)

// A Lexer reads the token at the start of rest if its form is the engine's own,
// and otherwise returns the zero Token. before is what has been read.
type Lexer func(rest string, before Tokens) (Token, error)

// Lex splits a text, leaving out space and comments.
func (own Lexer) Lex(text string) (tokens Tokens, err error) {
	depth, whole := 0, len(text)
	for text != "" {
		token, err := own(text, tokens)
		if err == nil && token.Kind == None {
			token, err = standard(text)
		}
		if err != nil {
			return nil, err
		}
		token.Start = whole - len(text)
		switch text = text[token.Size:]; token.Kind {
		case Space:
			continue
		case Symbol:
			token.Key = token.Text
		case Word:
			token.Key = tokens.keyOfNext(token.Text)
		}
		if token.Is(")", "]") {
			depth = max(depth-1, 0)
		}
		if token.Depth = depth; token.Is("(", "[") {
			depth++
		}
		if depth > MaxDepth {
			return nil, engine.Refuse("it is nested deeper than the limit of %d levels", MaxDepth)
		}
		tokens = append(tokens, token)
	}
	return tokens, nil
}

// keyOfNext is empty for a word that is a name, as in t.into and in 1 AS as.
func (t Tokens) keyOfNext(word string) string {
	key, last, owner := LowerASCII(word), t.At(len(t)-1), t.At(len(t)-2)
	if (last.Is(".") && (owner.IsName() || owner.Is(")", "]"))) || (last.Is("as") && key == "as") {
		return ""
	}
	return key
}

// standard reads the forms that the engines agree on.
func standard(rest string) (Token, error) {
	switch c := rest[0]; {
	case c == ' ' || (c >= '\t' && c <= '\r'):
		return Token{Kind: Space, Size: 1}, nil
	case strings.HasPrefix(rest, "--"):
		return LineComment(rest, "\n"), nil
	case strings.HasPrefix(rest, "/*"):
		return BlockComment(rest)
	case c == '\'':
		return Quoted(String, rest, c, false)
	case c == '"':
		return Quoted(QuotedName, rest, c, false)
	case NumberSize(rest) > 0:
		return Plain(Number, rest, NumberSize(rest)), nil
	case WordSize(rest) > 0:
		return Plain(Word, rest, WordSize(rest)), nil
	}
	return Plain(Symbol, rest, 1), nil
}

// Plain makes a token of the first bytes of rest.
func Plain(kind Kind, rest string, size int) Token {
	return Token{Kind: kind, Text: rest[:size], Size: size}
}

// LineComment reads up to any of the given line endings.
func LineComment(rest, endings string) Token {
	if end := strings.IndexAny(rest, endings); end >= 0 {
		return Plain(Space, rest, end)
	}
	return Plain(Space, rest, len(rest))
}

// BlockComment reads one that does not nest.
func BlockComment(rest string) (Token, error) {
	end := strings.Index(rest[2:], "*/")
	if end < 0 {
		return Token{}, Unclosed(rest)
	}
	return Plain(Space, rest, end+4), nil
}

// Quoted reads from the opening quote to closer. A doubled closer stands for
// itself, as does the byte after a backslash if backslashes escape.
func Quoted(kind Kind, rest string, closer byte, backslashes bool) (Token, error) {
	var text strings.Builder
	for i := 1; i < len(rest); i++ {
		last := i+1 == len(rest)
		switch {
		case rest[i] == closer && (last || rest[i+1] != closer):
			return Token{Kind: kind, Text: text.String(), Size: i + 1}, nil
		case rest[i] == closer || (rest[i] == '\\' && backslashes && !last):
			i++
		}
		text.WriteByte(rest[i])
	}
	return Token{}, Unclosed(rest)
}

// DollarQuoted reads $tag$…$tag$. Any other dollar sign that starts a token is refused.
func DollarQuoted(rest string) (Token, error) {
	tag, _, closed := strings.Cut(rest[1:WordSize(rest)], "$")
	if !closed || DigitsSize(tag) > 0 {
		return Token{}, engine.Refuse("%.20q is a parameter, and there are no values for any. Write the value in its place", rest[:WordSize(rest)])
	}
	quote := rest[:len(tag)+2]
	text, _, closed := strings.Cut(rest[len(quote):], quote)
	if !closed {
		return Token{}, Unclosed(rest)
	}
	return Token{Kind: String, Text: text, Size: len(text) + 2*len(quote)}, nil
}

// Unclosed refuses a quote or a comment that has no end.
func Unclosed(rest string) error {
	return engine.Refuse("the quote or comment that starts at %.30q is never closed", rest)
}

// WordSize measures a run of the characters that a bare name can hold.
func WordSize(text string) (size int) {
	for size < len(text) {
		c := text[size]
		if letter := c | 0x20; (letter < 'a' || letter > 'z') && !isDigit(c) && c != '_' && c != '$' && c < utf8.RuneSelf {
			break
		}
		size++
	}
	return size
}

// DigitsSize measures a run of digits.
func DigitsSize(text string) (size int) {
	for size < len(text) && isDigit(text[size]) {
		size++
	}
	return size
}

// NumberSize measures a decimal number, with its fraction and exponent.
func NumberSize(text string) int {
	size := DigitsSize(text)
	if fraction, ok := strings.CutPrefix(text[size:], "."); ok && size+DigitsSize(fraction) > 0 {
		size += 1 + DigitsSize(fraction)
	}
	if size == 0 || size+1 >= len(text) || text[size]|0x20 != 'e' {
		return size
	}
	exponent := size + 1
	if text[exponent] == '+' || text[exponent] == '-' {
		exponent++
	}
	if digits := DigitsSize(text[exponent:]); digits > 0 {
		return exponent + digits
	}
	return size
}

// DigitLedWord reads a name such as 2fa, for the engines that have them, or returns the zero Token.
func DigitLedWord(rest string) Token {
	if digits := DigitsSize(rest); digits > 0 && NumberSize(rest) == digits && WordSize(rest) > digits {
		return Plain(Word, rest, WordSize(rest))
	}
	return Token{}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
