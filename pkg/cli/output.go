package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Safe returns a writer that spells out control characters, so that no model, file
// or server can drive the terminal. It is used for pipes too, which often end at one.
// Each write must hold whole characters.
func Safe(w io.Writer) io.Writer { return safeWriter{w} }

type safeWriter struct{ w io.Writer }

func (s safeWriter) Write(p []byte) (int, error) {
	var out []byte
	copied := 0
	for at := 0; at < len(p); {
		r, size := rune(p[at]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(p[at:])
		}
		if at += size; (r >= ' ' && r <= '~') || r == '\n' || r == '\t' || !drivesTerminal(r, size) {
			continue
		}
		out, copied = append(out, p[copied:at-size]...), at
		if r != '\r' || at == len(p) || p[at] != '\n' {
			// This spelling keeps its meaning inside a JSON string.
			out = fmt.Appendf(out, `\u%04x`, r)
		}
	}
	if copied == 0 {
		return s.w.Write(p)
	}
	_, err := s.w.Write(append(out, p[copied:]...))
	return len(p), err
}

// drivesTerminal also counts a stray byte, and the overrides that make text read backwards.
func drivesTerminal(r rune, size int) bool {
	return unicode.IsControl(r) || (r == utf8.RuneError && size == 1) || r == '\u202d' || r == '\u202e'
}

// PrintJSON writes a value as indented JSON.
func PrintJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// IsTerminal reports whether a person is watching the file.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Width is a terminal's width in columns, or 80.
func Width(file *os.File) int {
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}
