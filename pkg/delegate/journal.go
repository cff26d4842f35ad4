package delegate

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"mcpd/pkg/source"
	"mcpd/pkg/store"
)

// Keep says when a cached outcome still holds.
type Keep int

// The choices.
const (
	// KeepNever caches nothing.
	KeepNever Keep = iota
	// KeepWhileSame holds for as long as the text is the same, wherever in its file it has moved.
	KeepWhileSame
	// KeepWhileInPlace also needs the same line numbers, for an outcome that may quote them.
	KeepWhileInPlace
)

const (
	// journalFormat is in every key, so entries in any other format are never read and in time are pruned.
	journalFormat = 1
	// edgeBytes is how much of each end of a stretch is compared before all of it is.
	edgeBytes = 64
	// spareRecords is how many records that no longer match are kept, for a branch that comes back.
	spareRecords = 32
)

// A journal caches outcomes. For each question and document it keeps a file of the
// stretches that were sent. They are found again by content, so a change in one
// place, or in where parts are cut, leaves the rest valid. It holds no source text.
type journal[T any] struct {
	dir    *store.Dir
	scope  string
	pinned bool
}

// A record is one stretch of a document that an outcome covered.
type record[T any] struct {
	Size int    `json:"size"`
	Head uint32 `json:"head"`
	Tail uint32 `json:"tail"`
	Sum  string `json:"sum"`
	Line int    `json:"line"`
	// Starts and Ends are set if it was at that end of the document. Text added
	// there must be seen together with it.
	Starts bool `json:"starts,omitempty"`
	Ends   bool `json:"ends,omitempty"`
	// Part identifies the prompt that it was in. If the outcome has several pieces, Of counts them.
	Part  string `json:"part"`
	Of    int    `json:"of"`
	Value *T     `json:"value,omitempty"`
}

func newJournal[T any](s *Session, ask Ask, keep Keep) *journal[T] {
	if keep == KeepNever || s.options.Cache == nil {
		return &journal[T]{}
	}
	temperature := "model's"
	if ask.Temperature != nil {
		temperature = fmt.Sprint(*ask.Temperature)
	}
	scope := digest(fmt.Sprintf("%d %q %q %d %d %s %t %q %q %q", journalFormat, s.model.Name, s.model.Digest, s.model.Window,
		ask.MaxTokens, temperature, ask.LineNumbers, ask.Format, ask.System, ask.Question))
	return &journal[T]{dir: s.options.Cache, scope: scope, pinned: keep == KeepWhileInPlace}
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

func (j *journal[T]) file(document *source.Document) string {
	return digest(fmt.Sprint(j.scope, document.Diff, document.Name))
}

func head(text string) uint32 { return crc32.ChecksumIEEE([]byte(text[:min(len(text), edgeBytes)])) }
func tail(text string) uint32 { return crc32.ChecksumIEEE([]byte(text[max(len(text)-edgeBytes, 0):])) }

// keep stores the outcomes that are whole. A failure to write costs only the saving.
func (j *journal[T]) keep(outcomes []Outcome[T]) {
	if j.dir == nil {
		return
	}
	partID := rand.Text()[:12]
	for _, outcome := range outcomes {
		if outcome.Problem != "" {
			continue
		}
		for i, piece := range outcome.Pieces {
			text := piece.Text()
			entry := record[T]{
				Size: len(text), Head: head(text), Tail: tail(text), Sum: digest(text), Line: piece.Document.Line(piece.Row),
				Starts: piece.Start == 0, Ends: piece.End == len(piece.Document.Text), Part: partID, Of: len(outcome.Pieces),
			}
			if i == 0 {
				entry.Value = &outcome.Value
			}
			if line, err := json.Marshal(entry); err == nil {
				_ = j.dir.Append(j.file(piece.Document), line)
			}
		}
	}
}

// recollection is the input, sorted into what is known and what must be sent.
type recollection[T any] struct {
	outcomes []Outcome[T]
	// parts counts the prompts that the outcomes came from.
	parts   int
	missing Part
}

type match[T any] struct {
	piece  Piece
	record *record[T]
}

func (j *journal[T]) recall(documents Part) (known recollection[T]) {
	var matches []match[T]
	shared := map[string]Part{}
	for _, whole := range documents {
		found, missing := j.search(whole)
		matches, known.missing = append(matches, found...), append(known.missing, missing...)
		for _, m := range found {
			shared[m.record.Part] = append(shared[m.record.Part], m.piece)
		}
	}
	parts := map[string]bool{}
	for _, m := range matches {
		pieces := Part{m.piece}
		if m.record.Of > 1 {
			pieces = shared[m.record.Part]
		}
		switch {
		case len(pieces) != m.record.Of:
			known.missing = append(known.missing, m.piece)
		case m.record.Value != nil:
			known.outcomes, parts[m.record.Part] = append(known.outcomes, Outcome[T]{Pieces: pieces, Value: *m.record.Value}), true
		}
	}
	slices.SortFunc(known.missing, comparePieces)
	known.parts = len(parts)
	return known
}

// search goes through a document from line to line, taking the newest record that matches at each.
func (j *journal[T]) search(rest Piece) (found []match[T], missing Part) {
	records, byHead := j.load(rest.Document)
	gap := rest
	for len(records) > 0 && rest.Start < rest.End {
		text := rest.Text()
		candidates := slices.Concat(byHead[head(text)], byHead[0])
		at := slices.IndexFunc(candidates, func(r *record[T]) bool { return j.matches(r, rest) })
		if at < 0 {
			line, _, _ := strings.Cut(text, "\n")
			_, rest = rest.cutAt(min(len(line)+1, len(text)))
			continue
		}
		if gap.End = rest.Start; gap.Start < gap.End {
			missing = append(missing, gap)
		}
		var piece Piece
		piece, rest = rest.cutAt(candidates[at].Size)
		found, gap = append(found, match[T]{piece, candidates[at]}), rest
	}
	if gap.Start < gap.End {
		missing = append(missing, gap)
	}
	if len(records) > 0 {
		j.tidy(rest.Document, records, found)
	}
	return found, missing
}

func (j *journal[T]) matches(r *record[T], at Piece) bool {
	text := at.Text()
	return r.Size > 0 && r.Size <= len(text) && (!r.Starts || at.Start == 0) && (!r.Ends || r.Size == len(text)) &&
		(!j.pinned || r.Line == at.Document.Line(at.Row)) && r.Tail == tail(text[:r.Size]) && r.Sum == digest(text[:r.Size])
}

// load returns a document's records, newest first, and an index of them by Head. The short ones are under 0.
func (j *journal[T]) load(document *source.Document) (records []*record[T], byHead map[uint32][]*record[T]) {
	if j.dir == nil {
		return nil, nil
	}
	data, _ := j.dir.Read(j.file(document)) // No file, no records.
	byHead = map[uint32][]*record[T]{}
	for _, line := range slices.Backward(bytes.Split(data, []byte("\n"))) {
		r := new(record[T])
		if len(line) == 0 || json.Unmarshal(line, r) != nil {
			continue
		}
		key := r.Head
		if r.Size < edgeBytes {
			key = 0
		}
		records, byHead[key] = append(records, r), append(byHead[key], r)
	}
	return records, byHead
}

// tidy marks a document's file as in use, and rewrites it once most of it is stale.
func (j *journal[T]) tidy(document *source.Document, records []*record[T], found []match[T]) {
	if len(records) <= 2*(len(found)+spareRecords) {
		j.dir.Touch(j.file(document))
		return
	}
	used := map[*record[T]]bool{}
	for _, m := range found {
		used[m.record] = true
	}
	var kept bytes.Buffer
	for age, r := range slices.Backward(records) {
		if used[r] || age < spareRecords {
			_ = json.NewEncoder(&kept).Encode(r) // It came from JSON.
		}
	}
	_ = j.dir.Write(j.file(document), kept.Bytes())
}
