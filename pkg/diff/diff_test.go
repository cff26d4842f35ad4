package diff

import (
	"strings"
	"testing"

	"mcpd/internal/check"
	"mcpd/pkg/files"
	"mcpd/pkg/source"
)

const (
	edit = "diff --git a/a b/c.go b/a b/c.go\nindex 1..2 100644\n--- a/a b/c.go\t\n+++ b/a b/c.go\t\n" +
		"@@ -10,4 +12,4 @@ func total() {\n one\n--- a/.env\n+++ b/.env\n\n+diff --git a/x b/x\n\\ No newline at end of file\n"
	oddNames = "diff --git \"a/\\303\\251\\n\" \"b/\\303\\251\\n\"\nnew file mode 100644\nindex 0..1\n" +
		"diff --git a/old name \"b/new\\tname\"\nsimilarity index 100%\nrename from old name\nrename to \"new\\tname\"\n" +
		"diff --git a/logo.png b/logo.png\ndeleted file mode 100644\nBinary files a/logo.png and /dev/null differ\n* Unmerged path both\n"
	material = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7notAKey0123x"
	wholeKey = "diff --git a/k b/k\n--- a/k\n+++ b/k\n@@ -1,3 +1,3 @@\n -----BEGIN PRIVATE KEY-----\n-" + material + "\n+" + material + "\n -----END PRIVATE KEY-----\n"
)

func documentsOf(t *testing.T, patch string) []source.Document {
	t.Helper()
	changed, err := Parse([]byte(patch))
	check.OK(t, err)
	var set source.Set
	check.OK(t, Patch{Files: changed, Hides: files.IsSecret}.AddTo(&set))
	return set.Documents
}

func TestContentCannotPassForAHeader(t *testing.T) {
	documents := documentsOf(t, edit)
	check.Equal(t, len(documents), 1)
	check.Equal(t, documents[0].Name, "a b/c.go")
	check.Has(t, documents[0].Text, "@@ func total() {\n")
	check.Equal(t, documents[0].Numbers, []int{12, 12, 12, 13, 14, 15, 12})
}

func TestNames(t *testing.T) {
	changed, err := Parse([]byte(oddNames))
	check.OK(t, err)
	check.Equal(t, changed, []File{
		{New: "é\n", Modes: []string{"new file mode 100644"}},
		{Old: "old name", New: "new\tname"},
		{Old: "logo.png", Modes: []string{"deleted file mode 100644"}, Omitted: Binary},
		{Old: "both", New: "both", Omitted: "in conflict"},
	})
	_, err = Parse([]byte("<html>"))
	check.Fails(t, err, "does not start with")
	_, err = Parse([]byte("diff --git a/.env b/other\n@@ -1 +1 @@\n+A=1\n"))
	check.Fails(t, err, "names no file")
}

func TestRedactionKeepsTheSigns(t *testing.T) {
	const mark = "[redacted private key]\n"
	check.Equal(t, documentsOf(t, wholeKey)[0].Text, "@@ -1,3 +1,3 @@\n "+mark+"-"+mark+"+"+mark+" "+mark)
}

func TestAHeadingThatMayHoldACredentialIsDropped(t *testing.T) {
	for _, heading := range []string{material, "abcd=", "token = ghp_a1B2a1B2a1B2a1B2a1", "url = https://user:cut-before-the-at"} {
		text := documentsOf(t, "diff --git a/k b/k\n@@ -9 +9 @@ "+heading+"\n+x\n")[0].Text
		check.Equal(t, text, "@@ -9 +9 @@\n+x\n")
	}
}

func FuzzPatch(f *testing.F) {
	for _, seed := range []string{edit, oddNames, wholeKey, strings.Replace(wholeKey, "-1,3 +1,3 @@\n -----BEGIN", "-7,3 +7,3 @@\n ", 1), "diff --git \n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		changed, err := Parse(data)
		if err != nil {
			return
		}
		var set source.Set
		check.OK(t, Patch{Files: append(changed, Added("new", data)), Hides: files.IsSecret}.AddTo(&set))
		for _, document := range set.Documents {
			check.Equal(t, files.IsSecret(document.Name), false)
			check.Equal(t, len(document.Numbers), source.Rows(document.Text))
			for row := range strings.Lines(document.Text) {
				check.Has(t, `@+- \`, row[:1])
			}
			for _, hit := range document.Redactions {
				check.Equal(t, hit.Row >= 0 && hit.Row+hit.Rows <= len(document.Numbers), true)
			}
		}
	})
}
