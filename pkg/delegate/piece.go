package delegate

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"mcpd/pkg/source"
	"mcpd/pkg/tokens"
)

// Piece is a document, or a stretch of one.
type Piece struct {
	Document *source.Document
	// Index is the document's place in the input.
	Index int
	// Start and End are byte offsets, and Row is the row that Start is on.
	Start, End, Row int
}

// Part is what one prompt holds.
type Part []Piece

func wholePieces(documents []source.Document) Part {
	pieces := make(Part, len(documents))
	for i := range documents {
		pieces[i] = Piece{Document: &documents[i], Index: i, End: len(documents[i].Text)}
	}
	return pieces
}

// Text is the piece's text.
func (p Piece) Text() string { return p.Document.Text[p.Start:p.End] }

// Rows counts the rows that the piece touches.
func (p Piece) Rows() int { return source.Rows(p.Text()) }

func (p Piece) isWhole() bool { return p.Start == 0 && p.End == len(p.Document.Text) }

// cutAt splits the piece after its first n bytes.
func (p Piece) cutAt(n int) (head, tail Piece) {
	head, tail = p, p
	head.End, tail.Start = p.Start+n, p.Start+n
	tail.Row += strings.Count(head.Text(), "\n")
	return head, tail
}

func comparePieces(a, b Piece) int {
	return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Start, b.Start))
}

// Span is some lines of a file.
type Span struct {
	File  string `json:"file"`
	First int    `json:"first_line"`
	Last  int    `json:"last_line"`
}

// Span returns the piece's lines.
func (p Piece) Span() Span {
	return Span{File: p.Document.Name, First: p.Document.Line(p.Row), Last: p.Document.Line(p.Row + max(p.Rows(), 1) - 1)}
}

// String gives the span in the form that asks for it again.
func (s Span) String() string {
	return fmt.Sprintf("%s#L%d-%d", source.Printable(s.File), s.First, s.Last)
}

// Spans returns the lines of each piece.
func (p Part) Spans() []Span {
	spans := make([]Span, len(p))
	for i, piece := range p {
		spans[i] = piece.Span()
	}
	return spans
}

func joinSpans(spans []Span) string {
	names := make([]string, len(spans))
	for i, span := range spans {
		names[i] = span.String()
	}
	return source.Some(names, ", ")
}

// cost estimates the tokens that a piece takes in a prompt.
func (p Piece) cost(lineNumbers bool) int {
	return p.headingCost() + tokens.Estimate(p.Text()) + p.numberCost(lineNumbers)*p.Rows()
}

func (p Piece) headingCost() int {
	const fencesAndRange = 22
	return tokens.Estimate(p.Document.Name) + fencesAndRange
}

// numberCost is what numbering adds to each line: a token for each digit, and one for the bar.
func (p Piece) numberCost(lineNumbers bool) int {
	if !lineNumbers {
		return 0
	}
	return len(strconv.Itoa(p.Span().Last)) + 1
}

func (p Part) cost(lineNumbers bool) (total int) {
	for _, piece := range p {
		total += piece.cost(lineNumbers)
	}
	return total
}
