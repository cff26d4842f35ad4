// Package source is the one door through which text enters: files, ranges, globs
// and every other kind of source are decoded and redacted here, and come out as Documents.
package source

import (
	"fmt"
	"strconv"
	"strings"

	"mcpd/pkg/files"
	"mcpd/pkg/redact"
)

// Document is a text that is fit to show to a caller or a model. A row is a line
// of Text, counted from 0; its number is the one that it has at its origin.
type Document struct {
	// Name is what the caller knows it by.
	Name string
	// Path is the local file that the line numbers refer to, if there is one.
	Path string
	Text string
	// FirstLine is the number of row 0, when the rows are consecutive.
	FirstLine int
	// Numbers, when set, holds the number of each row.
	Numbers []int
	// Diff is set when each row starts with +, - or a space, or is a hunk's @@ line.
	Diff bool
	// Inline is set when the caller sent the text itself.
	Inline bool
	// Lossy is set when some bytes did not decode.
	Lossy      bool
	Redactions []redact.Hit
}

// NewDocument decodes and redacts data. Binary data gives an error that wraps files.ErrBinary.
func NewDocument(name string, data []byte) (Document, error) {
	if len(data) > files.MaxFileBytes {
		return Document{}, files.TooLarge(name)
	}
	text, lossy, err := files.Decode(data)
	if err != nil {
		return Document{}, fmt.Errorf("%q is refused: %w", name, err)
	}
	text, hits := redact.Text(text)
	return Document{Name: name, Text: text, FirstLine: 1, Lossy: lossy, Redactions: hits}, nil
}

// Line returns the number of a row.
func (d *Document) Line(row int) int {
	if len(d.Numbers) > 0 {
		return d.Numbers[min(row, len(d.Numbers)-1)]
	}
	return d.FirstLine + row
}

// Rows counts the lines of a text. A final line break starts no new one.
func Rows(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(text[:len(text)-1], "\n") + 1
}

// WriteNumbered writes text, which starts at the given row, with each line's number before it.
func (d *Document) WriteNumbered(out *strings.Builder, text string, row int) {
	var digits [20]byte
	for line := range strings.Lines(text) {
		out.Write(strconv.AppendInt(digits[:0], int64(d.Line(row)), 10))
		out.WriteByte('|')
		out.WriteString(line)
		row++
	}
}
