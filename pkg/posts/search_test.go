package posts

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"mcpd/internal/check"
)

func search(t *testing.T, b *Blog, query string) Results {
	t.Helper()
	results, err := b.Search(t.Context(), query, 10)
	check.OK(t, err)
	return results
}

func TestRanking(t *testing.T) {
	b := blogOf(t,
		"body.md", "Go, go, go! I like Go and deploying with full\ntext search.",
		"title.md", yamlPost("title: Go tips"), "tag.md", yamlPost("tags: [go]"),
		"google.md", "Google has algorithms, text that is full, and PostgreSQL.",
		"cpp.md", "On C++ and .NET.", "c.md", "On C.",
		"ja.md", "猫とＧｏ言語。ｶﾞｲﾄﾞを読む。", "nfd.md", "カ\u3099イト\u3099と犬",
	)
	for query, want := range map[string]string{
		"go": "title tag body ja", "go deploy": "body", `"full text"`: "body", "full text?": "google body", "c++": "cpp", "C": "c", ".net": "cpp",
		"猫": "ja", "ガイド": "nfd ja", "ｶﾞｲﾄﾞ　猫": "ja", "ＧＯ言語": "ja",
		"go 犬 zebra": "some: title tag nfd body ja", "sql": "some: google", "zebra": "",
	} {
		results := search(t, b, query)
		var got []string
		if results.Partial {
			got = append(got, "some:")
		}
		for _, hit := range results.Hits {
			got = append(got, hit.Slug)
		}
		check.Equal(t, query+": "+strings.Join(got, " "), query+": "+want)
	}
	_, err := b.Search(t.Context(), ` "" `, 1)
	check.Fails(t, err, "no words")
}

const sectioned = "Opening ㍿ ﬁ.\n\n# One\n\n```sh\n# no heading\n```\n\n{% highlight sh %}\n# nor this\n{% endhighlight %}\n\n" +
	"## Inner {#id}\n\nSee   ＳＱＬｉｔｅ here.\n\nTwo\n===\n\nLast.\n"

func TestAHitShowsItsSectionAsWritten(t *testing.T) {
	hit := search(t, blogOf(t, "a.md", sectioned), "sqlite").Hits[0]
	check.Equal(t, fmt.Sprint(hit.Section, " ", hit.Heading), "2 Inner")
	check.Equal(t, strings.HasPrefix(hit.Snippet, "See ＳＱＬｉｔｅ here."), true)
}

func TestSections(t *testing.T) {
	post, err := blogOf(t, "a.md", sectioned).Get(t.Context(), "a")
	check.OK(t, err)
	check.Equal(t, post.Outline(), "0 (the opening)\n1 # One\n2 ## Inner\n3 # Two")
	for name, want := range map[string]string{"0": "Opening ㍿ ﬁ.", "## inner": "## Inner {#id}\n\nSee   ＳＱＬｉｔｅ here.", "３": "Two\n===\n\nLast."} {
		text, err := post.Section(name)
		check.OK(t, err)
		check.Equal(t, text, want)
	}
	text, _ := post.Section("One")
	check.Has(t, text, "no heading", "Inner")
	_, err = post.Section("9")
	check.Fails(t, err, "3 # Two")
}

func TestCommentsGoUnlessTheyAreCode(t *testing.T) {
	for text, want := range map[string]string{
		"a <!-- x --> b<!--more-->":                 "a  b",
		"a\n<!--\n```\n\n# x\n-->\nb":               "a\n\nb",
		"a <!-- x\n\ny --> b":                       "a  b",
		"a\n\n<!-- never closed\nx":                 "a\n\n",
		"type <!-- to start one":                    "type <!-- to start one",
		"it`s <!-- x -->":                           "it`s ",
		"\\` <!-- x --> `":                          "\\`  `",
		"`<!--` and `-->` <!-- x -->":               "`<!--` and `-->` ",
		"- a\n  ```\n  <!-- c -->\n  ```\n<!-->":    "- a\n  ```\n  <!-- c -->\n  ```\n",
		"a {/* x */}{% comment %}y{% endcomment %}": "a ",
	} {
		check.Equal(t, withoutComments(text, true), want)
	}
}

func FuzzFoldIsNFKC(f *testing.F) {
	for _, seed := range []string{"ｶﾞカ\u3099ヿ〜", "E\u0301 Ａ", "漢\uFE00字①"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Past 30 marks in a row, the library adds a joiner at a place that depends on where it started.
		if text = strings.ToValidUTF8(text, ""); !strings.Contains(norm.NFKC.String(text), "\u034f") {
			check.Equal(t, fold(text), string(appendFolded(nil, norm.NFKC.String(text))))
		}
	})
}
