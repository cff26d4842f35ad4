package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const lfs = "lfs"

// filtersOf returns the filter that the attributes ask for on each path that has one. We run none.
func (r *Repo) filtersOf(ctx context.Context, paths []string) (map[string]string, error) {
	out, err := r.feed(ctx, strings.Join(paths, "\x00"), "check-attr", "-z", "--stdin", "filter")
	filters := map[string]string{}
	for fields := range slices.Chunk(records(out), 3) {
		if len(fields) == 3 && fields[2] != "unspecified" && fields[2] != "unset" {
			filters[fields[0]] = fields[2]
		}
	}
	return filters, err
}

// lfsFiles picks those of the modified paths that are in LFS, and tells of each whether it is in fact
// unchanged. Without the filter, git compares a file that was merely touched with its pointer.
func (r *Repo) lfsFiles(ctx context.Context, modified []string) (unchanged map[string]bool, err error) {
	_, err = os.Stat(filepath.Join(r.common, lfs))
	if len(modified) == 0 || (err != nil && r.setting("filter.lfs.clean") == "") {
		return nil, nil
	}
	filters, err := r.filtersOf(ctx, modified)
	if err != nil {
		return nil, err
	}
	unchanged = map[string]bool{}
	var paths []string
	var question strings.Builder
	for path, filter := range filters {
		if filter == lfs && !strings.Contains(path, "\n") {
			paths = append(paths, path)
			question.WriteString(":0:" + path + "\n")
		}
	}
	out, err := r.feed(ctx, question.String(), "cat-file", "--batch-check=%(objectname)")
	staged := strings.Split(string(out), "\n")
	for i, path := range paths {
		unchanged[path] = i < len(staged) && isPointerTo(staged[i], filepath.Join(r.top, path))
	}
	return unchanged, err
}

// isPointerTo reports whether a blob's hash is that of the LFS pointer for a file.
func isPointerTo(blob, path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	content := sha256.New()
	size, err := io.Copy(content, file)
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", content.Sum(nil), size)
	object := fmt.Appendf(nil, "blob %d\x00%s", len(pointer), pointer)
	return err == nil && (blob == fmt.Sprintf("%x", sha1.Sum(object)) || blob == fmt.Sprintf("%x", sha256.Sum256(object)))
}
