package posts

import (
	"math/bits"
	"slices"
	"strings"
)

// index is a post in the form that is searched. There is no word list, since
// Japanese has no spaces and most of its words are one or two characters.
type index struct {
	title, labels, description, body string
	// trigrams has a bit for each run of three bytes in any of those. Most posts lack
	// one of a word's, and are not scanned for it.
	trigrams []uint64
	shift    int
}

func newIndex(p *post) index {
	x := index{
		title: fold(p.title), description: fold(p.description), body: fold(p.body),
		labels: fold(strings.Join(slices.Concat(p.tags, p.categories, p.series), " , ")),
	}
	// One or two bits for each byte of text.
	size := max(bits.Len(uint(len(x.body))), 9)
	x.trigrams, x.shift = make([]uint64, 1<<size/64), 32-size
	for _, text := range []string{x.title, x.labels, x.description, x.body} {
		var last uint32
		for i := range len(text) {
			last = last<<8 | uint32(text[i])
			bit := hash(last) >> x.shift
			x.trigrams[bit/64] |= 1 << (bit % 64)
		}
	}
	return x
}

// hash looks only at the low three bytes.
func hash(trigram uint32) uint32 { return (trigram & 0xFFFFFF) * 2654435761 }

// mayHave is false only if the folded term is nowhere in the post.
func (x *index) mayHave(term string) bool {
	var last uint32
	for i := range len(term) {
		last = last<<8 | uint32(term[i])
		if bit := hash(last) >> x.shift; i >= 2 && x.trigrams[bit/64]&(1<<(bit%64)) == 0 {
			return false
		}
	}
	return true
}
