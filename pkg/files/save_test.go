package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpd/internal/check"
)

func TestSaveNames(t *testing.T) {
	for name, want := range map[string]string{"notes_1-a": "notes_1-a", "ＡＢ１": "AB1", "ﾒﾓ": "メモ", "console": "console"} {
		got, err := CheckSaveName(name)
		check.OK(t, err)
		check.Equal(t, got.stem, want)
	}
	for _, name := range []string{"", "../a", "a/b", `a\b`, "a.md", "a b", "．．／a", "NUL", "ｃｏｎ", "com¹", "lpt9", strings.Repeat("あ", 61)} {
		_, err := CheckSaveName(name)
		check.Fails(t, err, "output name")
	}
}

func TestSaveNeverOverwritesOrFollowsALink(t *testing.T) {
	dir := t.TempDir()
	check.Write(t, dir, "a.md", "first")
	check.OK(t, os.Symlink("target", filepath.Join(dir, "a-2.md")))
	path, err := Save(Folder{Shown: `C:\out`, Local: dir}, SaveName{"a"}, "new")
	check.OK(t, err)
	check.Equal(t, path, `C:\out\a-3.md`)
	check.Equal(t, check.Read(t, filepath.Join(dir, "a.md")), "first")
	check.Equal(t, check.Read(t, filepath.Join(dir, "a-3.md")), "new")
	_, err = os.Stat(filepath.Join(dir, "target"))
	check.Fails(t, err)
}

func FuzzSaveNameStaysInItsFolder(f *testing.F) {
	for _, seed := range []string{"a", "‥", "℀", "a\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if checked, err := CheckSaveName(name); err == nil && (strings.ContainsAny(checked.stem, "./\\:\x00") || len(checked.stem) > 240) {
			t.Errorf("%q became %q", name, checked.stem)
		}
	})
}
