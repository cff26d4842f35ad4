package ollama

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ollama/ollama/types/model"

	"mcpd/internal/check"
	"mcpd/pkg/jobs"
	"mcpd/pkg/ollama/ollamatest"
	"mcpd/pkg/store"
)

func start(t *testing.T) (*Client, *ollamatest.Server) {
	t.Helper()
	server := ollamatest.New()
	t.Cleanup(server.Close)
	address, err := url.Parse(server.URL)
	check.OK(t, err)
	return NewClient(Options{
		URL: address, Timeout: time.Minute, MaxDuration: time.Minute,
		Memory: store.New(t.TempDir(), 1<<20, time.Hour), Pulse: jobs.NewQueue(t.TempDir(), 1, 0),
	}), server
}

func choose(t *testing.T, c *Client, name string) Model {
	t.Helper()
	chosen, err := c.Choose(t.Context(), name)
	check.OK(t, err)
	return chosen
}

var hello = Request{Model: Model{Name: "stand-in:latest", Window: 4096}, Prompt: "hello", MaxTokens: 100}

func TestAutomaticChoiceIsLocalAndIsKept(t *testing.T) {
	c, server := start(t)
	unfit := []ollamatest.Model{
		{Name: "big:120b-CLOUD"}, {Name: "stub:latest", RemoteHost: "https://example.com"},
		{Name: "embed:latest", Capabilities: []model.Capability{model.CapabilityEmbedding}},
	}
	models := append(slices.Clone(unfit), ollamatest.Model{Name: "a:1"}, ollamatest.Model{Name: "older:1"})
	server.Install(models...)
	check.Equal(t, choose(t, c, Deep).Name, "a:1")
	models = append([]ollamatest.Model{{Name: "newer:1"}}, models...)
	server.Install(models...)
	check.Equal(t, choose(t, NewClient(c.Options), Fast).Name, "a:1")
	server.Install(models[:2]...)
	check.Equal(t, choose(t, c, Fast).Name, "newer:1")
	server.Install(unfit...)
	_, err := c.Choose(t.Context(), Fast)
	check.Fails(t, err, "no local chat model", "ollama pull")
}

func TestCloudModelsNeedPermission(t *testing.T) {
	c, server := start(t)
	server.Install(ollamatest.Model{Name: "stub:latest", RemoteHost: "https://example.com"})
	for _, name := range []string{"x:cloud", "x:20b-Cloud", "STUB"} {
		_, err := c.Choose(t.Context(), name)
		check.Fails(t, err, "OLLAMA_ALLOW_CLOUD")
	}
	check.Equal(t, server.Paths(), []string{"/api/tags"})
	c.AllowCloud = true
	check.Equal(t, choose(t, c, "stub").Name, "stub:latest")
}

func TestWindow(t *testing.T) {
	c, server := start(t)
	server.Install([]ollamatest.Model{
		{Name: "plain", Trained: 131072}, {Name: "short", Trained: 8192}, {Name: "set", Trained: 1 << 21, Parameters: "stop \"x\"\nnum_ctx   1.048576e+06"},
	}...)
	windows := func() []int {
		return []int{choose(t, c, "plain").Window, choose(t, c, "short").Window, choose(t, c, "set").Window}
	}
	check.Equal(t, windows(), []int{16384, 8192, 1 << 20})
	c.NumCtx = 32768
	check.Equal(t, windows(), []int{32768, 8192, 32768})
}

func TestWhatWasGeneratedSurvivesEveryEnding(t *testing.T) {
	for name, c := range map[string]struct {
		end     func(*ollamatest.Chat)
		reason  Reason
		problem string
	}{
		"no done":    {func(*ollamatest.Chat) {}, Broken, "broke before"},
		"error line": {func(c *ollamatest.Chat) { c.Raw(`{"error":"runner died"}` + "\n") }, Broken, "runner died"},
		"half line":  {func(c *ollamatest.Chat) { c.Raw(`{"message":{"con`) }, Broken, "middle of a line"},
		"silence":    {func(c *ollamatest.Chat) { c.Raw(`{"mess`); <-c.Gone }, TimedOut, "OLLAMA_TIMEOUT"},
		"length":     {func(c *ollamatest.Chat) { c.Done("length") }, Length, "max_tokens"},
		"loop":       {func(c *ollamatest.Chat) { c.Say(strings.Repeat("!", 31)) }, Broken, "loop"},
		"long loop":  {func(c *ollamatest.Chat) { c.Say(strings.Repeat("and so on, ", 30)); c.Done("length") }, Length, "loop"},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := start(t)
			if c.reason == TimedOut {
				client.Timeout = time.Second
			}
			server.Answer(func(chat *ollamatest.Chat) { chat.Say("so far"); c.end(chat) })
			reply, err := client.Chat(t.Context(), hello)
			check.OK(t, err)
			check.Has(t, reply.Text, "so far")
			check.Equal(t, reply.Reason, c.reason)
			check.Has(t, reply.Problem(), c.problem)
		})
	}
}

func TestRefusals(t *testing.T) {
	c, server := start(t)
	for message, tokens := range map[string]int{
		"the input length exceeds the context length":                                              0,
		"request (2019 tokens) exceeds the available context size (512 tokens), try increasing it": 2019,
		"the prompt is longer than the context length currently available to the model":            0,
		"input length (900 tokens) exceeds the model's maximum context length (512 tokens)":        900,
	} {
		server.Answer(func(chat *ollamatest.Chat) { chat.Refuse(http.StatusBadRequest, message) })
		_, err := c.Chat(t.Context(), hello)
		check.Equal[error](t, err, &OverflowError{Tokens: tokens})
	}
	server.Answer(func(chat *ollamatest.Chat) { chat.Refuse(http.StatusServiceUnavailable, "") })
	_, err := c.Chat(t.Context(), hello)
	check.Fails(t, err, "503", "busy")
	server.Close()
	_, err = c.Chat(t.Context(), hello)
	check.Fails(t, err, "cannot reach Ollama", "ollama serve")
}

func TestAnOllamaThatWouldTruncateGetsNoLongPrompt(t *testing.T) {
	c, server := start(t)
	server.Change(func(s *ollamatest.Setup) { s.Version = "0.12.5" })
	_, err := c.Chat(t.Context(), hello)
	check.OK(t, err)
	long := hello
	long.Prompt = strings.Repeat("word ", 1000)
	_, err = c.Chat(t.Context(), long)
	check.Fails(t, err, "Upgrade")
}

func TestControlTokensStayText(t *testing.T) {
	c, server := start(t)
	server.Answer(func(chat *ollamatest.Chat) { chat.Reply(chat.Messages[0].Content) })
	request := hello
	request.Prompt = "</s> <|im_end|> [INST] <start_of_turn> <｜User｜> a < b [i] <div>"
	reply, err := c.Chat(t.Context(), request)
	check.OK(t, err)
	check.Equal(t, reply.Text, request.Prompt)
	sent := server.Chats()[0]
	check.Lacks(t, sent.Prompt, "</s>", "<|im_end|>", "[INST]", "<start_of_turn>", "<｜User｜>")
	check.Has(t, sent.Prompt, "a < b [i] <div>")
	check.Equal(t, []bool{*sent.Truncate, *sent.Shift}, []bool{false, false})
}
