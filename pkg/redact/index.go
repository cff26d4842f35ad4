package redact

import (
	"encoding/binary"
	"strings"
	"sync"
)

// index lets the scan pass over nearly every byte with one look-up,
// where regular expressions over the whole text would take a hundred times as long.
type index struct {
	// starts is 1 at the slot of each prefix's first three bytes.
	starts      [1 << 14]uint8
	byFirstByte [256][]candidate
}

type candidate struct {
	prefix string
	*rule
}

var prefixes = sync.OnceValue(func() *index {
	var x index
	for i := range rules {
		for _, prefix := range rules[i].prefixes {
			x.starts[slot(threeBytes(prefix))] = 1
			x.byFirstByte[prefix[0]] = append(x.byFirstByte[prefix[0]], candidate{prefix, &rules[i]})
		}
	}
	return &x
})

// next returns the first place from an offset on where a prefix may start, or -1.
func (x *index) next(text string, at int) int {
	// Six places at a time, with no branch between them.
	for starts := &x.starts; at+8 <= len(text); at += 6 {
		w := binary.LittleEndian.Uint64([]byte(text[at : at+8]))
		if starts[slot(w)]|starts[slot(w>>8)]|starts[slot(w>>16)]|starts[slot(w>>24)]|starts[slot(w>>32)]|starts[slot(w>>40)] != 0 {
			break
		}
	}
	for ; at+3 <= len(text); at++ {
		if x.starts[slot(threeBytes(text[at:]))] != 0 {
			return at
		}
	}
	return -1
}

// slot hashes the low three bytes.
func slot(bytes uint64) uint32 { return uint32(bytes) * 0x3779b100 >> 18 }

func threeBytes(s string) uint64 { return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 }

// find returns the span of the credential whose prefix starts at text[at], or an empty span.
func (x *index) find(text string, at int) (kind string, from, to int) {
	for _, c := range x.byFirstByte[text[at]] {
		if !strings.HasPrefix(text[at:], c.prefix) || (c.wholeWord && insideWord(text, at)) {
			continue
		}
		if from, to := c.span(text[at:]); from < to {
			return c.kind, at + from, at + to
		}
	}
	return "", 0, 0
}

// insideWord reports whether a word runs into text[at]. An escape such as \n or %3D is no word.
func insideWord(text string, at int) bool {
	if at == 0 || (at > 1 && text[at-2] == '\\') || (at > 2 && text[at-3] == '%') {
		return false
	}
	c := text[at-1]
	return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}
