// Package rig runs the built binaries, and the real servers and clients that the tests put around them.
package rig

import (
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"mcpd/internal/check"
)

// Repository returns the top folder of the checkout.
var Repository = sync.OnceValue(func() string {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(err)
	}
	return filepath.Dir(strings.TrimSpace(string(goMod)))
})

// Install returns what scripts/need prints: the path of a program, installed if it was missing.
func Install(what ...string) (string, error) {
	command := exec.Command(filepath.Join(Repository(), "scripts", "need"), what...)
	var complaint strings.Builder
	command.Stderr = &complaint
	path, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("scripts/need %s: %w: %s", strings.Join(what, " "), err, &complaint)
	}
	return strings.TrimSpace(string(path)), nil
}

// Need is Install for a test. What cannot be had fails the test; nothing is skipped.
func Need(t testing.TB, what ...string) string {
	t.Helper()
	path, err := Install(what...)
	check.OK(t, err)
	return path
}

var binaries = sync.OnceValues(func() (string, error) {
	cache, err := Install("cache")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, fmt.Sprintf("race-%.6x", sha256.Sum256([]byte(Repository()))))
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	build := exec.Command("go", "build", "-race", "-o", dir+string(filepath.Separator), "./cmd/...")
	build.Dir, build.Stderr = Repository(), os.Stderr
	return dir, build.Run()
})

// Binary returns the path of mcpd, mcpctl or accessctl, built with the race detector.
func Binary(t testing.TB, name string) string {
	t.Helper()
	dir, err := binaries()
	check.OK(t, err)
	return filepath.Join(dir, name)
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check.OK(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// Listening reports whether something accepts connections at a loopback address.
func Listening(address string) bool {
	conn, err := net.Dial("tcp", address)
	if err == nil {
		conn.Close()
	}
	return err == nil
}
