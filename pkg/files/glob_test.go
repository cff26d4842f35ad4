package files

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpd/internal/check"
)

func (tr tree) glob(pattern string) (names string, skipped Skipped) {
	tr.t.Helper()
	entries, skipped, err := tr.Glob(tr.t.Context(), pattern)
	check.OK(tr.t, err)
	var found []string
	for _, entry := range entries {
		found = append(found, strings.TrimPrefix(entry.Name, tr.root+"/"))
	}
	return strings.Join(found, " "), skipped
}

func TestPatterns(t *testing.T) {
	tr := newTree(t, "Makefile", "a.go", "b1.TS", "src/c.go", "src/x/d.go", "app/[id]/page.tsx", ".github/ci.yml", "vendor/v.go", "日本.md")
	for pattern, want := range map[string]string{
		"*":                   "Makefile a.go b1.TS 日本.md",
		"src/**/*.go":         "src/c.go src/x/d.go",
		"SRC/**":              "src/c.go src/x/d.go",
		"**.go":               "a.go src/c.go src/x/d.go",
		"*.{go, ts}":          "a.go b1.TS",
		"{src/x,.github}/*":   ".github/ci.yml src/x/d.go",
		"[a-c][0-9a-f].*":     "b1.TS",
		"[!a]*.{go,ts}":       "b1.TS",
		"??.md":               "日本.md",
		"app/[id]/*":          "app/[id]/page.tsx",
		"**/[id]/*":           "app/[id]/page.tsx",
		"vendor/*.go":         "vendor/v.go",
		"**/vendor/*.go":      "vendor/v.go",
		".*/*.yml":            ".github/ci.yml",
		"**/**/x/**/**/*.go":  "src/x/d.go",
		"src/x/../*.{go,{c}}": "src/c.go",
	} {
		got, _ := tr.glob(pattern)
		check.Equal(t, pattern+": "+got, pattern+": "+want)
	}
}

func TestWhatWildcardsSkipIsCounted(t *testing.T) {
	tr := newTree(t, "a.go", "twin.go", ".hidden.go", "node_modules/m.js", "built/b.go", "logo.png", "app_local.php", "own/x.txt", "d/e.png")
	check.Write(t, tr.root, ".gitignore", "\uFEFFbuilt/\r\n")
	tr.link(tr.outside, "linked")
	tr.link("a.go", "b.go")
	check.OK(t, os.Link(filepath.Join(tr.root, "twin.go"), filepath.Join(tr.outside, "twin.go")))
	got, skipped := tr.glob("**/*")
	check.Equal(t, got, "a.go")
	check.Has(t, skipped.Summary(),
		`2 secret, 2 with a dot name, 1 node_modules or vendor, 1 ignored by git, 2 symlinked, 1 hard-linked, 2 not a known text type (".png")`)
	got, _ = tr.glob("built/**/*.go")
	check.Equal(t, got, "built/b.go")
}

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	tr := newTree(t, "a.log", "keep.log", "top.txt", "s/top.txt", "s/a.log", "s/b.py", "s/b.pyi", "s/gen/g.go", "s/t/gen/g.go", "s/t/x.md",
		"doc/a/b/c.txt", "doc/c.txt", "out/o.go", "out/keep.go", "s/out.go", "{a}.txt", "local.txt", "s/t/Case.md", "s/#x.md")
	check.Write(t, tr.root, ".gitignore", "# note\n*.log\n!keep.log\n/top.txt  \ndoc/**/c.txt\nout/*\n!out/keep.go\n*.py[a-ci]\n{a}.txt\ncase.md\n\\#x.md\n")
	check.Write(t, tr.root, "s/.gitignore", "/gen\n!a.log\nt/x.md\n")
	git := func(args ...string) string {
		command := exec.Command("git", args...)
		command.Dir, command.Env = tr.root, []string{"HOME=" + tr.outside}
		out, err := command.Output()
		check.OK(t, err)
		return string(out)
	}
	git("init", "-q")
	check.Write(t, tr.root, ".git/info/exclude", "local.txt\n")
	for _, folder := range []string{".", "s", "s/t"} {
		want := slices.DeleteFunc(strings.Fields(git("ls-files", "--others", "--exclude-standard", folder)), func(name string) bool {
			return strings.HasSuffix(name, ".gitignore")
		})
		got, _ := tr.glob(folder + "/**/*")
		check.Equal(t, got, strings.Join(want, " "))
	}
}

func TestGlobLimits(t *testing.T) {
	tr := newTree(t, strings.Repeat("d/", maxDepth)+"in.go", strings.Repeat("d/", maxDepth+1)+"out.go", strings.Repeat("a", 200)+".go")
	got, skipped := tr.glob("d*/**/*.go")
	check.Has(t, got, "in.go")
	check.Has(t, strings.Join(skipped.Unread, ""), "more than 32 levels")

	// Each of these would take years with backtracking.
	for _, pattern := range []string{strings.Repeat("*a", 100) + "*b*.go", strings.Repeat("*[a-z]?", 60) + "[b]*", strings.Repeat("**/*/", 30) + "x"} {
		got, _ = tr.glob(pattern)
		check.Equal(t, got, "")
	}
	for pattern, want := range map[string]string{strings.Repeat("{a,b}", 30): "128 alternatives", "[a": "malformed", "/*/x": "outside", ".git/*": "secrets"} {
		_, _, err := tr.Glob(t.Context(), pattern)
		check.Fails(t, err, want)
	}
	for i := range MaxFiles + 1 {
		check.Write(t, tr.root, fmt.Sprintf("many/%d.txt", i), "")
	}
	_, _, err := tr.Glob(t.Context(), "many/*")
	check.Fails(t, err, "2000")
}

func TestList(t *testing.T) {
	tr := newTree(t, "a.png", "b.go", "d/e/c.go", ".env", "key.pem", "vendor/v.go")
	list := func(pattern string, limit int) (names []string, total int) {
		listing, err := tr.List(t.Context(), tr.root, pattern, limit)
		check.OK(t, err)
		for _, entry := range listing.Entries {
			names = append(names, entry.Rel)
		}
		return names, listing.Total
	}
	for pattern, want := range map[string][]string{"*": {"a.png", "b.go", "d"}, "**/": {"d", "d/e"}, "*/": {"d"}, ".*": nil, "key.pem": nil} {
		got, _ := list(pattern, 10)
		check.Equal(t, got, want)
	}
	got, total := list("**/*", 2)
	check.Equal(t, got, []string{"a.png", "b.go"})
	check.Equal(t, total, 5)
	_, err := tr.List(t.Context(), tr.root, "../*", 10)
	check.Fails(t, err, "..")
}

func FuzzGlobsCompileOrFail(f *testing.F) {
	for _, seed := range []string{"**/*.{a,{b,c}}", `[!a-z0-9\]]`, "[^]", "{", `\`, "a/**/", "[z-a]", "{,}/"} {
		f.Add(seed, "name.go")
	}
	f.Fuzz(func(t *testing.T, pattern, name string) {
		steps, err := compileGlob(pattern)
		check.Equal(t, len(steps) > 0, err == nil)
		for _, s := range steps {
			s.matches(name)
		}
	})
}
