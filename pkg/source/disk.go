package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"mcpd/pkg/files"
)

// Disk reads the entries of a call that are paths, ranges and globs.
type Disk struct {
	guard *files.Guard
	// seen keeps a text that two entries name from being sent twice.
	seen map[excerpt]bool
}

type excerpt struct {
	path  string
	lines lineRange
}

// NewDisk returns a reader for one call.
func NewDisk(guard *files.Guard) *Disk { return &Disk{guard: guard, seen: map[excerpt]bool{}} }

// Read adds the text that an entry names to the set.
func (d *Disk) Read(ctx context.Context, entry string, into *Set) error {
	path, lines, err := d.parse(entry)
	switch {
	case err != nil:
		return err
	case !files.HasWildcard(path) || d.Exists(path):
		return d.readFile(path, lines, into)
	case strings.HasPrefix(path, "!"):
		return fmt.Errorf("%q would exclude files, which no entry can. Narrow the other globs, or name the files", entry)
	case lines != nil:
		return fmt.Errorf("%q names no file, and a line range cannot follow a glob", entry)
	}
	return d.readGlob(ctx, path, into)
}

// ReadFile is Read for an entry that must be one file, or a range of its lines.
func (d *Disk) ReadFile(entry string, into *Set) error {
	path, lines, err := d.parse(entry)
	if err != nil {
		return err
	}
	return d.readFile(path, lines, into)
}

// parse takes the range off an entry. A file that exists under the literal name wins.
func (d *Disk) parse(entry string) (path string, lines *lineRange, err error) {
	if strings.HasPrefix(entry, "file://") {
		if entry, err = files.FromURI(entry); err != nil {
			return "", nil, err
		}
	}
	if !strings.Contains(entry, "#") || d.Exists(entry) {
		return entry, nil, nil
	}
	return cutRange(entry)
}

// Exists reports whether something that may be read has that literal name.
func (d *Disk) Exists(path string) bool {
	place, err := d.guard.Locate(path)
	if err == nil {
		_, err = place.Stat()
	}
	return err == nil
}

func (d *Disk) readFile(path string, lines *lineRange, into *Set) error {
	place, err := d.guard.Locate(path)
	if err != nil {
		return err
	}
	return d.add(place, lines, into)
}

func (d *Disk) add(place files.Place, lines *lineRange, into *Set) error {
	key := excerpt{path: place.Path}
	if lines != nil {
		key.lines = *lines
	}
	if d.seen[key] {
		return nil
	}
	data, err := d.guard.Read(place)
	if err != nil {
		return err
	}
	document, err := NewDocument(place.Name, data)
	if err != nil {
		return err
	}
	if document.Path = place.Path; lines != nil {
		if err := document.cut(*lines); err != nil {
			return err
		}
	}
	d.seen[key] = true
	return into.Add(document)
}

func (d *Disk) readGlob(ctx context.Context, pattern string, into *Set) error {
	entries, skipped, err := d.guard.Glob(ctx, pattern)
	if err != nil {
		return err
	}
	if err := d.checkSizes(entries, into); err != nil {
		return err
	}
	read := 0
	var binary []string
	for _, entry := range entries {
		switch err := d.add(entry.Place, nil, into); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			read++
		case errors.Is(err, files.ErrBinary):
			binary = append(binary, Printable(entry.Name))
		case errors.Is(err, errTooMuchInput), errors.Is(err, files.ErrTooManyFiles):
			return err
		default:
			skipped.Unread = append(skipped.Unread, err.Error())
		}
	}
	summary := skipped.Summary()
	if len(binary) > 0 {
		summary = strings.TrimSuffix(fmt.Sprintf("skipped %d binary (%s); %s", len(binary), Some(binary, ", "), summary), "; ")
	}
	if read == 0 {
		why := strings.Trim(summary+"; "+Some(skipped.Unread, "; "), "; ")
		return fmt.Errorf("the glob %q matches no text file: %s", pattern, cmp.Or(why, "list the folder to see what it holds"))
	}
	if summary != "" {
		into.Note(fmt.Sprintf("%s: read %s, %s", Printable(pattern), Count(read, "file"), summary))
	}
	for _, unread := range skipped.Unread {
		into.Miss(unread)
	}
	return nil
}

// checkSizes refuses too much input before any of it is read.
func (d *Disk) checkSizes(entries []files.Entry, into *Set) error {
	total := int64(into.size)
	for _, entry := range entries {
		if entry.Size > files.MaxFileBytes {
			return files.TooLarge(entry.Name)
		}
		if !d.seen[excerpt{path: entry.Path}] {
			total += entry.Size
		}
	}
	if total > MaxInputBytes {
		return errTooMuchInput
	}
	return nil
}
