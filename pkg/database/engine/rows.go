package engine

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"mcpd/pkg/redact"
)

const (
	// MaxCount is where counting stops, and the query with it.
	MaxCount = 10_000
	// MaxRowBytes is the longest row that is taken off the wire.
	MaxRowBytes = 256 << 20
	// redactionMargin lets a credential that straddles a cut be seen whole.
	redactionMargin = 16 << 10
)

// ErrRowTooLong is a row of more than MaxRowBytes.
var ErrRowTooLong = fmt.Errorf("a row is over the limit of %d MiB. Select a part of its long values", MaxRowBytes>>20)

// Limits bound what is kept of a result.
type Limits struct{ Rows, CellBytes, TotalBytes int }

// Rows collects a result, in bounded memory.
type Rows struct {
	Limits  Limits
	Columns []string
	Kept    [][]Cell
	// Count includes the rows that were not kept. More is set if it stopped at MaxCount.
	Count int
	More  bool
	// Redacted counts the credentials that were replaced with a mark.
	Redacted int
	// Warnings are the server's. CutByServer is set if one says that it left some of the result out.
	Warnings    []string
	CutByServer bool

	bytes int
}

// Cell is a value in the server's spelling, or the start of one.
type Cell struct {
	Text string
	Null bool
	// Whole is the value's length in bytes, if Text is only its start.
	Whole int
}

// Add counts a row, and reads it if there is room. It returns false when no more are wanted.
func (r *Rows) Add(cell func(column int) Cell) bool {
	if r.More = r.Count == MaxCount; r.More {
		return false
	}
	if r.Count++; len(r.Kept) == r.Limits.Rows || r.bytes >= r.Limits.TotalBytes {
		return true
	}
	row := make([]Cell, len(r.Columns))
	for i := range row {
		row[i] = cell(i)
		const overhead = 32
		r.bytes += len(row[i].Text) + overhead
	}
	r.Kept = append(r.Kept, row)
	return true
}

// Text makes a cell of text. Bytes that are not UTF-8 are binary, since JSON cannot hold them.
func (r *Rows) Text(value []byte) Cell {
	if !utf8.Valid(value) {
		return r.Binary(value)
	}
	seen := min(len(value), r.room()+redactionMargin)
	text, hits := redact.Text(string(value[:seen]))
	r.Redacted += len(hits)
	if seen == len(value) && len(text) <= r.room() {
		return Cell{Text: text}
	}
	return Cell{Text: strings.Clone(startOf(text, r.room())), Whole: len(value)}
}

// Binary makes a cell of hexadecimal digits.
func (r *Rows) Binary(value []byte) Cell {
	if most := r.room() / 2; len(value) > most {
		return Cell{Text: "0x" + hex.EncodeToString(value[:most]), Whole: len(value)}
	}
	return Cell{Text: "0x" + hex.EncodeToString(value)}
}

// room keeps one very wide row from passing the total by much.
func (r *Rows) room() int {
	const least = 256
	return min(r.Limits.CellBytes, max(r.Limits.TotalBytes-r.bytes, least))
}

// Cut returns a cell with at most that many bytes of the value.
func (c Cell) Cut(bytes int) Cell {
	if len(c.Text) <= bytes {
		return c
	}
	if c.Whole == 0 {
		c.Whole = len(c.Text)
	}
	c.Text = startOf(c.Text, bytes)
	return c
}

// Value is the text with a mark if it was cut, or nil for NULL.
func (c Cell) Value() *string {
	switch {
	case c.Null:
		return nil
	case c.Whole > 0:
		return new(fmt.Sprintf("%s…[cut: %d bytes in all]", c.Text, c.Whole))
	}
	return &c.Text
}

func startOf(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}
