package source

import (
	"os"
	"strings"
	"testing"

	"mcpd/internal/check"
	"mcpd/pkg/files"
)

func read(t *testing.T, root string, entries ...string) (*Set, error) {
	t.Helper()
	disk, set := NewDisk(files.NewGuard(files.Policy{Roots: []files.Folder{{Shown: "/r", Local: root}}, Base: "/r"})), &Set{}
	for _, entry := range entries {
		if err := disk.Read(t.Context(), entry, set); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func numbered(document Document) string {
	var text strings.Builder
	document.WriteNumbered(&text, document.Text, 0)
	return text.String()
}

func TestRanges(t *testing.T) {
	root := t.TempDir()
	check.Write(t, root, "a.txt", "a\r\nb\r\nc\r\nd")
	check.Write(t, root, "a.txt#L1", "literal")
	check.Write(t, root, "[x].txt", "one\ntwo\n")
	check.Write(t, root, "C#/n.cs", "sharp")
	for entry, want := range map[string]string{
		"a.txt#L2-3": "2|b\n3|c\n", "a.txt#L2-L3": "2|b\n3|c\n", "a.txt#l2": "2|b\n", "a.txt#L3-": "3|c\n4|d", "a.txt#L4-99": "4|d",
		"a.txt#L1": "1|literal", "[x].txt#L2": "2|two\n", "C#/n.cs": "1|sharp", "C#/*.cs": "1|sharp", "file:///r/a.txt#L2": "2|b\n",
	} {
		set, err := read(t, root, entry)
		check.OK(t, err)
		check.Equal(t, numbered(set.Documents[0]), want)
	}
	for entry, want := range map[string]string{
		"a.txt#L5": "has 4 lines", "a.txt#L3-2": "bad line range", "a.txt#L0": "bad line range", "a.txt#2-3": "bad line range",
		"*.txt#L1-2": "cannot follow a glob", "*.rs": "matches no text file", "b.txt": "does not exist",
	} {
		_, err := read(t, root, entry)
		check.Fails(t, err, want)
	}
}

func TestRedactionComesBeforeTheCut(t *testing.T) {
	root := t.TempDir()
	body := strings.Repeat("aB3d", 16) + "\n"
	check.Write(t, root, "a.txt", "x\n-----BEGIN "+"PRIVATE KEY-----\n"+body+body+"-----END "+"PRIVATE KEY-----\ny\nftp://u:pw@h\n")
	set, err := read(t, root, "a.txt#L4-6")
	check.OK(t, err)
	check.Equal(t, numbered(set.Documents[0]), "4|[redacted private key]\n5|[redacted private key]\n6|y\n")
	check.Equal(t, set.Notes(), []string{"redacted 1 credential: private key at /r/a.txt:4"})
}

func TestGlobAccountsForEverything(t *testing.T) {
	root := t.TempDir()
	check.Write(t, root, "a.txt", "a")
	check.Write(t, root, "latin.txt", "caf\xe9")
	check.Write(t, root, "video.ts", "G\x00")
	check.Write(t, root, "logo.png", "")
	set, err := read(t, root, "a.txt", "*")
	check.OK(t, err)
	check.Equal(t, len(set.Documents), 2)
	check.Equal(t, set.Unread(), nil)
	check.Has(t, strings.Join(set.Notes(), "\n"), "1 binary (/r/video.ts)", "1 not a known text type", "U+FFFD in /r/latin.txt")
}

func TestTooMuchInputIsRefusedBeforeItIsRead(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"a.txt", "b.txt", "c.txt"} {
		check.OK(t, os.Truncate(check.Write(t, root, name, ""), 30<<20))
	}
	_, err := read(t, root, "*.txt")
	check.Fails(t, err, "64 MiB")
}

func FuzzRangesKeepLinesAndNumbers(f *testing.F) {
	f.Add("a\nb\n\nc", "#L2-3")
	f.Add("\n", "#L1-")
	f.Add("a", "#L999999999")
	f.Fuzz(func(t *testing.T, text, suffix string) {
		document := Document{Text: text, FirstLine: 1}
		if _, lines, err := cutRange("f" + suffix); err != nil || lines == nil || document.cut(*lines) != nil {
			return
		}
		original, row := strings.SplitAfter(text, "\n"), 0
		for line := range strings.Lines(document.Text) {
			check.Equal(t, line, original[document.Line(row)-1])
			row++
		}
	})
}
