package files

import (
	"errors"
	"slices"
	"strings"
)

// checkWindowsNames refuses the second names that Windows gives a file, which the
// secret rules would not know. It holds on every system, since WSL opens them too.
func checkWindowsNames(rel string, windows bool) error {
	for name := range strings.SplitSeq(rel, "/") {
		if isShortName(name) {
			return errors.New("it has a Windows 8.3 short name. Use the long name")
		}
		if isStreamName(name, windows) {
			return errors.New("for some lines of a file, write FILE#L10-20. A name may not hold a colon, which under Windows and WSL opens a data stream")
		}
	}
	return nil
}

func isShortName(name string) bool {
	stem, extension, _ := strings.Cut(strings.TrimRight(name, ". "), ".")
	tilde := strings.LastIndexByte(stem, '~')
	return tilde > 0 && tilde < len(stem)-1 && len([]rune(stem)) <= 8 && len([]rune(extension)) <= 3 &&
		strings.Trim(stem[tilde+1:], "0123456789") == ""
}

// isStreamName lets a time of day through on Unix, where logs are named by it.
func isStreamName(name string, windows bool) bool {
	digit := func(i int) bool { return i >= 0 && i < len(name) && name[i] >= '0' && name[i] <= '9' }
	for i := range len(name) {
		if name[i] == ':' && (windows || !digit(i-1) || !digit(i+1)) {
			return true
		}
	}
	return false
}

// IsDeviceName reports whether Windows takes the name for a device, such as NUL or com1.txt.
func IsDeviceName(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	if len(stem) == 4 && stem[3] >= '0' && stem[3] <= '9' {
		return stem[:3] == "com" || stem[:3] == "lpt"
	}
	return slices.Contains([]string{"con", "prn", "aux", "nul"}, stem)
}
