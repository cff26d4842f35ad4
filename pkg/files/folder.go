package files

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"
)

// Folder is a granted folder. Under WSL or in a container the client knows it
// by another path than the server does; otherwise the two are the same.
type Folder struct {
	// Shown is the path that the client uses and sees.
	Shown string
	// Local is the path that the server opens.
	Local string
}

// Show returns the client's path for rel, a slash-separated path below the folder.
func (f Folder) Show(rel string) string { return join(f.Shown, rel) }

// relative returns where the client's path lies below the folder, by its text alone.
func (f Folder) relative(name string) (rel string, ok bool) {
	base, windows := f.Shown, IsWindowsPath(f.Shown)
	if windows {
		base, name = toSlash(base), toSlash(name)
	}
	want, have := segments(base), segments(name)
	if len(have) < len(want) || path.IsAbs(base) != path.IsAbs(name) {
		return "", false
	}
	for i, segment := range want {
		if segment != have[i] && (!windows || !strings.EqualFold(segment, have[i])) {
			return "", false
		}
	}
	return strings.Join(have[len(want):], "/"), true
}

// IsAbs reports whether name is absolute on Unix or on Windows, whichever this is.
func IsAbs(name string) bool { return path.IsAbs(name) || IsWindowsPath(name) }

// IsWindowsPath reports whether name starts with a drive or a network share.
func IsWindowsPath(name string) bool {
	drive := len(name) >= 3 && name[0]|0x20 >= 'a' && name[0]|0x20 <= 'z' && name[1] == ':' && (name[2] == '\\' || name[2] == '/')
	return drive || strings.HasPrefix(name, `\\`)
}

// join appends a slash-separated path to base, in base's own style.
func join(base, rel string) string {
	separator := "/"
	switch {
	case rel == "":
		return base
	case base == "." || base == "":
		return rel
	case IsWindowsPath(base) && strings.Contains(base, `\`):
		separator, rel = `\`, strings.ReplaceAll(rel, "/", `\`)
	}
	return strings.TrimSuffix(base, separator) + separator + rel
}

func toSlash(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// segments splits a slash-separated path after resolving its dots.
func segments(name string) []string {
	return strings.FieldsFunc(path.Clean(name), func(r rune) bool { return r == '/' })
}

// Within returns where the local path lies below the local folder, slash-separated.
func Within(folder, name string) (rel string, ok bool) {
	return Folder{Shown: folder}.relative(name)
}

// Resolve follows the links in as much of a local path as exists.
func Resolve(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	parent := filepath.Dir(name)
	if parent == name {
		return name
	}
	return filepath.Join(Resolve(parent), filepath.Base(name))
}

// URI returns the file URI of a client's path.
func URI(name string) string {
	uri := url.URL{Scheme: "file", Path: name}
	if share, ok := strings.CutPrefix(name, `\\`); ok {
		uri.Host, uri.Path, _ = strings.Cut(toSlash(share), "/")
	} else if IsWindowsPath(name) {
		uri.Path = "/" + toSlash(name)
	}
	return uri.String()
}

// FromURI returns the client's path that a file URI names, with its #L range if it has one.
func FromURI(uri string) (string, error) {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Path == "" || parsed.RawQuery != "" {
		return "", fmt.Errorf("%q is not a file URI. Write file:///path/to/file, with %%, ? and spaces percent-encoded", uri)
	}
	name := parsed.Path
	switch {
	case parsed.Host != "" && !strings.EqualFold(parsed.Host, "localhost"):
		name = `\\` + parsed.Host + strings.ReplaceAll(name, "/", `\`)
	case IsWindowsPath(name[1:] + "/"):
		name = name[1:]
	}
	if parsed.Fragment != "" {
		name += "#" + parsed.Fragment
	}
	return name, nil
}
