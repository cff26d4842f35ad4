package source

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"mcpd/pkg/files"
)

// MaxInputBytes is the most text that one call reads.
const MaxInputBytes = 64 << 20

var errTooMuchInput = fmt.Errorf("the input is over the limit of %d MiB for one call. Send less, or make several calls", MaxInputBytes>>20)

// Set is the input of one call, with an account of what was left out of it.
type Set struct {
	Documents []Document
	notes     []string
	unread    []string
	size      int
}

// Add adds a document, unless that would pass a limit.
func (s *Set) Add(document Document) error {
	if len(s.Documents) == files.MaxFiles {
		return files.ErrTooManyFiles
	}
	if s.size += len(document.Text); s.size > MaxInputBytes {
		return errTooMuchInput
	}
	s.Documents = append(s.Documents, document)
	return nil
}

// AddInline adds a text that the caller sent.
func (s *Set) AddInline(name, content string) error {
	document, err := NewDocument(name, []byte(content))
	if err != nil {
		return err
	}
	document.Inline = true
	return s.Add(document)
}

// AddStream adds all that a pipe holds.
func (s *Set) AddStream(name string, pipe io.Reader) error {
	data, err := files.ReadAll(name, pipe, 0)
	if err != nil {
		return err
	}
	return s.AddText(name, data)
}

// AddText adds a text that the server read from somewhere other than a file.
func (s *Set) AddText(name string, data []byte) error {
	document, err := NewDocument(name, data)
	if err != nil {
		return err
	}
	return s.Add(document)
}

// Note records something that was left out by rule.
func (s *Set) Note(note string) { s.notes = append(s.notes, note) }

// Miss records text that should have been read and was not, with the cause. It makes the call incomplete.
func (s *Set) Miss(what string) { s.unread = append(s.unread, what) }

// Unread returns what Miss recorded.
func (s *Set) Unread() []string { return s.unread }

// Notes tells the caller all that was skipped, unread, redacted or undecodable.
func (s *Set) Notes() []string {
	if len(s.unread) == 0 {
		return s.Changes()
	}
	return append(s.Changes(), "not read: "+Some(s.unread, "; "))
}

// Changes is Notes without what is unread.
func (s *Set) Changes() []string {
	notes := append([]string(nil), s.notes...)
	var redacted, lossy, empty []string
	for _, document := range s.Documents {
		if document.Text == "" {
			empty = append(empty, Printable(document.Name))
		}
		for _, hit := range document.Redactions {
			redacted = append(redacted, fmt.Sprintf("%s at %s:%d", hit.Kind, Printable(document.Name), document.Line(hit.Row)))
		}
		if document.Lossy {
			lossy = append(lossy, Printable(document.Name))
		}
	}
	if len(empty) > 0 && len(empty) == len(s.Documents) {
		notes = append(notes, "the input is empty: "+Some(empty, ", "))
	}
	if len(redacted) > 0 {
		notes = append(notes, fmt.Sprintf("redacted %s: %s", Count(len(redacted), "credential"), Some(redacted, ", ")))
	}
	if len(lossy) > 0 {
		notes = append(notes, "bytes that did not decode as UTF-8 became U+FFFD in "+Some(lossy, ", ")+". Save as UTF-8 to keep them")
	}
	return notes
}

// Some joins the first items of a list and counts the rest, so that a note stays short.
func Some(items []string, separator string) string {
	const most = 25
	if len(items) <= most {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:most], separator), separator, len(items)-most)
}

// Count writes a number with its noun, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Printable quotes a name that could otherwise pass for more than one line.
func Printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(name)
	}
	return name
}
