package rig

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpd/internal/check"
	"mcpd/pkg/audit"
	"mcpd/pkg/ollama/ollamatest"
)

// User is a person's account: a home, a project folder that is the only root, and settings.
type User struct {
	t testing.TB
	// Root is also the working directory of each command.
	Home, Root, State string
	// Model is the stand-in that OLLAMA_URL names at first.
	Model *ollamatest.Server
	env   []string
}

// NewUser returns a new account. It inherits nothing from the environment but PATH.
func NewUser(t testing.TB) *User {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	check.OK(t, err)
	u := &User{t: t, Home: home, Root: filepath.Join(home, "project"), State: filepath.Join(home, "own"), Model: ollamatest.New()}
	t.Cleanup(u.Model.Close)
	check.OK(t, os.Mkdir(u.Root, 0o755))
	return u.Set("HOME="+home, "PATH="+os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0",
		"FILE_ROOTS="+u.Root, "MCPD_STATE_DIR="+u.State, "OLLAMA_URL="+u.Model.URL)
}

// Set adds NAME=value settings for later commands. An empty value unsets one.
func (u *User) Set(settings ...string) *User {
	u.env = append(u.env, settings...)
	return u
}

// Write makes a file in the root, and returns its path.
func (u *User) Write(name, content string) string {
	u.t.Helper()
	return check.Write(u.t, u.Root, name, content)
}

// Command prepares one of our programs, or any other by its absolute path.
func (u *User) Command(program string, args ...string) *exec.Cmd {
	u.t.Helper()
	if !filepath.IsAbs(program) {
		program = Binary(u.t, program)
	}
	command := exec.Command(program, args...)
	command.Dir, command.Env = u.Root, slices.Clone(u.env)
	return command
}

// NPM prepares the program of an npm package, given as name@version.
func (u *User) NPM(pkg, program string, args ...string) *exec.Cmd {
	u.t.Helper()
	script := filepath.Join(Need(u.t, "npm", pkg), "node_modules", ".bin", program)
	return u.Command(Need(u.t, "node"), append([]string{script}, args...)...)
}

// Run runs a program to its end.
func (u *User) Run(program string, args ...string) Output {
	u.t.Helper()
	return Run(u.t, u.Command(program, args...))
}

// Pipe is Run with text on stdin.
func (u *User) Pipe(stdin, program string, args ...string) Output {
	u.t.Helper()
	command := u.Command(program, args...)
	command.Stdin = strings.NewReader(stdin)
	return Run(u.t, command)
}

// Audit returns the audit log. A line that is not whole fails the test.
func (u *User) Audit() (entries []audit.Entry) {
	u.t.Helper()
	for line := range strings.Lines(u.AuditText()) {
		var entry audit.Entry
		check.OK(u.t, json.Unmarshal([]byte(line), &entry))
		entries = append(entries, entry)
	}
	return entries
}

// AuditText returns the audit log as it is written.
func (u *User) AuditText() (text string) {
	u.t.Helper()
	days, err := filepath.Glob(filepath.Join(u.State, "audit", "*.jsonl"))
	check.OK(u.t, err)
	for _, day := range days {
		text += check.Read(u.t, day)
	}
	return text
}
