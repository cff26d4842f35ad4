package clickhouse

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"mcpd/pkg/database/engine"
	"mcpd/pkg/database/sqltext"
)

var errBrokeOff = errors.New("the answer broke off. Try again")

// serverError is a failure that ended the query on the server.
type serverError string

func (e serverError) Error() string { return string(e) }

var exception = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`Code: \d+[.,] .{0,40}Exception: .*`) })

func exceptionIn(text []byte) error {
	if found := exception().Find(text); found != nil {
		return serverError(found)
	}
	return nil
}

// result reads TabSeparatedWithNamesAndTypes, which every version writes, and which keeps each value's spelling.
type result struct {
	lines        *bufio.Scanner
	names, types []string
	// marksErrors is set for a server that cannot end a failed answer as if it were whole.
	marksErrors bool
}

func newResult(response *http.Response) *result {
	r := &result{lines: bufio.NewScanner(response.Body), marksErrors: response.Header.Get("X-ClickHouse-Exception-Tag") != ""}
	r.lines.Buffer(nil, engine.MaxRowBytes)
	for _, header := range []*[]string{&r.names, &r.types} {
		if r.lines.Scan() {
			*header = unescapeAll(bytes.Split(r.lines.Bytes(), []byte("\t")))
		}
	}
	return r
}

// each passes on the rows. A query that fails after the server has sent its
// status, which it holds back for the first megabyte, ends in a message.
func (r *result) each(take func(fields [][]byte) bool) error {
	const heldBack = 1 << 19
	var failure error
	for read := 0; r.lines.Scan(); {
		line := r.lines.Bytes()
		read += len(line) + 1
		fields := bytes.Split(line, []byte("\t"))
		switch {
		case len(line) == 0 && (len(r.types) != 1 || sqltext.StartsWithAny(r.types[0], "UInt", "Int", "Float", "Decimal")):
			// The row of WITH TOTALS comes after an empty line.
			continue
		case len(fields) != len(r.types) || (r.marksErrors && string(line) == "__exception__"):
			return cmp.Or(r.drain(line), failure, errBrokeOff)
		case !r.marksErrors && read > heldBack && bytes.Contains(line, []byte("Exception: ")):
			failure = exceptionIn(line)
		default:
			// More rows came, so that was a value.
			failure = nil
		}
		if !take(fields) {
			return failure
		}
	}
	if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
		return engine.ErrRowTooLong
	}
	return cmp.Or(failure, r.lines.Err())
}

// drain finds the message in the last few lines of an answer.
func (r *result) drain(line []byte) error {
	for range 10 {
		if failure := exceptionIn(line); failure != nil || !r.lines.Scan() {
			return cmp.Or(failure, r.lines.Err())
		}
		line = r.lines.Bytes()
	}
	return nil
}

func (r *result) readInto(rows *engine.Rows) error {
	rows.Columns = append(rows.Columns, r.names...)
	if len(r.names) != len(r.types) {
		return cmp.Or(r.lines.Err(), errBrokeOff)
	}
	return r.each(func(fields [][]byte) bool {
		return rows.Add(func(column int) engine.Cell {
			switch field := fields[column]; {
			case string(field) == `\N`:
				return engine.Cell{Null: true}
			case sqltext.StartsWithAny(r.types[column], "Array(", "Tuple(", "Map(", "Nested("):
				// These are written as literals, whose escapes are their own.
				return rows.Text(field)
			default:
				return rows.Text(unescape(field))
			}
		})
	})
}

func unescapeAll(fields [][]byte) []string {
	texts := make([]string, len(fields))
	for i, field := range fields {
		texts[i] = string(unescape(field))
	}
	return texts
}

func unescape(field []byte) []byte {
	plain := make([]byte, 0, len(field))
	for i := 0; i < len(field); i++ {
		c := field[i]
		if c == '\\' && i+1 < len(field) {
			i++
			c = field[i]
			if at := strings.IndexByte("bfrnt0", c); at >= 0 {
				c = "\b\f\r\n\t\x00"[at]
			}
		}
		plain = append(plain, c)
	}
	return plain
}
