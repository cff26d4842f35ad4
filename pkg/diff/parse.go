// Package diff takes git's patches, ours and GitHub's, through the secret rules and
// redaction, and gives each line the number that it has in the new file.
package diff

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"mcpd/pkg/files"
)

// File is the change to one file. Its names are slash-separated.
type File struct {
	// Old is empty for a new file, and New for a deleted one.
	Old, New string
	// Modes holds the header's lines about permissions.
	Modes []string
	// Hunks is the text from the first @@ on.
	Hunks []byte
	// Omitted says why there is no text to show, such as "binary".
	Omitted string
	// lossy is set if Hunks came from bytes that did not all decode.
	lossy bool
}

// Binary is why a file that is no text is omitted.
const Binary = "binary"

const (
	fileStart  = "diff --git "
	unmerged   = "* Unmerged path "
	inConflict = "in conflict"
)

// Parse splits a patch in git's format. No line of a file can pass for a header, since each has a sign before it.
func Parse(patch []byte) (changed []File, err error) {
	at, hunksAt := 0, -1
	for raw := range bytes.Lines(patch) {
		at += len(raw)
		inHunks := hunksAt >= 0
		switch {
		case bytes.HasPrefix(raw, []byte(fileStart)):
			name := nameInStart(headerText(raw)[len(fileStart):])
			changed, hunksAt = append(changed, File{Old: name, New: name}), -1
		case bytes.HasPrefix(raw, []byte(unmerged)):
			name := headerText(raw)[len(unmerged):]
			changed, hunksAt = append(changed, File{Old: name, New: name, Omitted: inConflict}), -1
		case len(changed) == 0:
			return nil, fmt.Errorf("the patch does not start with %q", fileStart)
		case inHunks || bytes.HasPrefix(raw, []byte("@@ ")):
			if !inHunks {
				hunksAt = at - len(raw)
			}
			changed[len(changed)-1].Hunks = patch[hunksAt:at]
		default:
			changed[len(changed)-1].readHeader(headerText(raw))
		}
	}
	for _, file := range changed {
		// The secret rules go by name, so a file without one must not pass.
		if file.Name() == "" {
			return nil, fmt.Errorf("a %q line of the patch names no file", fileStart)
		}
	}
	return changed, nil
}

func headerText(raw []byte) string { return strings.TrimSuffix(string(raw), "\n") }

func (f *File) readHeader(line string) {
	first, rest, _ := strings.Cut(line, " ")
	second, name, _ := strings.Cut(rest, " ")
	switch {
	case second == "from" && (first == "rename" || first == "copy"):
		f.Old = unquote(name)
	case second == "to" && (first == "rename" || first == "copy"):
		f.New = unquote(name)
	case first == "---" && rest != noFile:
		f.Old = strings.TrimPrefix(unquote(rest), "a/")
	case first == "+++" && rest != noFile:
		f.New = strings.TrimPrefix(unquote(rest), "b/")
	case first == "---":
		f.Old = ""
	case first == "+++":
		f.New = ""
	case first == "new" && second == "file":
		f.Old, f.Modes = "", append(f.Modes, line)
	case first == "deleted" && second == "file":
		f.New, f.Modes = "", append(f.Modes, line)
	case second == "mode":
		f.Modes = append(f.Modes, line)
	case first == "Binary", line == "GIT binary patch":
		f.Omitted = Binary
	}
}

const noFile = "/dev/null"

// nameInStart reads "a/NAME b/NAME". A name may hold " b/", so the line is cut in its
// middle. If the two names differ, later lines of the header give them.
func nameInStart(names string) string {
	half := len(names) / 2
	before, after := unquote(names[:half]), unquote(names[min(half+1, len(names)):])
	if name, ok := strings.CutPrefix(before, "a/"); ok && after == "b/"+name {
		return name
	}
	return ""
}

// unquote reads a name as git writes it: C-quoted if it is odd, and followed by a tab if it has a space.
func unquote(name string) string {
	name = strings.TrimSuffix(name, "\t")
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// Name is the file's new name, or its last if it is deleted.
func (f File) Name() string {
	if f.New == "" {
		return f.Old
	}
	return f.New
}

// Added is the change that creates a file with the given content.
func Added(name string, content []byte) File {
	file := File{New: name}
	text, lossy, err := files.Decode(content)
	if err != nil {
		file.Omitted = Binary
	}
	if file.lossy = lossy; text != "" {
		text = strings.TrimSuffix(text, "\n")
		file.Hunks = fmt.Appendf(nil, "@@ -0,0 +1,%d @@\n+%s\n", strings.Count(text, "\n")+1, strings.ReplaceAll(text, "\n", "\n+"))
	}
	return file
}

// Inserted is the lines that the change adds.
func (f File) Inserted() string { return f.linesWith('+') }

// Removed is the lines that the change deletes.
func (f File) Removed() string { return f.linesWith('-') }

func (f File) linesWith(sign byte) string {
	var out strings.Builder
	for line := range bytes.Lines(f.Hunks) {
		if line[0] == sign {
			out.Write(bytes.Trim(line[1:], "\uFEFF\r\n"))
			out.WriteByte('\n')
		}
	}
	return out.String()
}
