package ollamatest

import (
	"fmt"
	"net/http"

	"github.com/ollama/ollama/api"
)

// Chat is a request to /api/chat, and the means to answer it. Returning without Done breaks the stream.
type Chat struct {
	api.ChatRequest
	// Prompt is the text of all the messages.
	Prompt string
	// Gone is closed when the client hangs up.
	Gone <-chan struct{}

	writer                     http.ResponseWriter
	leave                      func()
	promptTokens, outputTokens int
}

// Reply gives a whole answer.
func (c *Chat) Reply(text string) {
	if c.Stream != nil && !*c.Stream {
		write(c.writer, api.ChatResponse{Model: c.Model, Message: api.Message{Role: "assistant", Content: text}, Done: true, DoneReason: "stop"})
		return
	}
	c.token(api.Message{Content: text})
	c.Done("stop")
}

// Say sends a piece of the answer.
func (c *Chat) Say(text string) {
	c.token(api.Message{Content: text})
	c.Raw("")
}

// Think sends a piece of thinking.
func (c *Chat) Think(text string) {
	c.token(api.Message{Thinking: text})
	c.Raw("")
}

func (c *Chat) token(message api.Message) {
	c.outputTokens++
	message.Role = "assistant"
	write(c.writer, api.ChatResponse{Model: c.Model, Message: message})
}

// Done ends the answer.
func (c *Chat) Done(reason string) {
	c.leave()
	write(c.writer, api.ChatResponse{
		Model: c.Model, Message: api.Message{Role: "assistant"}, Done: true, DoneReason: reason,
		Metrics: api.Metrics{PromptEvalCount: c.promptTokens, EvalCount: c.outputTokens},
	})
}

// Raw sends bytes as they are, at once.
func (c *Chat) Raw(text string) {
	fmt.Fprint(c.writer, text)
	_ = http.NewResponseController(c.writer).Flush() // The client may have gone.
}

// Refuse answers with an HTTP error.
func (c *Chat) Refuse(status int, message string) {
	http.Error(c.writer, fmt.Sprintf(`{"error":%q}`, message), status)
}
