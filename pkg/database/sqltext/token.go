// Package sqltext splits SQL into tokens, and lets only a single read through.
// It never changes a statement. Each engine supplies the forms that are its own.
package sqltext

import (
	"slices"
	"strings"
)

// Kind is the class of a token.
type Kind int

// The kinds.
const (
	// None is beyond either end of a statement, or a form that a Lexer does not know.
	None Kind = iota
	// Space includes comments, and is dropped.
	Space
	Word
	QuotedName
	String
	Number
	Symbol
)

// Token is a piece of a statement.
type Token struct {
	Kind Kind
	// Text is without its quotes.
	Text string
	// Key is a symbol, or a word in lower case if it stands where a keyword can.
	Key string
	// Start and Size are its place in the statement.
	Start, Size int
	// Depth counts the brackets around it.
	Depth int
}

// Is reports whether the token is one of those keywords or symbols.
func (t Token) Is(keys ...string) bool { return slices.Contains(keys, t.Key) }

// IsName reports whether the token could name something.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == QuotedName }

// Tokens is a statement.
type Tokens []Token

// At returns a token, or the zero Token beyond either end.
func (t Tokens) At(i int) Token {
	if i < 0 || i >= len(t) {
		return Token{}
	}
	return t[i]
}

// Has reports whether any token is one of those keywords or symbols.
func (t Tokens) Has(keys ...string) bool {
	return slices.ContainsFunc(t, func(token Token) bool { return token.Is(keys...) })
}

// Follows reports whether the keys stand in that order from position i.
func (t Tokens) Follows(i int, keys ...string) bool {
	for offset, key := range keys {
		if t.At(i+offset).Key != key {
			return false
		}
	}
	return true
}

// IsCall reports whether a name and a parenthesis stand at i.
func (t Tokens) IsCall(i int) bool { return t.At(i).IsName() && t.At(i+1).Is("(") }

// Qualifier returns the name before the dot that is before i, if there is one.
func (t Tokens) Qualifier(i int) (Token, bool) {
	return t.At(i - 2), t.At(i-1).Is(".") && t.At(i-2).IsName()
}

// Inside returns what stands between the bracket at i and its partner.
func (t Tokens) Inside(i int) Tokens {
	end := i + 1
	for end < len(t) && t[end].Depth > t[i].Depth {
		end++
	}
	return t[i+1 : end]
}

// LowerASCII folds case as SQL's keywords do.
func LowerASCII(word string) string {
	lower := []byte(word)
	for i, c := range lower {
		if c >= 'A' && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
}

// StartsWithAny reports whether a name is of one of those families.
func StartsWithAny(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
