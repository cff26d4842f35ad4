package rig

import (
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"mcpd/internal/check"
)

// Buffer collects a running process's output.
type Buffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// Process is a program that is running, or has run.
type Process struct {
	*exec.Cmd
	// Out and Err are its stdout and stderr, unless the command had its own.
	Out, Err *Buffer
	wait     func() int
	ended    atomic.Bool
}

// Start starts a command in a process group of its own, which is killed when the test ends.
func Start(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := &Process{Cmd: command, Out: &Buffer{}, Err: &Buffer{}}
	if command.Stdout == nil {
		command.Stdout = p.Out
	}
	if command.Stderr == nil {
		command.Stderr = p.Err
	}
	if command.SysProcAttr == nil {
		command.SysProcAttr = &syscall.SysProcAttr{}
	}
	command.SysProcAttr.Setpgid = true
	check.OK(t, command.Start())
	p.wait = sync.OnceValue(func() int {
		_ = command.Wait() // The status says it all.
		p.ended.Store(true)
		return command.ProcessState.ExitCode()
	})
	t.Cleanup(func() {
		p.Kill()
		check.Lacks(t, p.Err.String(), "DATA RACE")
	})
	return p
}

// Status waits for the end, and returns the exit status.
func (p *Process) Status() int { return p.wait() }

// Kill ends the process and its children at once.
func (p *Process) Kill() {
	if !p.ended.Load() {
		_ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL) // It may have just ended.
	}
	p.wait()
}

// Again starts the same command once more.
func (p *Process) Again(t testing.TB) *Process {
	t.Helper()
	command := exec.Command(p.Path, p.Args[1:]...)
	command.Dir, command.Env, command.SysProcAttr = p.Dir, p.Env, p.SysProcAttr
	return Start(t, command)
}

// Output is what a finished command gave.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a command to its end.
func Run(t testing.TB, command *exec.Cmd) Output {
	t.Helper()
	p := Start(t, command)
	status := p.Status()
	return Output{Stdout: p.Out.String(), Stderr: p.Err.String(), Status: status}
}

// Want stops the test unless the command exited with that status.
func (o Output) Want(t testing.TB, status int) Output {
	t.Helper()
	if o.Status != status {
		t.Fatalf("exit status %d, want %d\nstdout: %.3000s\nstderr: %.3000s", o.Status, status, o.Stdout, o.Stderr)
	}
	return o
}
