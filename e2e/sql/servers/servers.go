// Package servers starts real database servers on loopback, for the tests and the benchmarks.
package servers

import (
	"net/url"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

// Password is that of every user. A URL has to encode some of it.
const Password = "s3cr/t@pw"

// Server is a running server with an empty database called shop.
type Server struct {
	*rig.Process
	t               testing.TB
	Scheme, Address string
	// Dir is a folder that the server can write to.
	Dir string
	// Try runs SQL as the administrator, with no guard, and returns the first value of its result.
	Try func(sql string) (string, error)
}

// URL is a user's, for the database shop. The administrator is called admin.
func (s *Server) URL(user string) string {
	if s.Scheme == "sqlite" {
		return "sqlite://" + s.Dir + "/shop.db"
	}
	return (&url.URL{Scheme: s.Scheme, User: url.UserPassword(user, Password), Host: s.Address, Path: "/shop"}).String()
}

// Do is Try for what must work.
func (s *Server) Do(sql string) string {
	s.t.Helper()
	value, err := s.Try(sql)
	if err != nil {
		s.t.Fatalf("%.300s: %v", sql, err)
	}
	return value
}

func newServer(t testing.TB, scheme string) *Server {
	t.Helper()
	// Only its owner can enter the folders above t.TempDir, and PostgreSQL does not run as root.
	dir, err := os.MkdirTemp("", "mcpd-"+scheme) //nolint:usetesting // See above.
	check.OK(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return &Server{t: t, Scheme: scheme, Address: rig.FreeAddress(t), Dir: dir}
}

func (s *Server) port() string { return (&url.URL{Host: s.Address}).Port() }

func (s *Server) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = s.Dir, []string{"HOME=" + s.Dir, "PATH=" + os.Getenv("PATH"), "TZ=UTC"}
	return command
}

// unprivileged runs a command as nobody if the tests run as root.
func (s *Server) unprivileged(command *exec.Cmd) *exec.Cmd {
	if os.Geteuid() == 0 {
		const nobody = 65534
		check.OK(s.t, os.Chown(s.Dir, nobody, nobody))
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command
}

// start runs the server until it has done a first statement.
func (s *Server) start(command *exec.Cmd, first string) {
	s.t.Helper()
	s.Process = rig.Start(s.t, command)
	ended := make(chan int, 1)
	go func() { ended <- s.Status() }()
	check.Eventually(s.t, s.Scheme+" answers", func() bool {
		if len(ended) > 0 {
			s.t.Fatalf("%s did not start:\n%s%s", s.Scheme, s.Out, s.Err)
		}
		_, err := s.Try(first)
		return err == nil
	})
}
