package connect

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"mcpd/pkg/files"
	"mcpd/pkg/store"
)

// file is a file of the user's, which may not exist yet.
type file struct {
	// path has its links followed, so that a file kept among dotfiles is changed there.
	path    string
	mode    fs.FileMode
	content []byte
}

func (p Places) read(path string) (file, error) {
	f := file{path: files.Resolve(path), mode: 0o600}
	target, _ := os.Readlink(f.path) // It is a link only if it leads nowhere.
	if p.inNixStore(f.path) || p.inNixStore(target) {
		return file{}, fmt.Errorf("%s is managed by Nix. Run this without --write, and put what it prints in your Nix configuration", path)
	}
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) && target == "" {
		return f, nil
	}
	if err == nil {
		f.mode = info.Mode().Perm()
		f.content, err = os.ReadFile(f.path)
	}
	return f, err
}

// replace gives the file new content in one step, after a backup, and says what it did.
func (f file) replace(content []byte) (done []string, err error) {
	if bytes.Equal(content, f.content) {
		return []string{f.path + " is up to date"}, nil
	}
	if done, err = f.backUp(); err != nil {
		return nil, err
	}
	return append(done, "wrote "+f.path), store.Replace(f.path, content, f.mode)
}

// backUp never overwrites an earlier backup, which may be the only copy of the original.
func (f file) backUp() (done []string, err error) {
	if len(f.content) == 0 {
		return nil, nil
	}
	for n, backup := 2, f.path+".bak"; ; n, backup = n+1, fmt.Sprintf("%s.%d.bak", f.path, n) {
		if _, err := os.Lstat(backup); err != nil {
			return []string{"kept the old file as " + backup}, store.Replace(backup, f.content, 0o600)
		}
	}
}
