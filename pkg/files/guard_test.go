package files

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"mcpd/internal/check"
)

// tree is a root with a folder beside it that is not granted.
type tree struct {
	t             *testing.T
	root, outside string
	*Guard
}

func newTree(t *testing.T, names ...string) tree {
	t.Helper()
	top := Resolve(t.TempDir())
	tr := tree{t: t, root: filepath.Join(top, "root"), outside: filepath.Join(top, "root-sibling")}
	check.Write(t, tr.outside, "o.txt", "outside")
	check.OK(t, os.Mkdir(tr.root, 0o755))
	for _, name := range names {
		check.Write(t, tr.root, name, name)
	}
	tr.Guard = NewGuard(Policy{
		Roots: []Folder{{tr.root, tr.root}}, Base: tr.root,
		Private: []string{filepath.Join(tr.root, "own"), filepath.Join(tr.root, "token.txt")},
	})
	return tr
}

func (tr tree) link(target, name string) {
	check.OK(tr.t, os.Symlink(target, filepath.Join(tr.root, name)))
}

func read(g *Guard, name string) (string, error) {
	place, err := g.Locate(name)
	if err != nil {
		return "", err
	}
	data, err := g.Read(place)
	return string(data), err
}

func wantText(t *testing.T, g *Guard, name, want string) {
	t.Helper()
	text, err := read(g, name)
	check.OK(t, err)
	check.Equal(t, text, want)
}

func TestReadsWhatIsGranted(t *testing.T) {
	names := []string{"a.txt", "d/b.txt", ".env.example", "sample.env", "id_rsa.pub", "credentials/tls.go", "run-12:30.log", "notes (1).md", "#a.txt#", "日本語.md"}
	tr := newTree(t, names...)
	for _, name := range names {
		wantText(t, tr.Guard, filepath.Join(tr.root, name), name)
	}
	tr.link("d/b.txt", "relative")
	tr.link(filepath.Join(tr.root, "d"), "absolute")
	for _, name := range []string{"d/b.txt", "d/../d/b.txt", "relative", "absolute/b.txt"} {
		wantText(t, tr.Guard, name, "d/b.txt")
	}
}

func TestRefusals(t *testing.T) {
	secrets := []string{
		".env", ".ENV.Local", ".envrc", "prod.env", ".npmrc", ".netrc", "k/id_ed25519", "tls.PEM", "config/app_local.php", ".git/config",
		"x/.SSH/config", ".aws/config", "a.tfstate.backup", ".docker/config.json", "wp-config.php.bak", ".cursor/mcp.json.2.bak", ".env.", ".npmrc~", ".\u017fsh/x",
		"#.env#", "credentials (1).json", "credentials(2).json", "wp-config copy 2.php", "auth - Copy (2).json", ".npmrc (copy)", ".ssh copy/config",
		"own/audit.jsonl", "OWN/x", "token.txt",
	}
	tr := newTree(t, append(secrets, "d/a.txt")...)
	tr.link(".env", "to-secret.txt")
	tr.link(".git", "to-secret-folder")
	tr.link(tr.outside, "to-outside")
	tr.link("nowhere", "dangling")
	check.OK(t, os.Link(filepath.Join(tr.root, "token.txt"), filepath.Join(tr.root, "twin.txt")))
	check.OK(t, syscall.Mkfifo(filepath.Join(tr.root, "pipe"), 0o600))
	check.OK(t, os.Truncate(check.Write(t, tr.root, "big.txt", ""), MaxFileBytes+1))
	for want, names := range map[string][]string{
		"secrets":            append(secrets, "to-secret.txt", "to-secret-folder/config", "twin.txt", "missing/.env"),
		"outside":            {"../root-sibling/o.txt", tr.outside + "/o.txt", "to-outside/o.txt", "to-outside/missing.txt", "/"},
		"8.3":                {"ENV~1", "GIT~1/config", "APP_LO~1.PHP"},
		"stream":             {".env::$DATA", "d/a.txt:x"},
		"not a regular file": {"pipe"},
		"does not exist":     {"none.txt", "dangling", "d/a.txt/x"},
		"d/**/*":             {"d"},
		"32 MiB":             {"big.txt"},
	} {
		for _, name := range names {
			_, err := read(tr.Guard, name)
			check.Fails(t, err, want)
		}
	}
}

func TestALinkSwappedInAfterTheCheckIsNotFollowed(t *testing.T) {
	tr := newTree(t, "d/config", ".git/config")
	place, err := tr.Locate("d/config")
	check.OK(t, err)
	check.OK(t, os.RemoveAll(filepath.Join(tr.root, "d")))
	tr.link(".git", "d")
	_, err = tr.Read(place)
	check.Fails(t, err, "replaced")
}

func TestRootMayBeALink(t *testing.T) {
	tr := newTree(t, "a.txt")
	link := filepath.Join(tr.outside, "link")
	check.OK(t, os.Symlink(tr.root, link))
	g := NewGuard(Policy{Roots: []Folder{{link, link}}})
	wantText(t, g, link+"/a.txt", "a.txt")
	wantText(t, g, tr.root+"/a.txt", "a.txt")
	_, err := read(g, "a.txt")
	check.Fails(t, err, "relative", link)
}

func TestWindowsPaths(t *testing.T) {
	tr := newTree(t, "src/a.go", ".env")
	g := NewGuard(Policy{Roots: []Folder{{`C:\dev`, tr.root}, {`\\nas\share`, tr.root}}, Base: `C:\dev`})
	for _, name := range []string{`C:\dev\src\a.go`, `c:/DEV/src/a.go`, `src\a.go`, `\\NAS\share\src\a.go`} {
		wantText(t, g, name, "src/a.go")
	}
	for _, name := range []string{`C:\dev\..\x`, `C:\devices\a`, `D:\dev\src\a.go`, `C:\dev\.ENV`, `C:\dev\src\1:2`, tr.root + "/src/a.go"} {
		_, err := read(g, name)
		check.Fails(t, err)
	}
	_, err := read(g, `C:\dev\none.go`)
	check.Equal(t, err.Error(), `"C:\\dev\\none.go" does not exist. List its folder to see what does`)
	entries, _, err := g.Glob(t.Context(), `c:\dev\**\*.GO`)
	check.OK(t, err)
	check.Equal(t, entries[0].Name, `C:\dev\src\a.go`)
}

func TestURIs(t *testing.T) {
	for path, uri := range map[string]string{
		"/a b/c%.go": "file:///a%20b/c%25.go", "C:/dev/a.go": "file:///C:/dev/a.go", `\\nas\share\a`: "file://nas/share/a",
	} {
		check.Equal(t, URI(path), uri)
		back, err := FromURI(uri + "#L2-3")
		check.OK(t, err)
		check.Equal(t, back, path+"#L2-3")
	}
	back, err := FromURI("file:///c%3A/dev")
	check.OK(t, err)
	check.Equal(t, back, "c:/dev")
	_, err = FromURI("https://example.com/a")
	check.Fails(t, err, "not a file URI")
}

func TestDecode(t *testing.T) {
	for _, data := range []string{"é\nb", "é\rb", "\uFEFFé\r\nb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00", "\xfe\xff\x00\xe9\x00\n\x00b"} {
		text, lossy, err := Decode([]byte(data))
		check.OK(t, err)
		check.Equal(t, text, "é\nb")
		check.Equal(t, lossy, false)
	}
	text, lossy, _ := Decode([]byte("caf\xe9"))
	check.Equal(t, text, "caf\uFFFD")
	check.Equal(t, lossy, true)
	_, _, err := Decode([]byte("\x89PNG\x00"))
	check.Equal(t, err, ErrBinary)
}
