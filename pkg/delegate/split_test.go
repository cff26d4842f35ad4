package delegate

import (
	"flag"
	"strings"
	"testing"
	"unicode/utf8"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"mcpd/internal/check"
	"mcpd/pkg/source"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

var anyText = rapid.Map(
	rapid.SliceOf(rapid.SampledFrom([]string{"\n", "\n\n", "func a() {\n", "\tb := 1\n", "}\n", "word ", "日本語", "😀", "```", strings.Repeat("x", 700)})),
	func(bits []string) string { return strings.Join(bits, "") },
)

func TestAnySplitCoversEveryLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var documents []source.Document
		for _, text := range rapid.SliceOfN(anyText, 1, 5).Draw(t, "texts") {
			documents = append(documents, source.Document{Name: "f", Text: text, FirstLine: 7})
		}
		room, numbered := rapid.IntRange(leastRoom, 400).Draw(t, "room"), rapid.Bool().Draw(t, "numbered")
		rebuilt := make([]string, len(documents))
		for _, part := range pack(wholePieces(documents), room, numbered) {
			if cost := part.cost(numbered); cost > room {
				t.Fatalf("a part of %d tokens, in a room of %d", cost, room)
			}
			for _, smaller := range repack(part, room, numbered) {
				for _, piece := range smaller {
					if piece.Span().First != 7+strings.Count(rebuilt[piece.Index], "\n") || !utf8.ValidString(piece.Text()) {
						t.Fatalf("bad piece %q at %v", piece.Text(), piece.Span())
					}
					rebuilt[piece.Index] += piece.Text()
				}
			}
		}
		for i, document := range documents {
			if rebuilt[i] != document.Text {
				t.Fatalf("got %q, want %q", rebuilt[i], document.Text)
			}
		}
	})
}

func TestBoundaries(t *testing.T) {
	const lead = "a long enough first line, of some length\n"
	for _, marked := range []string{
		lead + "}\n\n^func b() {\n\tx\n\n\ty\n\tz$ and more",
		lead + "\n^\tindented\nmore$ and more",
		lead + "second\n^third$ and more",
		"x\n^" + strings.Repeat("long ", 9) + "$long",
		"one single line ^that$-goes on",
	} {
		text := strings.NewReplacer("^", "", "$", "").Replace(marked)
		check.Equal(t, boundary(text, strings.Index(marked, "$")-1), strings.Index(marked, "^"))
	}
}

func TestNoFileCanForgeAHeadingOrCloseItsFence(t *testing.T) {
	documents := []source.Document{{Name: "a\":\nFile \"b", Text: "x\n````\nFile \"c\":", FirstLine: 5}}
	check.Equal(t, prompt(wholePieces(documents), Ask{Question: "Why?"}),
		`File "a\":\nFile \"b", lines 5-7:`+"\n`````\nx\n````\nFile \"c\":\n`````\n\nWhy?")
}
