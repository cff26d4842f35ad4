package store

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"mcpd/internal/check"
)

func TestSizeIsBoundedAndTheNewestStay(t *testing.T) {
	dir := New(filepath.Join(t.TempDir(), "d"), 16*blockSize, time.Hour)
	for i := range 100 {
		check.OK(t, dir.Write(fmt.Sprint(i), []byte("x")))
		then := time.Now().Add(time.Duration(i-100) * time.Second)
		check.OK(t, os.Chtimes(dir.Path(fmt.Sprint(i)), then, then))
	}
	kept := dir.List()
	if len(kept) < 16 || len(kept) > 18 {
		t.Errorf("%d files are kept", len(kept))
	}
	check.Equal(t, kept[0].Name(), "99")
	check.Equal(t, kept[0].Mode().Perm(), 0o600)
}

func TestOldFilesGo(t *testing.T) {
	path := t.TempDir()
	then := time.Now().Add(-2 * time.Hour)
	check.OK(t, os.Chtimes(check.Write(t, path, "old", ""), then, then))
	dir := New(path, 1<<20, time.Hour)
	check.OK(t, dir.Append("new", []byte("x")))
	check.Equal(t, len(dir.List()), 1)
}
