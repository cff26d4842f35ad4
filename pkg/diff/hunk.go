package diff

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"mcpd/pkg/files"
	"mcpd/pkg/redact"
	"mcpd/pkg/source"
)

var errBadHunk = errors.New("its patch is not in git's format")

// hunk is an @@ line and the rows after it, each with its sign and without its line break.
type hunk struct {
	heading            string
	oldStart, newStart int
	rows               []string
}

func parseHunks(text string) (hunks []hunk, err error) {
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if line == "" {
			line = " " // diff.suppressBlankEmpty leaves the sign off an empty line.
		}
		if len(hunks) > 0 && strings.IndexByte(`+- \`, line[0]) >= 0 {
			last := &hunks[len(hunks)-1]
			if strings.HasPrefix(line[1:], "\uFEFF") {
				line = strings.Replace(line, "\uFEFF", "", 1)
			}
			last.rows = append(last.rows, line)
			continue
		}
		h, ok := parseHeading(line)
		if !ok {
			return nil, errBadHunk
		}
		hunks = append(hunks, h)
	}
	return hunks, nil
}

// parseHeading reads "@@ -1,2 +3,4 @@ func name".
func parseHeading(line string) (h hunk, ok bool) {
	ranges, quote, closed := strings.Cut(line, " @@")
	before, after, _ := strings.Cut(ranges, " +")
	before, opened := strings.CutPrefix(before, "@@ -")
	h = hunk{heading: ranges + " @@", oldStart: startOf(before), newStart: startOf(after)}
	if !mayBeCredential(quote) {
		h.heading += redact.String(quote)
	}
	return h, opened && closed && h.oldStart >= 0 && h.newStart >= 0
}

// startOf reads "START" or "START,COUNT". It returns -1 for anything else.
func startOf(lines string) int {
	digits, count, _ := strings.Cut(lines, ",")
	start, err := strconv.ParseUint(digits, 10, 30)
	if err != nil || strings.Trim(count, "0123456789") != "" {
		return -1
	}
	return int(start)
}

// mayBeCredential judges the line that git quotes after @@. Git cuts it short, and no rule knows half a token or one line of a key.
func mayBeCredential(quote string) bool {
	const longWord, longestName = 17, 40
	for word := range strings.FieldsFuncSeq(quote, func(r rune) bool { return !redact.InBase64(r) && r != '_' && r != '-' }) {
		if word == strings.TrimSpace(quote) || len(word) >= longestName || (len(word) >= longWord && strings.ContainsAny(word, "0123456789")) {
			return true
		}
	}
	return strings.Contains(quote, "://")
}

// redact cleans the old and the new text apart, since signs and the other side's lines would break up a key.
func (h hunk) redact() []redact.Hit {
	clean := slices.Clone(h.rows)
	hits := h.redactSide('+', h.newStart, clean)
	for _, hit := range h.redactSide('-', h.oldStart, clean) {
		if !slices.ContainsFunc(hits, func(other redact.Hit) bool { return other.Row == hit.Row }) {
			hits = append(hits, hit)
		}
	}
	copy(h.rows, clean)
	slices.SortFunc(hits, func(a, b redact.Hit) int { return a.Row - b.Row })
	return hits
}

// redactSide cleans the rows that have the sign or are context. Its hits count rows of the hunk.
func (h hunk) redactSide(sign byte, start int, clean []string) []redact.Hit {
	var side strings.Builder
	rowOf := make([]int, 0, len(h.rows))
	for i, row := range h.rows {
		if row[0] == sign || row[0] == ' ' {
			rowOf = append(rowOf, i)
			side.WriteString(row[1:])
			side.WriteByte('\n')
		}
	}
	cleanUp := redact.Excerpt
	if start <= 1 {
		cleanUp = redact.Text
	}
	text, hits := cleanUp(side.String())
	if len(hits) == 0 {
		return nil
	}
	for line, cleaned := range strings.Split(text, "\n")[:len(rowOf)] {
		// Of two cleanings of a context row, the one that hides all of it wins.
		i := rowOf[line]
		if cleaned != h.rows[i][1:] && (clean[i] == h.rows[i] || strings.HasPrefix(cleaned, "[redacted")) {
			clean[i] = h.rows[i][:1] + cleaned
		}
	}
	for i, hit := range hits {
		first, last := rowOf[hit.Row], rowOf[min(hit.Row+hit.Rows, len(rowOf))-1]
		hits[i].Row, hits[i].Rows = first, last-first+1
	}
	return hits
}

// document decodes, redacts and numbers a file's hunks. A deleted row has the number of its hunk.
func (f File) document() (source.Document, error) {
	text, lossy, err := files.Decode(f.Hunks)
	if err != nil {
		return source.Document{}, err
	}
	hunks, err := parseHunks(text)
	if err != nil {
		return source.Document{}, err
	}
	document := source.Document{Diff: true, Lossy: lossy || f.lossy, FirstLine: 1}
	var out strings.Builder
	out.Grow(len(text))
	write := func(row string, number int) {
		out.WriteString(row)
		out.WriteByte('\n')
		document.Numbers = append(document.Numbers, number)
	}
	for _, h := range hunks {
		start := max(h.newStart, 1)
		write(h.heading, start)
		for _, hit := range h.redact() {
			hit.Row += len(document.Numbers)
			document.Redactions = append(document.Redactions, hit)
		}
		next := start
		for _, row := range h.rows {
			if row[0] == '+' || row[0] == ' ' {
				write(row, next)
				next++
			} else {
				write(row, start)
			}
		}
	}
	document.Text = out.String()
	return document, nil
}
