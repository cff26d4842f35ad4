package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// MaxFileBytes is the most that is read from one file or pipe.
const MaxFileBytes = 32 << 20

var errChanged = errors.New("it was replaced while it was being opened. Try again")

// FolderError is the refusal to read a folder as a file.
type FolderError struct{ Name string }

func (e *FolderError) Error() string {
	return fmt.Sprintf("%q is a folder. For the files below it, use the glob %s", e.Name, join(e.Name, "**/*"))
}

// Stat describes what is at a place.
func (p Place) Stat() (fs.FileInfo, error) {
	info, err := os.Lstat(p.Path)
	// Every link that leads somewhere is already resolved.
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if p.Root == "" {
			info, err = os.Stat(p.Path) // The shell's <(…) is a link to a pipe with no path.
		} else {
			err = fs.ErrNotExist
		}
	}
	return info, p.explain(err)
}

// Read returns the bytes of the file at a place.
func (g *Guard) Read(place Place) ([]byte, error) {
	info, err := place.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, &FolderError{Name: place.Name}
	case !info.Mode().IsRegular() && (!g.policy.Anywhere || info.Mode()&fs.ModeNamedPipe == 0):
		return nil, refuse("%q is refused: it is a pipe, socket or device, not a regular file", place.Name)
	case info.Size() > MaxFileBytes:
		return nil, TooLarge(place.Name)
	case isHardLinked(info) && g.isPrivateFile(info):
		return nil, secretError(place.Name)
	}
	file, err := place.open()
	if err != nil {
		return nil, place.explain(err)
	}
	defer file.Close()
	return ReadAll(place.Name, file, info.Size())
}

// ReadAll reads a file or a pipe, up to MaxFileBytes. size is a hint.
func ReadAll(name string, reader io.Reader, size int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(reader, MaxFileBytes+1)); err != nil {
		return nil, Place{Name: name}.explain(err)
	}
	if buffer.Len() > MaxFileBytes {
		return nil, TooLarge(name)
	}
	return buffer.Bytes(), nil
}

// TooLarge is the refusal of a text past MaxFileBytes.
func TooLarge(name string) error {
	return fmt.Errorf("%q is over the limit of %d MiB for one file. Cut or split it first", name, MaxFileBytes>>20)
}

func (g *Guard) isPrivateFile(info fs.FileInfo) bool {
	for _, name := range g.policy.Private {
		if private, err := os.Stat(name); err == nil && os.SameFile(info, private) {
			return true
		}
	}
	return false
}

// open goes down from the root one name at a time. os.Root keeps it inside, but
// would follow a link to a secret there, so each step must open what it saw.
func (p Place) open() (*os.File, error) {
	if p.Root == "" {
		return os.Open(p.Path)
	}
	dir, err := os.OpenRoot(p.Root)
	if err != nil {
		return nil, err
	}
	defer func() { dir.Close() }()
	rel, _ := Within(p.Root, p.Path)
	for {
		name, rest, more := strings.Cut(rel, "/")
		name = filepath.Clean(name)
		seen, err := dir.Lstat(name)
		if err != nil {
			return nil, err
		}
		if !more {
			return openSeen(dir, name, seen)
		}
		// With the dot, a pipe put in the folder's place fails and does not block.
		next, err := dir.OpenRoot(name + "/.")
		if err != nil {
			return nil, err
		}
		dir.Close()
		dir, rel = next, rest
		if opened, err := dir.Stat("."); err != nil || !os.SameFile(seen, opened) {
			return nil, errChanged
		}
	}
}

func openSeen(dir *os.Root, name string, seen fs.FileInfo) (*os.File, error) {
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(seen, opened) || (!opened.Mode().IsRegular() && !opened.IsDir()) {
		file.Close()
		return nil, errChanged
	}
	return file, nil
}

// missingError is fs.ErrNotExist in the caller's terms.
type missingError struct{ name string }

func (e missingError) Error() string {
	advice := "List its folder to see what does"
	if strings.Contains(e.name, "*") {
		advice = "A glob is not taken here: list what it matches, and name one"
	} else if strings.Contains(e.name, ", ") {
		advice = "Give each path as an item of its own"
	}
	return fmt.Sprintf("%q does not exist. %s", e.name, advice)
}

func (missingError) Unwrap() error { return fs.ErrNotExist }

// explain words a system error with the caller's path in place of the local one.
func (p Place) explain(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return missingError{p.Name}
	}
	return fmt.Errorf("%q cannot be read: %w", p.Name, withoutPath(err))
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
