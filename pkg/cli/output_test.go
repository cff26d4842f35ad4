package cli

import (
	"fmt"
	"strings"
	"testing"

	"mcpd/internal/check"
)

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"plain\t日本語\n": "plain\t日本語\n", "a\r\nb": "a\nb", "a\rb": `a\u000db`, "\x1b[2J\x07": `\u001b[2J\u0007`,
		"\u009b1m\x7f": `\u009b1m\u007f`, "\x9b": `\ufffd`, "a\u202eb": `a\u202eb`,
	} {
		var out strings.Builder
		fmt.Fprint(Safe(&out), text)
		check.Equal(t, out.String(), want)
	}
}
