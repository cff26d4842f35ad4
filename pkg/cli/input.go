package cli

import (
	"io/fs"
	"os"
)

// HoldsInput reports whether a pipe or a redirected file has something in it, and neither waits nor reads.
func HoldsInput(file *os.File) bool {
	info, err := file.Stat()
	switch {
	case err != nil || info.Mode()&fs.ModeCharDevice != 0:
		return false
	case info.Mode().IsRegular():
		return info.Size() > 0
	}
	return pipeHoldsInput(file)
}
