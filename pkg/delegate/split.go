package delegate

import (
	"strings"

	"mcpd/pkg/tokens"
)

// pack sorts pieces into parts of at most room tokens, in order. Only a piece that
// is larger than a whole part is cut.
func pack(pieces Part, room int, lineNumbers bool) (parts []Part) {
	used := room
	for _, whole := range pieces {
		for _, piece := range cut(whole, room, lineNumbers) {
			cost := piece.cost(lineNumbers)
			if used+cost > room {
				parts, used = append(parts, nil), 0
			}
			parts[len(parts)-1], used = append(parts[len(parts)-1], piece), used+cost
		}
	}
	return parts
}

// repack makes at least two parts of one, of like size, if it can be cut at all.
func repack(part Part, room int, lineNumbers bool) []Part {
	cost := part.cost(lineNumbers)
	count := max(2, (cost+room-1)/room)
	// The slack lets cuts fall on boundaries without leaving a crumb at the end.
	return pack(part, min(room, cost/count*5/4), lineNumbers)
}

func cut(piece Piece, room int, lineNumbers bool) (pieces []Piece) {
	const leastText = 16
	perLine := piece.numberCost(lineNumbers)
	limit := max(room-piece.headingCost(), leastText+perLine)
	for {
		text := piece.Text()
		fits := len(tokens.Prefix(text, limit, perLine))
		if fits == len(text) {
			return append(pieces, piece)
		}
		var head Piece
		head, piece = piece.cutAt(boundary(text, fits))
		pieces = append(pieces, head)
	}
}

// boundary finds the best place to cut text within its first fits bytes: before a
// declaration, else a paragraph, else a line, and inside a line only if that line is too long.
func boundary(text string, fits int) int {
	paragraph := 0
	for end := fits; ; {
		blank := strings.LastIndex(text[:end], "\n\n")
		// A better boundary is not worth a part that is half empty.
		if blank < fits/2 {
			break
		}
		if paragraph == 0 {
			paragraph = blank + 2
		}
		if !strings.ContainsRune(" \t\n})]", rune(text[blank+2])) {
			return blank + 2
		}
		end = blank + 1
	}
	if paragraph > 0 {
		return paragraph
	}
	if lineEnd := strings.LastIndexByte(text[:fits], '\n'); lineEnd >= 0 {
		return lineEnd + 1
	}
	if space := strings.LastIndexByte(text[:fits], ' '); space >= fits/2 {
		return space + 1
	}
	return fits
}
