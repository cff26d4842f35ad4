package server

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lineConn is MCP's stdio transport. The SDK's own ends the server, with no
// reply, at the first line that is not clean JSON; this one answers it and goes on.
type lineConn struct {
	messages chan jsonrpc.Message
	// ended is closed when the input has ended and all of it has been passed on.
	ended  chan struct{}
	closed chan struct{}
	close  func()

	// owed counts the calls whose reply is not out yet.
	owed    atomic.Int64
	writing sync.Mutex
	out     io.Writer

	mu sync.Mutex
	// pending holds the calls that await a reply.
	pending map[jsonrpc.ID]*pendingCall
}

type pendingCall struct {
	// batch is set if the call came in an array, which 2025-03-26 allows.
	batch *batch
	// cancelled calls get no reply.
	cancelled bool
}

type batch struct {
	open    int
	replies [][]byte
}

func newLineConn(in io.Reader, out io.Writer) *lineConn {
	c := &lineConn{
		out: out, messages: make(chan jsonrpc.Message), ended: make(chan struct{}), closed: make(chan struct{}),
		pending: map[jsonrpc.ID]*pendingCall{},
	}
	c.close = sync.OnceFunc(func() { close(c.closed) })
	go c.readLines(bufio.NewReader(in))
	return c
}

func (c *lineConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }
func (c *lineConn) SessionID() string                               { return "" }

func (c *lineConn) Close() error {
	c.close()
	return nil
}

// Read does not report the end of the input, or the SDK would drop the replies that are still to come.
func (c *lineConn) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.messages:
		return message, nil
	case <-c.closed:
		return nil, io.EOF
	}
}

func (c *lineConn) readLines(in *bufio.Reader) {
	defer close(c.ended)
	for {
		line, tooLong, err := readLine(in)
		switch line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); {
		case tooLong:
			c.send(refusal(line, jsonrpc.CodeInvalidRequest,
				fmt.Sprintf("the request is over the limit of %d MiB. Pass paths in files, not their contents", MaxRequestBytes>>20)))
		case len(line) > 0:
			c.accept(line)
			// The next read blocks this thread, and the call would wait for another to wake and take it over.
			runtime.Gosched()
		}
		if err != nil {
			return
		}
	}
}

// readLine keeps only the two ends of a line that is too long, since its id is at one of them.
func readLine(in *bufio.Reader) (line []byte, tooLong bool, err error) {
	const end = 256
	for {
		chunk, err := in.ReadSlice('\n')
		line = append(line, chunk...)
		if tooLong = tooLong || len(bytes.TrimRight(line, "\r\n")) > MaxRequestBytes; tooLong {
			line = append(line[:end], line[len(line)-end:]...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, tooLong, err
		}
	}
}

func (c *lineConn) accept(line []byte) {
	items, group := []json.RawMessage{line}, (*batch)(nil)
	if line[0] == '[' {
		var array []json.RawMessage
		if json.Unmarshal(line, &array) == nil && len(array) > 0 {
			items, group = array, &batch{open: 1}
			defer c.reply(group, nil)
		}
	}
	for _, item := range items {
		message, err := jsonrpc.DecodeMessage(item)
		if err == nil {
			err = c.expect(message, group)
		}
		if err != nil {
			c.refuse(item, err, group)
			continue
		}
		select {
		case c.messages <- message:
		case <-c.closed:
		}
	}
}

// expect notes that a call is owed a reply.
func (c *lineConn) expect(message jsonrpc.Message, group *batch) error {
	request, ok := message.(*jsonrpc.Request)
	if !ok || !request.IsCall() {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending[request.ID] != nil {
		return errIDInUse
	}
	c.pending[request.ID] = &pendingCall{batch: group}
	if c.owed.Add(1); group != nil {
		group.open++
	}
	return nil
}

var errIDInUse = errors.New("its id is that of a call in progress")

func (c *lineConn) refuse(item []byte, cause error, group *batch) {
	reply := refusal(nil, jsonrpc.CodeParseError, "the line is not JSON. Send one JSON-RPC message on each line")
	if json.Valid(item) {
		if errors.Is(cause, errIDInUse) {
			item = nil // A reply with that id would pass for the other call's.
		}
		reply = refusal(item, jsonrpc.CodeInvalidRequest, "not a valid JSON-RPC 2.0 request: "+cause.Error())
	}
	if group == nil {
		c.send(reply)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	group.replies = append(group.replies, reply)
}

// refusal is an error reply to a message that could not be decoded, with its id if that can be found.
func refusal(message []byte, code int64, text string) []byte {
	const idField = `"id"\s*:\s*(-?\d{1,18}|"[\w.:-]{0,100}")`
	id := []byte("null")
	if found := regexp.MustCompile(`^\{[^{]*?` + idField + `|` + idField + `[^}]*\}$`).FindSubmatch(message); found != nil {
		id = slices.Concat(found[1], found[2])
	}
	detail, _ := json.Marshal(jsonrpc.Error{Code: code, Message: text}) // It holds a number and a string.
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":%s}`, id, detail)
}

// DropResponse is how the SDK says that the client has cancelled a call.
func (c *lineConn) DropResponse(id jsonrpc.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if call := c.pending[id]; call != nil {
		call.cancelled = true
	}
}

func (c *lineConn) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := encode(message)
	if err != nil {
		return err
	}
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		c.send(data)
		return nil
	}
	defer c.owed.Add(-1)
	c.mu.Lock()
	call := cmp.Or(c.pending[response.ID], &pendingCall{})
	delete(c.pending, response.ID)
	c.mu.Unlock()
	if call.cancelled {
		data = nil
	}
	c.reply(call.batch, data)
	return nil
}

// encode takes a result as it is. The SDK has just encoded it, and would scan it all again.
func encode(message jsonrpc.Message) ([]byte, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Result == nil {
		return jsonrpc.EncodeMessage(message)
	}
	id, err := json.Marshal(response.ID.Raw())
	line := fmt.Appendf(make([]byte, 0, len(response.Result)+len(id)+40), `{"jsonrpc":"2.0","id":%s,"result":`, id)
	return append(append(line, response.Result...), '}'), err
}

// reply sends a reply, which may be nil, or holds it until its batch is whole.
func (c *lineConn) reply(group *batch, data []byte) {
	if group != nil {
		c.mu.Lock()
		if data != nil {
			group.replies = append(group.replies, data)
		}
		if data, group.open = nil, group.open-1; group.open == 0 && len(group.replies) > 0 {
			data = fmt.Appendf(nil, "[%s]", bytes.Join(group.replies, []byte(",")))
		}
		c.mu.Unlock()
	}
	if data != nil {
		c.send(data)
	}
}

func (c *lineConn) send(line []byte) {
	c.writing.Lock()
	defer c.writing.Unlock()
	if _, err := c.out.Write(append(line, '\n')); err != nil {
		c.close() // The client is gone.
	}
}

// awaitReplies waits, within a limit, until every call has had its reply.
func (c *lineConn) awaitReplies(limit time.Duration) {
	for deadline := time.Now().Add(limit); c.owed.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}
