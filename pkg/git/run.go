package git

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"mcpd/pkg/progress"
	"mcpd/pkg/redact"
	"mcpd/pkg/source"
)

const (
	// graceToEnd lets git remove its lock files before it is killed.
	graceToEnd     = time.Second
	complaintLines = 12
	longestLine    = 1000
)

var errTooMuchOutput = fmt.Errorf("git's output is over the limit of %d MiB. Ask for a smaller range, a subfolder, or stat_only", source.MaxInputBytes>>20)

// command is one run of git.
type command struct {
	args     []string
	dir      string
	stdin    string
	env      []string
	settings []setting
	progress progress.Func
}

// exitError is git's own word on why it failed.
type exitError struct {
	verb, complaint string
	status          int
}

func (e *exitError) Error() string {
	switch {
	case e.complaint == "":
		return fmt.Sprintf("git %s failed with status %d", e.verb, e.status)
	case strings.Contains(e.complaint, "from promisor remote"):
		return "this partial clone lacks the files that are needed, and reading never fetches. Run the same command once with git itself"
	}
	return fmt.Sprintf("git %s failed: %s", e.verb, e.complaint)
}

// saidNo reports whether a command that answers a question with its status answered no.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exitError](err)
	return ok && exit.status == 1
}

// run returns git's output, which a failed command may have too. No process outlives it.
func (g *Git) run(ctx context.Context, c command) ([]byte, error) {
	program, err := g.program()
	if err != nil {
		return nil, err
	}
	verb := c.args[0]
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	tooLong := time.AfterFunc(g.MaxDuration, func() {
		cancel(fmt.Errorf("git %s was stopped after %s. Ask for less, or raise GIT_MAX_DURATION", verb, g.MaxDuration))
	})
	defer tooLong.Stop()
	silence := time.AfterFunc(g.Timeout, func() {
		cancel(fmt.Errorf("git %s was stopped after %s of silence. Try again, or raise GIT_TIMEOUT", verb, g.Timeout))
	})
	defer silence.Stop()

	var stdout bytes.Buffer
	stderr := complaints{report: func(line string) { c.progress.Report(progress.Update{Stage: verb, Message: g.scrub(line)}) }}
	child := exec.CommandContext(ctx, program, c.args...)
	child.Dir, child.Env, child.WaitDelay = c.dir, append(g.environment(c.settings), c.env...), graceToEnd
	if c.stdin != "" {
		child.Stdin = strings.NewReader(c.stdin)
	}
	child.Stdout = writerFunc(func(p []byte) {
		if silence.Reset(g.Timeout); stdout.Len()+len(p) > source.MaxInputBytes {
			cancel(errTooMuchOutput)
		} else {
			stdout.Write(p)
		}
	})
	child.Stderr = writerFunc(func(p []byte) {
		silence.Reset(g.Timeout)
		stderr.write(p)
	})
	err = runGroup(child)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = &exitError{verb: verb, complaint: g.scrub(stderr.String()), status: exit.ExitCode()}
	}
	return stdout.Bytes(), err
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

// complaints keeps the last lines of stderr, and passes on those that show progress.
type complaints struct {
	report func(string)
	line   []byte
	last   []string
}

func (c *complaints) write(p []byte) {
	for _, b := range p {
		if b != '\n' && b != '\r' {
			if len(c.line) < longestLine {
				c.line = append(c.line, b)
			}
			continue
		}
		line := strings.Join(strings.Fields(string(c.line)), " ")
		c.line = c.line[:0]
		switch {
		case b == '\r' && strings.Contains(line, "% ("), strings.HasSuffix(line, ", done."):
			c.report(strings.TrimPrefix(line, "remote: "))
		case line != "" && !strings.HasPrefix(line, "hint:"):
			c.last = append(c.last[max(0, len(c.last)-complaintLines):], strings.TrimPrefix(line, "fatal: "))
		}
	}
}

func (c *complaints) String() string {
	c.write([]byte("\n"))
	return strings.Join(c.last, "\n")
}

// basicToken is the token as the Authorization header carries it.
func (g *Git) basicToken() string {
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + g.Token))
}

// scrub takes the token out of a text, in case a server repeats it.
func (g *Git) scrub(text string) string {
	if g.Token != "" {
		text = strings.NewReplacer(g.Token, redact.Mark("token"), g.basicToken(), redact.Mark("token")).Replace(text)
	}
	return redact.String(text)
}
