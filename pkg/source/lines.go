package source

import (
	"fmt"
	"strconv"
	"strings"

	"mcpd/internal/lazy"
	"mcpd/pkg/redact"
)

// lineRange is the #L part of a path. A last of 0 means the end of the file.
type lineRange struct{ first, last int }

var rangeSyntax = lazy.Regexp(`^[Ll](\d{1,9})(-(?:[Ll]?(\d{1,9}))?)?$`)

// cutRange splits FILE#L10-20. lines is nil if the entry ends in no range.
func cutRange(entry string) (path string, lines *lineRange, err error) {
	hash := strings.LastIndexByte(entry, '#')
	if hash < 0 {
		return entry, nil, nil
	}
	suffix := entry[hash+1:]
	found := rangeSyntax().FindStringSubmatch(suffix)
	if found == nil && (strings.Trim(suffix, "Ll0123456789-,: ") != "" || suffix == "") {
		return entry, nil, nil
	}
	if found != nil {
		first, _ := strconv.Atoi(found[1]) // The syntax admits only small numbers.
		last, _ := strconv.Atoi(found[3])
		if found[2] == "" {
			last = first
		}
		if first >= 1 && (last >= first || found[3] == "") {
			return entry[:hash], &lineRange{first, last}, nil
		}
	}
	return "", nil, fmt.Errorf("%q has a bad line range. Lines count from 1: write #L10-200, #L10 or #L10-", entry)
}

// cut keeps only the lines in the range. An end past the last line is no error.
func (d *Document) cut(lines lineRange) error {
	rows := Rows(d.Text)
	if lines.first > rows {
		return fmt.Errorf("%q has %d lines, so there is no line %d", d.Name, rows, lines.first)
	}
	if lines.last == 0 || lines.last > rows {
		lines.last = rows
	}
	from, count := lines.first-1, lines.last-lines.first+1
	text := d.Text[rowOffset(d.Text, from):]
	// The copy lets go of the rest of the file.
	d.Text, d.FirstLine = strings.Clone(text[:rowOffset(text, count)]), lines.first
	var kept []redact.Hit
	for _, hit := range d.Redactions {
		start, end := max(hit.Row-from, 0), min(hit.Row+hit.Rows-from, count)
		if start < end {
			kept = append(kept, redact.Hit{Kind: hit.Kind, Row: start, Rows: end - start})
		}
	}
	d.Redactions = kept
	d.Lossy = d.Lossy && strings.Contains(d.Text, "\uFFFD")
	return nil
}

// rowOffset returns where a row starts, or the text's length if there are fewer.
func rowOffset(text string, row int) (offset int) {
	for line := range strings.Lines(text) {
		if row == 0 {
			break
		}
		offset, row = offset+len(line), row-1
	}
	return offset
}
