package git

import (
	"os/exec"
	"strconv"
)

// runGroup runs a command. A cancel ends it and its children.
func runGroup(child *exec.Cmd) error {
	child.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(child.Process.Pid)).Run()
	}
	return child.Run()
}
