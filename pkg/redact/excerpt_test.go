package redact

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"mcpd/internal/check"
)

// wrapped is random-looking base64 in lines of the given width, the last of them short.
func wrapped(width int) (lines []string) {
	var body string
	for i := range 8 {
		sum := sha512.Sum384([]byte{byte(i)})
		body += base64.StdEncoding.EncodeToString(sum[:])
	}
	for body = body[:width*5+11] + "="; body != ""; body = body[min(width, len(body)):] {
		lines = append(lines, body[:min(width, len(body))])
	}
	return lines
}

func TestNoExcerptOfAKeyShowsAnyOfIt(t *testing.T) {
	for _, width := range []int{64, 70, 76} {
		for _, form := range []string{"%s", "    %s", `	"%s\n" +`, "# %s", "web_1  | %s", "key.append('%s')"} {
			material := wrapped(width)
			var lines []string
			for _, line := range append(append([]string{"-----BEGIN EC PRIVATE KEY-----"}, material...), "-----END EC PRIVATE KEY-----") {
				lines = append(lines, fmt.Sprintf(form, line)+"\n")
			}
			// A hunk has at least three lines of context, so none ends on the short line with the footer out of view.
			for first := range lines {
				for last := min(first+2, len(lines)); last <= len(lines); last++ {
					if last == len(lines)-1 {
						continue
					}
					clean, _ := Excerpt(strings.Join(lines[first:last], ""))
					check.Lacks(t, clean, material...)
				}
			}
		}
	}
}

func TestAnExcerptOfOtherTextIsLeftAlone(t *testing.T) {
	line := wrapped(64)[0]
	for _, text := range []string{
		"return\n}\n\nfunc next() {\n",
		line + "\n" + line[:8] + "\n-----END CERTIFICATE-----\n",
		strings.Repeat("9f86d081", 8) + "\n",
		`"integrity": "sha384-` + line + `",` + "\n",
		`"integrity": "sha512-` + line + line[:22] + `==",` + "\n",
		"example.com/mod v1.0.0 h1:" + line[:43] + "=\n",
		"const footer = \"-----END PRIVATE KEY-----\"\n",
	} {
		clean, hits := Excerpt(text)
		check.Equal(t, clean, text)
		check.Equal(t, len(hits), 0)
	}
}

func FuzzExcerpt(f *testing.F) {
	f.Add(strings.Join(wrapped(64), "\n"))
	f.Add("abc=\n-----END PRIVATE KEY-----\nhttps://a:b@c\n")
	f.Add("\n-----END PRIVATE KEY-----")
	f.Add(wrapped(64)[0] + "\n-----BEGIN PRIVATE KEY-----\nAAAA")
	f.Fuzz(func(t *testing.T, text string) {
		clean, hits := Excerpt(text)
		breaks := strings.Count(text, "\n")
		check.Equal(t, strings.Count(clean, "\n"), breaks)
		for _, hit := range hits {
			if hit.Row < 0 || hit.Rows < 1 || hit.Row+hit.Rows > breaks+1 {
				t.Errorf("%+v is outside the text", hit)
			}
		}
	})
}
