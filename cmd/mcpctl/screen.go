package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"mcpd/pkg/cli"
	"mcpd/pkg/progress"
)

const (
	redrawEvery = 100 * time.Millisecond
	barWidth    = 20
	eraseLine   = "\r\x1b[K"
)

// screen is stdout, and the progress line on stderr that must keep out of its way.
type screen struct {
	stdout, stderr io.Writer
	// shared is set when both go to a terminal.
	shared bool

	mu sync.Mutex
	// wrote is set once stdout has had text, midLine while that has not ended its
	// line, and drawn while the progress line is showing.
	wrote, midLine, drawn bool
	// err is the first failure to write to stdout.
	err error
}

func newScreen() *screen {
	return &screen{stdout: cli.Safe(os.Stdout), stderr: cli.Safe(os.Stderr), shared: cli.IsTerminal(os.Stdout)}
}

// Write writes to stdout.
func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(p) > 0 && s.err == nil {
		if s.shared {
			s.erase()
		}
		s.wrote, s.midLine = true, p[len(p)-1] != '\n'
		_, s.err = s.stdout.Write(p)
	}
	return len(p), s.err
}

// stream writes a piece of an answer. endLine reports any failure.
func (s *screen) stream(text string) { _, _ = io.WriteString(s, text) }

func (s *screen) written() bool { return s.wrote }

// endLine ends stdout's last line, and returns any failure to write it or what came before.
func (s *screen) endLine() error {
	if s.midLine {
		s.stream("\n")
	}
	return s.err
}

// tell writes a line to stderr.
func (s *screen) tell(line string) { fmt.Fprintln(s.stderr, line) }

// showProgress keeps a progress line on stderr, if that is a terminal, until stop is called.
func (s *screen) showProgress() (report progress.Func, stop func()) {
	if !cli.IsTerminal(os.Stderr) || os.Getenv("TERM") == "dumb" {
		return nil, func() {}
	}
	began := time.Now()
	report, stopDrawing := progress.Thin(redrawEvery, time.Second/2, func(update progress.Update) { s.draw(update, time.Since(began)) })
	return report, func() {
		stopDrawing()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.erase()
	}
}

func (s *screen) draw(update progress.Update, elapsed time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shared && s.midLine {
		return
	}
	line := fmt.Sprintf("%s  %s", elapsed.Truncate(time.Second), update.Message)
	if update.Total > 0 && update.Done < update.Total {
		filled := barWidth * update.Done / update.Total
		line = fmt.Sprintf("[%s%s] %d/%d  %s", strings.Repeat("#", filled), strings.Repeat("-", barWidth-filled), update.Done, update.Total, line)
	}
	// A line that wraps could not be erased.
	fmt.Fprint(os.Stderr, eraseLine)
	fmt.Fprintf(s.stderr, "%.*s", cli.Width(os.Stderr)-1, strings.ReplaceAll(line, "\n", " "))
	s.drawn = true
}

func (s *screen) erase() {
	if s.drawn {
		fmt.Fprint(os.Stderr, eraseLine)
		s.drawn = false
	}
}
