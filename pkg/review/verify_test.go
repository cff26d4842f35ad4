package review

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpd/internal/check"
	"mcpd/pkg/delegate"
	"mcpd/pkg/source"
)

func partOf(documents ...source.Document) (part delegate.Part) {
	for i := range documents {
		part = append(part, delegate.Piece{Document: &documents[i], Index: i, End: len(documents[i].Text)})
	}
	return part
}

func TestQuotesArePlaced(t *testing.T) {
	part := partOf(
		source.Document{Name: "src/a.go", FirstLine: 10, Text: "x := a / b\nif x {\n\treturn  nil\n}\nreturn nil\n404: missing,\n"},
		source.Document{Name: "src/b.go", FirstLine: 1, Text: "only(here)\nreturn nil\n"},
		source.Document{Name: "c.go", Diff: true, Numbers: []int{4, 4, 5}, Text: "-old(call)\n+fresh(call)\n+next(call)\n"},
	)
	for c, want := range map[claim]string{
		{File: "a.go", Line: 99, Evidence: "x:=a/b"}:           "0:0 x := a / b",
		{File: "a.go", Line: 1, Evidence: "`12| only(here)`"}:  "1:0 only(here)",
		{File: "a.go", Line: 14, Evidence: "return nil"}:       "0:4 return nil",
		{File: "a.go", Line: 11, Evidence: "return nil"}:       "0:2 return  nil",
		{File: "./src/b.go", Line: 14, Evidence: "return nil"}: "1:1 return nil",
		{Evidence: "11|if x {\n12|return nil"}:                 "0:1 if x {\n\treturn  nil",
		{Evidence: "404: missing,"}:                            "0:5 404: missing,",
		{Evidence: "4|+fresh(call)\n5|+next(call)"}:            "2:1 fresh(call)\nnext(call)",
		{Evidence: "a / b"}:                                    "dropped",
		{Evidence: "invented()"}:                               "dropped",
		{File: "a.go", Line: 13, Evidence: "}"}:                "dropped",
		{File: "a.go", Line: 10}:                               "dropped",
	} {
		c.Problem = "bad"
		got := "dropped"
		if found, _ := verify(part, []claim{c}); len(found) == 1 {
			got = fmt.Sprintf("%d:%d %s", found[0].document, found[0].row, found[0].Evidence)
		}
		check.Equal(t, got, want)
	}
}

func TestEveryFindingsQuoteIsAtItsLine(t *testing.T) {
	check.OK(t, flag.Set("rapid.seed", "1"))
	line := rapid.StringMatching(`[ \t]{0,2}[ab1|(){} ]{0,8}`)
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(line, 1, 20).Draw(t, "lines")
		quote := rapid.OneOf(line, rapid.SampledFrom(lines)).Draw(t, "quote")
		c := claim{Evidence: rapid.SampledFrom([]string{"", "7|", "  "}).Draw(t, "prefix") + quote, Problem: "bad", Line: roughLine(rapid.Int().Draw(t, "line"))}
		found, _ := verify(partOf(source.Document{Text: strings.Join(lines, "\n"), FirstLine: 1}), []claim{c})
		for _, f := range found {
			if squeeze(lines[f.row]) == "" || !strings.HasPrefix(squeeze(strings.Join(lines[f.row:], "")), squeeze(f.Evidence)) {
				t.Fatalf("%q is not at row %d", f.Evidence, f.row)
			}
		}
		if len(found) == 0 && slices.Contains(lines, quote) && strings.ContainsAny(quote, "ab") && !strings.Contains(quote, "1") {
			t.Fatalf("%q was dropped", c.Evidence)
		}
	})
}

func TestParseClaims(t *testing.T) {
	const one = `{"line":"12","evidence":"a"}`
	for reply, want := range map[string]string{
		`{"findings":[]}`: "0 true",
		"```json\n{\"findings\": [" + one + "]}\n```": "1 true",
		"[" + one + "]":                   "1 true",
		`{"findings":[` + one + `,{"evid`: "1 false",
		`{"findings":[` + one:             "1 false",
		`{"findings":[7,` + one + `]}`:    "1 false",
		`{"findings":null}`:               "0 false",
		`{}`:                              "0 false",
		"Looks fine to me.":               "0 false",
	} {
		claims, whole := parseClaims(reply)
		check.Equal(t, fmt.Sprint(reply, ": ", len(claims), whole), reply+": "+want)
	}
}

func FuzzReplies(f *testing.F) {
	f.Add(`{"findings":[{"evidence":"1|a b c d","problem":"p","line":1e99}]}`, "\n+a b\n-c d")
	f.Fuzz(func(t *testing.T, reply, text string) {
		claims, _ := parseClaims(reply)
		found, dropped := verify(partOf(source.Document{Text: text, Diff: true}), claims)
		check.Equal(t, len(found)+dropped, len(claims))
	})
}
