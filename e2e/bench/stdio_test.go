package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

// stdio is the thinnest MCP client, so that the time measured is the server's.
type stdio struct {
	*rig.Process
	b      *testing.B
	in     io.Writer
	out    *bufio.Reader
	lastID int
	// toolList is the reply to tools/list.
	toolList []byte
}

// connect starts a server, shakes hands and lists its tools.
func connect(b *testing.B, command *exec.Cmd) *stdio {
	b.Helper()
	in, err := command.StdinPipe()
	check.OK(b, err)
	out, err := command.StdoutPipe()
	check.OK(b, err)
	log, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	check.OK(b, err)
	defer log.Close()
	command.Stderr = log
	s := &stdio{Process: rig.Start(b, command), b: b, in: in, out: bufio.NewReaderSize(out, 1<<20)}
	s.request("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	s.toolList = s.request("tools/list", "{}")
	return s
}

func (s *stdio) request(method, params string) []byte {
	s.lastID++
	fmt.Fprintf(s.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.lastID, method, params)
	for {
		line, err := s.out.ReadBytes('\n')
		check.OK(s.b, err)
		start := line[:min(len(line), 80)]
		if bytes.Contains(start, []byte(`"error"`)) || bytes.Contains(line, []byte(`"isError":true`)) {
			s.b.Fatalf("%s %.200s: %.500s", method, params, line)
		}
		if bytes.Contains(start, []byte(`"result"`)) {
			return line
		}
	}
}

// call returns a tool's reply as it came. A failed call stops the benchmark.
func (s *stdio) call(tool, args string) []byte {
	return s.request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, args))
}

// calling is a call as a contestant for medians.
func (s *stdio) calling(tool, args string) func() { return func() { s.call(tool, args) } }
