package delegate

import (
	"fmt"
	"strconv"
	"strings"
)

// prompt puts the files before the question, and writes them the same way every
// time, so that Ollama can reuse its work on them for the next question.
func prompt(part Part, ask Ask) string {
	var out strings.Builder
	size := len(ask.Question)
	for _, piece := range part {
		size += (piece.End-piece.Start)*5/4 + len(piece.Document.Name) + 64
	}
	out.Grow(size)
	for _, piece := range part {
		writePiece(&out, piece, ask.LineNumbers)
	}
	out.WriteString(ask.Question)
	return out.String()
}

// writePiece quotes the name and outruns every fence in the text, so that
// neither can forge a heading or end the block.
func writePiece(out *strings.Builder, piece Piece, lineNumbers bool) {
	document, text := piece.Document, piece.Text()
	kind := "File"
	if document.Diff {
		kind = "Diff of"
	}
	fmt.Fprintf(out, "%s %s", kind, strconv.QuoteToGraphic(document.Name))
	if !piece.isWhole() || document.FirstLine > 1 {
		span := piece.Span()
		fmt.Fprintf(out, ", lines %d-%d", span.First, span.Last)
	}
	fence := strings.Repeat("`", max(3, longestBacktickRun(text)+1))
	out.WriteString(":\n" + fence + "\n")
	if lineNumbers {
		document.WriteNumbered(out, text, piece.Row)
	} else {
		out.WriteString(text)
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		out.WriteByte('\n')
	}
	out.WriteString(fence + "\n\n")
}

func longestBacktickRun(text string) (longest int) {
	for {
		at := strings.IndexByte(text, '`')
		if at < 0 {
			return longest
		}
		rest := strings.TrimLeft(text[at:], "`")
		longest, text = max(longest, len(text)-at-len(rest)), rest
	}
}
