package files

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrBinary means that the bytes are no text.
var ErrBinary = errors.New("it is binary, or text in neither UTF-8 nor UTF-16 with a byte order mark")

// Decode turns bytes into text with \n line ends: by the byte order mark, else
// as UTF-8. lossy is set if some bytes did not decode and became U+FFFD.
func Decode(data []byte) (text string, lossy bool, err error) {
	if !utf8.Valid(data) {
		decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
		if err != nil {
			return "", false, err
		}
		data, lossy = decoded, !utf8.Valid(decoded) || bytes.ContainsRune(decoded, utf8.RuneError)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", false, ErrBinary
	}
	text = strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n")
	// Beside \n, a lone \r is a progress bar's and ends no line.
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	if lossy {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	return text, lossy, nil
}
