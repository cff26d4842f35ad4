package review

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"mcpd/internal/lazy"
	"mcpd/pkg/delegate"
	"mcpd/pkg/ollama"
	"mcpd/pkg/source"
)

const (
	// shortestQuote is the least that counts as a quote from within a line.
	shortestQuote = 4
	// longestEvidence keeps a minified line out of a report.
	longestEvidence = 300
)

// verify places each claim where its quote is, and counts those whose quote is nowhere in the part.
func verify(part delegate.Part, claims []claim) (found []placed, dropped int) {
	if len(claims) == 0 {
		return nil, 0
	}
	texts := make([]squeezedPiece, len(part))
	for i, piece := range part {
		texts[i] = squeezePiece(piece)
	}
	for _, c := range claims {
		best, ok := locate(texts, c)
		if !ok || strings.TrimSpace(c.Problem) == "" {
			dropped++
			continue
		}
		best.Severity, best.Problem, best.Scenario, best.Fix = severityOf(c.Severity), c.Problem, c.Scenario, c.Fix
		found = append(found, best)
	}
	return found, dropped
}

// squeezedPiece is a piece without its white space, and the way back to its lines.
type squeezedPiece struct {
	delegate.Piece
	text string
	// lineStarts holds where each line starts in the piece, and squeezedEnds where it ends in text.
	lineStarts, squeezedEnds []int
}

func squeeze(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, ollama.Joiner, "")), "")
}

func squeezePiece(piece delegate.Piece) squeezedPiece {
	s := squeezedPiece{Piece: piece}
	var text strings.Builder
	offset := 0
	for line := range strings.Lines(piece.Text()) {
		s.lineStarts, offset = append(s.lineStarts, offset), offset+len(line)
		text.WriteString(squeeze(s.withoutSign(line)))
		s.squeezedEnds = append(s.squeezedEnds, text.Len())
	}
	s.lineStarts, s.text = append(s.lineStarts, offset), text.String()
	return s
}

// withoutSign takes a diff's + or - off a line, since models quote it either way.
func (s squeezedPiece) withoutSign(line string) string {
	if s.Document.Diff && (line[0] == '+' || line[0] == '-') {
		return line[1:]
	}
	return line
}

var (
	numberPrefix = lazy.Regexp(`(?m)^\s*(?i:L|line )?\d+(?:\s*[|:→]|\t|\.? )`)
	diffSign     = lazy.Regexp(`(?m)^[ +-]`)
	signPrefix   = lazy.Regexp(`(?m)^\s*[+-]`)
)

// readings lists what a quote may have meant, the most literal first.
func readings(quote string) []string {
	unquoted := strings.Trim(strings.TrimSpace(quote), "`")
	unnumbered := numberPrefix().ReplaceAllString(unquoted, "")
	return slices.Compact([]string{
		squeeze(quote), squeeze(unquoted), squeeze(unnumbered), squeeze(signPrefix().ReplaceAllString(unnumbered, "")),
	})
}

// locate finds a claim's quote. Of several places it takes the one in the named file that is nearest the named line.
func locate(texts []squeezedPiece, c claim) (best placed, ok bool) {
	const otherFile, partOfLine = 1 << 40, 1 << 4
	for _, quote := range readings(c.Evidence) {
		if !strings.ContainsFunc(quote, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			continue
		}
		var least int64
		for _, s := range texts {
			for first, last := range s.places(quote) {
				wholeLines := s.squeezedEnds[last]-s.squeezedStart(first) == len(quote)
				if !wholeLines && len(quote) < shortestQuote {
					continue
				}
				distance := int64(s.Document.Line(s.Row+first)) - int64(c.Line)
				distance = max(distance, -distance)
				if !wholeLines && distance > 0 {
					distance += partOfLine
				}
				if !sameFile(s.Document.Name, c.File) {
					distance += otherFile
				}
				if !ok || distance < least {
					best, least, ok = s.place(first, last, c.Evidence), distance, true
				}
			}
		}
		if ok {
			break
		}
	}
	return best, ok
}

// places yields the first and last line of the first occurrence of a quote on each line.
func (s squeezedPiece) places(quote string) iter.Seq2[int, int] {
	lineAt := func(at int) int {
		line, _ := slices.BinarySearch(s.squeezedEnds, at+1)
		return line
	}
	return func(yield func(int, int) bool) {
		for from := 0; ; {
			at := strings.Index(s.text[from:], quote)
			if at < 0 {
				return
			}
			first := lineAt(from + at)
			if !yield(first, lineAt(from+at+len(quote)-1)) {
				return
			}
			from = s.squeezedEnds[first]
		}
	}
}

func (s squeezedPiece) squeezedStart(line int) int {
	if line == 0 {
		return 0
	}
	return s.squeezedEnds[line-1]
}

func (s squeezedPiece) place(first, last int, quote string) placed {
	lines := s.Text()[s.lineStarts[first]:s.lineStarts[last+1]]
	return placed{Finding: quoting(s.Document, lines, quote), document: s.Index, offset: s.Start + s.lineStarts[first], row: s.Row + first}
}

// quoting starts a finding whose evidence is the source's own lines, or just the quote if they are very long.
func quoting(document *source.Document, lines, quote string) (f Finding) {
	if f.Removed = document.Diff && lines[0] == '-'; document.Diff {
		lines = diffSign().ReplaceAllString(lines, "")
	}
	if len(lines) > longestEvidence+len(quote) {
		lines = numberPrefix().ReplaceAllString(quote, "")
	}
	f.Evidence = strings.TrimSpace(lines)
	return f
}

// sameFile allows for a model that gives only the end of a path.
func sameFile(name, claimed string) bool {
	before, ok := strings.CutSuffix(name, strings.TrimPrefix(claimed, "./"))
	return ok && (before == "" || strings.HasSuffix(before, "/") || strings.HasSuffix(before, `\`))
}
