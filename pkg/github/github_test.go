package github

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"mcpd/internal/check"
	"mcpd/pkg/source"
)

func TestOnlyTheAPIMayHaveTheToken(t *testing.T) {
	for host, addresses := range map[string]map[string]bool{
		"github.com": {
			"https://api.github.com/repos/a/b": true, "http://api.github.com/": false, "https://api.github.com:444/": false,
			"https://pipelines.github.com/": false, "https://api.github.com.example.com/": false,
		},
		"acme.ghe.com":     {"https://api.acme.ghe.com/repos/a/b": true},
		"hub.example:8443": {"https://hub.example:8443/api/v3/repos/a/b": true, "https://hub.example:8443/storage": false, "https://hub.example/api/v3/": false},
	} {
		for address, want := range addresses {
			parsed, err := url.Parse(address)
			check.OK(t, err)
			if New(Options{Host: host}).isAPI(parsed) != want {
				t.Errorf("for %s, isAPI(%s) should be %v", host, address, want)
			}
		}
	}
}

func TestALongLogKeepsItsEndAndItsNumbers(t *testing.T) {
	const count = 600_000
	var whole strings.Builder
	for n := 1; n <= count; n++ {
		fmt.Fprintf(&whole, "line %d\n", n)
	}
	log, err := readLog(strings.NewReader(whole.String()))
	check.OK(t, err)
	check.Equal(t, log.FirstLine > 1 && len(log.Text) <= maxLogBytes, true)
	check.Equal(t, strings.HasPrefix(log.Text, fmt.Sprintf("line %d\n", log.FirstLine)), true)
	check.Equal(t, log.ends(100, 1), []excerpt{{fmt.Sprintf("line %d\n", count), count}})
}

func FuzzLog(f *testing.F) {
	f.Add("\uFEFF2027-01-01T10:00:00.1234567Z \x1b[36;1mrun\x1b[0m\r\n\x1b]8;;https://a\x07link\x1b]8;;\x1b\\\n\xff\u2028\x00")
	f.Add("##[error]x\nPost job cleanup.\n" + strings.Repeat("é", 600))
	f.Fuzz(func(t *testing.T, raw string) {
		log, err := readLog(strings.NewReader(raw))
		check.OK(t, err)
		check.Equal(t, log.lines(), source.Rows(raw))
		for _, end := range log.ends(5, 1000) {
			check.Equal(t, utf8.ValidString(end.text) && source.Rows(end.text) <= 5, true)
		}
		check.Lacks(t, log.Text, "\x1b", "\r", "\x00")
	})
}

func FuzzQuoted(f *testing.F) {
	f.Add("a\n[note] b\r[note] c\u2028[note] d\n\n")
	f.Fuzz(func(t *testing.T, text string) {
		for line := range strings.Lines(quoted(text)) {
			check.Equal(t, line[:2], "> ")
		}
		check.Lacks(t, oneLine(text), "\n", "\r", "\u2028")
	})
}

func FuzzNextPage(f *testing.F) {
	f.Add(`<https://a/?page=1>; rel="prev", <https://a/?page=3>; rel="next"`)
	f.Add(`rel="next"`)
	f.Fuzz(func(t *testing.T, links string) {
		check.Has(t, links, nextPage(links))
		check.Equal(t, nextPage(`<https://a/?x=1,2>; rel="next", `+links), "https://a/?x=1,2")
	})
}
