package ollama

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/ollama/ollama/api"
)

// maxLineBytes bounds one line of a stream.
const maxLineBytes = 16 << 20

// Request is one generation.
type Request struct {
	Model          Model
	System, Prompt string
	// Format is a JSON schema for the answer, if any.
	Format json.RawMessage
	// Temperature is the model's own if nil.
	Temperature *float64
	MaxTokens   int
	// OnToken, if set, sees each piece as it comes. The text is empty while the model thinks.
	OnToken func(text string)
}

// Chat runs a generation. If it ends early, whatever was generated is in the Reply,
// with the cause. An error means that there is nothing to return.
func (c *Client) Chat(ctx context.Context, request Request) (Reply, error) {
	if err := c.checkStrict(ctx, request); err != nil {
		return Reply{}, err
	}
	body, defused, err := request.encode()
	if err != nil {
		return Reply{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	dog := c.watch(stop)
	defer dog.close()

	stream, err := c.send(ctx, "/api/chat", body)
	if err != nil {
		return Reply{}, err
	}
	defer stream.Close()

	reply := Reply{maxTokens: request.MaxTokens, window: request.Model.Window}
	var text strings.Builder
	last, err := readStream(stream, func(message api.Message) {
		dog.hear()
		if defused {
			message.Content = strings.ReplaceAll(message.Content, Joiner, "")
		}
		text.WriteString(message.Content)
		reply.thought = reply.thought || message.Thinking != ""
		if reply.OutputTokens++; request.OnToken != nil {
			request.OnToken(message.Content)
		}
	})
	reply.Text = text.String()
	if err == nil {
		reply.finish(last)
		return reply, nil
	}
	// A cancel in mid-line shows as broken JSON, so the context has the true cause.
	if err = cmp.Or(context.Cause(ctx), err); reply.OutputTokens == 0 {
		return Reply{}, err
	}
	reply.Reason, reply.Cause = ReasonFor(err), err
	return reply, nil
}

func (r Request) encode() (body []byte, defused bool, err error) {
	var messages []api.Message
	for _, message := range []api.Message{{Role: "system", Content: r.System}, {Role: "user", Content: r.Prompt}} {
		if safe := defuse(message.Content); safe != "" {
			defused = defused || len(safe) != len(message.Content)
			messages = append(messages, api.Message{Role: message.Role, Content: safe})
		}
	}
	request := api.ChatRequest{
		Model: r.Model.Name, Messages: messages, Format: r.Format,
		// Without these, Ollama drops the start of a long prompt and answers 200.
		Truncate: new(false), Shift: new(false),
		Options: map[string]any{"num_ctx": r.Model.Window, "num_predict": r.MaxTokens},
	}
	if r.Temperature != nil {
		request.Options["temperature"] = *r.Temperature
	}
	body, err = json.Marshal(request)
	return body, defused, err
}

// chunk is one line of a stream.
type chunk struct {
	api.ChatResponse
	Error string `json:"error"`
}

// readStream passes on each message that holds something, and returns the line that says done.
func readStream(stream io.Reader, each func(api.Message)) (chunk, error) {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		if len(lines.Bytes()) == 0 {
			continue
		}
		var line chunk
		if err := json.Unmarshal(lines.Bytes(), &line); err != nil {
			return chunk{}, unavailable("the stream from Ollama broke in the middle of a line. See its log, and try again")
		}
		if overflow := parseOverflow(line.Error); overflow != nil {
			return chunk{}, overflow
		}
		if line.Error != "" {
			return chunk{}, unavailable(fmt.Sprintf("the stream from Ollama broke (%s). See its log, and try again", line.Error))
		}
		if line.Message.Content != "" || line.Message.Thinking != "" {
			each(line.Message)
		}
		if line.Done {
			// Reaching the end lets the connection be used again.
			lines.Scan()
			return line, nil
		}
	}
	return chunk{}, unavailable("the stream from Ollama broke before the answer was done. See its log, and try again")
}
