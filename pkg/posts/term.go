package posts

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxQueryBytes = 1000
	maxTerms      = 32
	// enoughMatches is where counting stops, since more would hardly change the rank.
	enoughMatches = 8
)

// What a match of a term in a script with spaces is worth.
const (
	wholeWord  = 1.0
	wordStart  = 0.4
	insideWord = 0.1
)

// term is a word or a quoted phrase, folded.
type term struct {
	text string
	// anchor is its rarest byte, which is where the scan looks first.
	anchor int
	// joinsLeft and joinsRight are set if that end could run on into a longer word.
	joinsLeft, joinsRight bool
}

func parseQuery(query string) (terms []term, err error) {
	if len(query) > maxQueryBytes {
		return nil, fmt.Errorf("the query is over the limit of %d bytes. Give a few words", maxQueryBytes)
	}
	quotes := strings.NewReplacer("“", `"`, "”", `"`, "「", `"`, "」", `"`)
	for i, stretch := range strings.Split(quotes.Replace(fold(query)), `"`) {
		words := []string{strings.TrimSpace(stretch)}
		if i%2 == 0 {
			words = strings.FieldsFunc(stretch, func(r rune) bool { return strings.ContainsRune(" ,、。", r) })
			for i, word := range words {
				// The end of a sentence is no part of a word, but the dot of .net is.
				words[i] = cmp.Or(strings.TrimLeft(strings.TrimRight(word, ".?!:;)"), "("), word)
			}
		}
		for _, word := range words {
			if next := newTerm(word); word != "" && !slices.Contains(terms, next) {
				terms = append(terms, next)
			}
		}
	}
	switch {
	case len(terms) == 0:
		return nil, errors.New("the query has no words")
	case len(terms) > maxTerms:
		return nil, fmt.Errorf("the query is over the limit of %d words. Keep the telling ones", maxTerms)
	}
	return terms, nil
}

func newTerm(text string) term {
	const commonestFirst = "\xe3\x81\x82\x83 etaoinsr\xe5\xe6\xe7\xe8\xe4\xe9lhcdump.fg/-bwyv"
	rarity := func(c byte) uint { return uint(strings.IndexByte(commonestFirst, c)) }
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	t := term{text: text, joinsLeft: joins(first), joinsRight: joins(last)}
	for i := range len(text) {
		if rarity(text[i]) > rarity(text[t.anchor]) {
			t.anchor = i
		}
	}
	return t
}

// weigh adds up the term's matches in folded text, leaving out those worth less
// than least. best is the offset of the first of the best kind, or -1.
func (t term) weigh(text string, least float64) (total float64, best int) {
	best, bestWorth := -1, 0.0
	for from := t.anchor; from < len(text) && total < enoughMatches; from++ {
		found := strings.Index(text[from:], t.text[t.anchor:])
		if found < 0 {
			break
		}
		from += found
		at := from - t.anchor
		if text[at:from] != t.text[:t.anchor] {
			continue
		}
		if worth := t.worth(text[:at], text[at+len(t.text):]); worth >= least {
			if total += worth; worth > bestWorth {
				best, bestWorth = at, worth
			}
		}
	}
	return total, best
}

// worth judges a match by its neighbours: "go" is not in "google", nor "c" in "c++".
func (t term) worth(before, after string) float64 {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	starts := !t.joinsLeft || !joins(previous)
	ends := !t.joinsRight || (!joins(next) && (len(t.text) > 1 || (next != '+' && next != '#')))
	switch {
	case starts && ends:
		return wholeWord
	case len(t.text) <= 2:
		return 0
	case starts && (len(t.text) > 3 || strings.HasPrefix(after, "s ")):
		return wordStart
	}
	return insideWord
}

// joins reports whether a character is part of a word, in a script that puts spaces between them.
func joins(r rune) bool {
	const thai = 0x0E00
	return r >= 'a' && r <= 'z' || r < thai && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
