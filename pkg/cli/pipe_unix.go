//go:build unix

package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

func pipeHoldsInput(pipe *os.File) bool {
	state := []unix.PollFd{{Fd: int32(pipe.Fd()), Events: unix.POLLIN}}
	_, err := unix.Poll(state, 0)
	return err == nil && state[0].Revents&unix.POLLIN != 0
}
