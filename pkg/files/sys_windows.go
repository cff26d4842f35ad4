package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// isHardLinked cannot tell from a FileInfo on Windows, so it assumes the worst.
func isHardLinked(fs.FileInfo) bool { return true }

func hasOtherNames(path string, _ fs.FileInfo) bool {
	file, err := os.Open(path)
	if err != nil {
		return false // Reading it reports the cause.
	}
	defer file.Close()
	var info syscall.ByHandleFileInformation
	return syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) == nil && info.NumberOfLinks > 1
}

// openFolderIn opens a folder inside an open one, and never one outside it.
func openFolderIn(parent *os.File, name string) (*os.File, error) {
	return os.OpenInRoot(filepath.Clean(parent.Name()), name)
}
