package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxNameRunes keeps a name in any script within a file system's 255 bytes.
const maxNameRunes = 60

// SaveName is a name that CheckSaveName accepted.
type SaveName struct{ stem string }

// CheckSaveName normalises the name of an answer to be saved, or says what is wrong with it.
func CheckSaveName(name string) (SaveName, error) {
	stem := norm.NFKC.String(name)
	disallowed := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && r != '_' && r != '-' }
	switch {
	case stem == "" || utf8.RuneCountInString(stem) > maxNameRunes:
		return SaveName{}, fmt.Errorf("the output name must have 1 to %d characters", maxNameRunes)
	case strings.ContainsFunc(stem, disallowed):
		return SaveName{}, fmt.Errorf("the output name %q may have only letters, digits, _ and -. Leave out any folder; .md is added", name)
	case IsDeviceName(stem):
		return SaveName{}, fmt.Errorf("the output name %q is a device on Windows. Choose another", name)
	}
	return SaveName{stem}, nil
}

// Save writes a new Markdown file into the folder and returns the client's path
// for it. If the name is taken it adds -2, -3 and so on: nothing is overwritten.
func Save(folder Folder, name SaveName, content string) (string, error) {
	if err := os.MkdirAll(folder.Local, 0o700); err != nil {
		return "", withoutPath(err)
	}
	root, err := os.OpenRoot(folder.Local)
	if err != nil {
		return "", withoutPath(err)
	}
	defer root.Close()
	for n, base := 2, name.stem+".md"; ; n, base = n+1, fmt.Sprintf("%s-%d.md", name.stem, n) {
		// O_EXCL also refuses a link, even one that leads nowhere.
		file, err := root.OpenFile(base, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", withoutPath(err)
		}
		_, err = file.WriteString(content)
		if err = errors.Join(err, file.Close()); err != nil {
			_ = root.Remove(base) // Half an answer would pass for a whole one.
			return "", withoutPath(err)
		}
		return folder.Show(base), nil
	}
}
