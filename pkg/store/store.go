// Package store keeps small files in a private folder of bounded size. Any
// number of processes may share one, and any of them may be killed at any time.
package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// blockSize is what the smallest file takes on disk.
	blockSize = 4096
	// pruneEvery spares short-lived processes a scan of the folder on each run.
	pruneEvery  = 10 * time.Minute
	pruneMarker = ".pruned"
)

// Dir is such a folder. It is made by the first write.
type Dir struct {
	path     string
	maxBytes int64
	maxAge   time.Duration
	// written counts bytes since this process last pruned.
	written atomic.Int64
}

// New returns a folder that drops its oldest files past maxBytes, and any older than maxAge.
func New(path string, maxBytes int64, maxAge time.Duration) *Dir {
	return &Dir{path: path, maxBytes: maxBytes, maxAge: maxAge}
}

// Path is where the named file is.
func (d *Dir) Path(name string) string { return filepath.Join(d.path, name) }

// Read returns a file's content.
func (d *Dir) Read(name string) ([]byte, error) { return os.ReadFile(d.Path(name)) }

// Touch marks a file as in use, so that it is among the last to be dropped.
func (d *Dir) Touch(name string) {
	now := time.Now()
	_ = os.Chtimes(d.Path(name), now, now) // At worst the file goes early.
}

// Remove deletes a file if it is there.
func (d *Dir) Remove(name string) {
	_ = os.Remove(d.Path(name)) // Pruning takes it otherwise.
}

// Write replaces a file in one step: a reader sees the old content or the new.
func (d *Dir) Write(name string, data []byte) error {
	defer d.grew(len(data))
	return Replace(d.Path(name), data, 0o600)
}

// Replace gives any file new content in one step, and makes its folder if need be.
func Replace(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".write-*")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // The first error is the one to report.
	}
	return err
}

// Append adds a line to a file. The line break comes first, so that a line
// torn by a crash spoils no other.
func (d *Dir) Append(name string, line []byte) error {
	if err := os.MkdirAll(d.path, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(d.Path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer d.grew(len(line))
	return errors.Join(AppendWhole(file, append([]byte{'\n'}, line...)), file.Close())
}

// AppendWhole adds all of the data to a file opened for appending, or none of it if
// the disk fills. It is one write, so data from several processes never mixes.
func AppendWhole(file *os.File, data []byte) error {
	written, err := file.Write(data)
	if err != nil && written > 0 {
		if info, statErr := file.Stat(); statErr == nil {
			err = errors.Join(err, os.Truncate(file.Name(), info.Size()-int64(written)))
		}
	}
	return err
}

func (d *Dir) grew(bytes int) {
	size := int64(max(bytes, blockSize))
	if total := d.written.Add(size); total > d.maxBytes/8 || (total == size && d.pruneIsDue()) {
		d.prune()
	}
}

func (d *Dir) pruneIsDue() bool {
	marker, err := os.Stat(d.Path(pruneMarker))
	return err != nil || time.Since(marker.ModTime()) > pruneEvery
}

// List returns the files, newest first.
func (d *Dir) List() []fs.FileInfo {
	entries, _ := os.ReadDir(d.path) // A folder not made yet is empty.
	infos := make([]fs.FileInfo, 0, len(entries))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Name() != pruneMarker {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int {
		return cmp.Or(b.ModTime().Compare(a.ModTime()), cmp.Compare(a.Name(), b.Name()))
	})
	return infos
}

// prune ignores failures: another process may be pruning too, and the next pass tries again.
func (d *Dir) prune() {
	d.written.Store(0)
	var total int64
	for i, info := range d.List() {
		total += max(info.Size(), blockSize)
		if (i > 0 && total > d.maxBytes) || time.Since(info.ModTime()) > d.maxAge {
			d.Remove(info.Name())
		}
	}
	_ = os.WriteFile(d.Path(pruneMarker), nil, 0o600)
	d.Touch(pruneMarker)
}
