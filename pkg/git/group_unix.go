//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// runGroup runs a command in a session of its own, where it has no terminal to prompt on. A cancel ends all of its processes.
func runGroup(child *exec.Cmd) error {
	cancelled := false
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	child.Cancel = func() error {
		cancelled = true
		return syscall.Kill(-child.Process.Pid, syscall.SIGTERM)
	}
	err := child.Run()
	if cancelled {
		_ = syscall.Kill(-child.Process.Pid, syscall.SIGKILL) // Mostly none is left.
	}
	return err
}
