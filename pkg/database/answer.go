package database

import (
	"encoding/json"
	"errors"
	"fmt"
	"sort"
	"strings"

	"mcpd/pkg/database/engine"
	"mcpd/pkg/redact"
	"mcpd/pkg/tokens"
)

// Answer is a query's result as a caller gets it.
type Answer struct {
	Columns []string `json:"columns"`
	// Rows hold nil for NULL.
	Rows     [][]*string `json:"rows"`
	RowCount int         `json:"rowCount"`
	// Truncated is set if a row was left out or a value was cut.
	Truncated bool `json:"truncated"`
	// RowCountExact is there only when it is false.
	RowCountExact *bool `json:"rowCountExact,omitempty"`
	// Notes say what was left out, and how to get it.
	Notes []string `json:"notes,omitempty"`
}

// NewAnswer has all that was kept.
func NewAnswer(rows *engine.Rows) Answer {
	return answerOf(rows, len(rows.Kept), rows.Limits.CellBytes)
}

// FitAnswer keeps within a number of tokens. It shortens the longest values first, and then drops rows.
func FitAnswer(rows *engine.Rows, limit int) (Answer, error) {
	over := func(answer Answer) bool { return tokens.Estimate(answer.String()) > limit }
	if whole := NewAnswer(rows); !over(whole) {
		return whole, nil
	}
	const shortCell = 256
	kept := len(rows.Kept)
	if over(answerOf(rows, kept, shortCell)) {
		kept = sort.Search(kept, func(n int) bool { return over(answerOf(rows, n+1, shortCell)) })
	}
	kept = min(max(kept, 1), len(rows.Kept))
	cellBytes := sort.Search(rows.Limits.CellBytes, func(n int) bool { return over(answerOf(rows, kept, n+1)) })
	if answer := answerOf(rows, kept, cellBytes); !over(answer) {
		return answer, nil
	}
	return Answer{}, errors.New("not even one row fits the size limit of a result. Select fewer columns")
}

func answerOf(rows *engine.Rows, kept, cellBytes int) Answer {
	a := Answer{Columns: rows.Columns, Rows: make([][]*string, kept), RowCount: rows.Count}
	cut := 0
	for i, row := range rows.Kept[:kept] {
		a.Rows[i] = make([]*string, len(row))
		for column, cell := range row {
			// Cutting a value as short as a mark would save nothing.
			if markBytes := 32; len(cell.Text) > cellBytes+markBytes {
				cell = cell.Cut(cellBytes)
			}
			if a.Rows[i][column] = cell.Value(); cell.Whole > 0 {
				cut++
			}
		}
	}
	total := fmt.Sprint(rows.Count)
	if rows.More {
		a.RowCountExact, total = new(false), "more than "+total
	}
	if kept < rows.Count || rows.More {
		a.Notes = append(a.Notes, fmt.Sprintf("these are the first %d of %s rows. Filter, aggregate, or page with LIMIT and OFFSET", kept, total))
	}
	if cut > 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("values cut at a mark: %d. Select fewer rows, or a substring", cut))
	}
	a.Truncated = len(a.Notes) > 0 || rows.CutByServer
	for _, warning := range rows.Warnings {
		a.Notes = append(a.Notes, fmt.Sprintf("the server warns: %.300s", redact.String(warning)))
	}
	if rows.Redacted > 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("credentials redacted: %d", rows.Redacted))
	}
	return a
}

// String is the answer as JSON, on one line.
func (a Answer) String() string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(a) // Strings and numbers always encode.
	return strings.TrimSuffix(out.String(), "\n")
}

// WithHeader returns the rows after one of the columns' names.
func (a Answer) WithHeader() [][]*string {
	header := make([]*string, len(a.Columns))
	for i := range header {
		header[i] = &a.Columns[i]
	}
	return append([][]*string{header}, a.Rows...)
}

// Lines is the header and each row on a line, with tabs between the values. null stands for NULL.
func (a Answer) Lines(null string) string {
	escape := strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`, "\x00", `\0`, "\v", `\v`, "\f", `\f`)
	var out strings.Builder
	for _, row := range a.WithHeader() {
		for i, value := range row {
			if i > 0 {
				out.WriteByte('\t')
			}
			out.WriteString(Spell(value, null, escape))
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// Spell writes a value so that no text can pass for NULL.
func Spell(value *string, null string, escape *strings.Replacer) string {
	if value == nil {
		return null
	}
	text := escape.Replace(*value)
	if text == null {
		return "'" + text + "'"
	}
	return text
}
