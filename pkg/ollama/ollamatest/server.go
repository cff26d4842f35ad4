// Package ollamatest is a stand-in for Ollama, for faults that a real one cannot be
// made to show and for answers that a test must dictate.
package ollamatest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"mcpd/pkg/tokens"
)

// Model is an installed model.
type Model struct {
	Name, Digest, RemoteHost, Parameters string
	Trained                              int
	Capabilities                         []model.Capability
}

// Server is the stand-in. Set its fields before the first request.
type Server struct {
	*httptest.Server
	// Models are in order of age, newest first.
	Models  []Model
	Loaded  []api.ProcessModelResponse
	Version string
	// Count says how many tokens a prompt has. One that is longer than num_ctx is refused.
	Count func(prompt string) int

	mu      sync.Mutex
	answer  func(*Chat)
	chats   []*Chat
	paths   []string
	running int
	peak    int
}

// New starts a stand-in with one model, which answers "ok".
func New() *Server {
	s := &Server{
		Models:  []Model{{Name: "stand-in:latest", Digest: "d1", Trained: 32768}},
		Version: "0.24.0", Count: tokens.Estimate, answer: func(c *Chat) { c.Reply("ok") },
	}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// Answer sets what the stand-in does with each chat from now on.
func (s *Server) Answer(answer func(*Chat)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

// Chats returns the chats that were accepted since the last call.
func (s *Server) Chats() []*Chat {
	s.mu.Lock()
	defer s.mu.Unlock()
	chats := s.chats
	s.chats = nil
	return chats
}

// Paths returns the path of every request so far.
func (s *Server) Paths() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.paths)
}

// Running returns how many chats are in progress, and the most that ever were.
func (s *Server) Running() (now, peak int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running, s.peak
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.paths = append(s.paths, r.URL.Path)
	s.mu.Unlock()
	switch r.URL.Path {
	case "/api/version":
		fmt.Fprintf(w, `{"version":%q}`, s.Version)
	case "/api/ps":
		write(w, api.ProcessResponse{Models: s.Loaded})
	case "/api/tags":
		list := api.ListResponse{Models: []api.ListModelResponse{}}
		for age, m := range s.Models {
			list.Models = append(list.Models, api.ListModelResponse{
				Name: m.Name, Model: m.Name, Digest: m.Digest, RemoteHost: m.RemoteHost, ModifiedAt: time.Unix(int64(1e9-age), 0),
			})
		}
		write(w, list)
	case "/api/show":
		s.show(w, r)
	case "/api/chat":
		s.chat(w, r)
	default:
		http.NotFound(w, r)
	}
}

func (s *Server) show(w http.ResponseWriter, r *http.Request) {
	var request api.ShowRequest
	err := json.NewDecoder(r.Body).Decode(&request)
	at := slices.IndexFunc(s.Models, func(m Model) bool { return m.Name == request.Model })
	if err != nil || at < 0 {
		http.Error(w, `{"error":"model not found"}`, http.StatusNotFound)
		return
	}
	m := s.Models[at]
	if m.Capabilities == nil {
		m.Capabilities = []model.Capability{model.CapabilityCompletion}
	}
	write(w, api.ShowResponse{
		Parameters: m.Parameters, RemoteHost: m.RemoteHost, Capabilities: m.Capabilities,
		ModelInfo: map[string]any{"general.architecture": "llama", "llama.context_length": m.Trained},
	})
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	c := &Chat{writer: w, Gone: r.Context().Done()}
	if err := json.NewDecoder(r.Body).Decode(&c.ChatRequest); err != nil {
		c.Refuse(http.StatusBadRequest, err.Error())
		return
	}
	for _, message := range c.Messages {
		c.Prompt += message.Content + "\n"
	}
	c.promptTokens = s.Count(c.Prompt)
	if window, ok := c.Options["num_ctx"].(float64); ok && c.promptTokens > int(window) {
		c.Refuse(http.StatusBadRequest, "the input length exceeds the context length")
		return
	}
	s.mu.Lock()
	s.chats = append(s.chats, c)
	s.running++
	s.peak = max(s.peak, s.running)
	answer := s.answer
	s.mu.Unlock()
	c.leave = sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.running--
	})
	defer c.leave()
	answer(c)
}

func write[T any](w http.ResponseWriter, value T) {
	_ = json.NewEncoder(w).Encode(value) // The client may have gone.
}
