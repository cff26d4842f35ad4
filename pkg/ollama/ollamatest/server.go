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

// Setup is what the stand-in says of itself.
type Setup struct {
	// Models are in order of age, newest first.
	Models  []Model
	Loaded  []api.ProcessModelResponse
	Version string
	// Count says how many tokens a prompt has. One that is longer than num_ctx is refused.
	Count func(prompt string) int
}

// Server is the stand-in.
type Server struct {
	*httptest.Server

	mu      sync.Mutex
	setup   Setup
	answer  func(*Chat)
	chats   []*Chat
	paths   []string
	running int
	peak    int
}

// New starts a stand-in with one model, which answers "ok".
func New() *Server {
	s := &Server{
		setup:  Setup{Models: []Model{{Name: "stand-in:latest", Digest: "d1", Trained: 32768}}, Version: "0.24.0", Count: tokens.Estimate},
		answer: func(c *Chat) { c.Reply("ok") },
	}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// Change edits the setup for the requests that follow.
func (s *Server) Change(edit func(*Setup)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setup.Models = slices.Clone(s.setup.Models)
	edit(&s.setup)
}

// Install replaces the models.
func (s *Server) Install(models ...Model) { s.Change(func(setup *Setup) { setup.Models = models }) }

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
	setup := s.setup
	s.mu.Unlock()
	switch r.URL.Path {
	case "/api/version":
		fmt.Fprintf(w, `{"version":%q}`, setup.Version)
	case "/api/ps":
		write(w, api.ProcessResponse{Models: setup.Loaded})
	case "/api/tags":
		list := api.ListResponse{Models: []api.ListModelResponse{}}
		for age, m := range setup.Models {
			list.Models = append(list.Models, api.ListModelResponse{
				Name: m.Name, Model: m.Name, Digest: m.Digest, RemoteHost: m.RemoteHost, ModifiedAt: time.Unix(int64(1e9-age), 0),
			})
		}
		write(w, list)
	case "/api/show":
		show(w, r, setup.Models)
	case "/api/chat":
		s.chat(w, r, setup.Count)
	default:
		http.NotFound(w, r)
	}
}

func show(w http.ResponseWriter, r *http.Request, models []Model) {
	var request api.ShowRequest
	err := json.NewDecoder(r.Body).Decode(&request)
	at := slices.IndexFunc(models, func(m Model) bool { return m.Name == request.Model })
	if err != nil || at < 0 {
		http.Error(w, `{"error":"model not found"}`, http.StatusNotFound)
		return
	}
	m := models[at]
	if m.Capabilities == nil {
		m.Capabilities = []model.Capability{model.CapabilityCompletion}
	}
	write(w, api.ShowResponse{
		Parameters: m.Parameters, RemoteHost: m.RemoteHost, Capabilities: m.Capabilities,
		ModelInfo: map[string]any{"general.architecture": "llama", "llama.context_length": m.Trained},
	})
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request, count func(string) int) {
	c := &Chat{writer: w, Gone: r.Context().Done()}
	if err := json.NewDecoder(r.Body).Decode(&c.ChatRequest); err != nil {
		c.Refuse(http.StatusBadRequest, err.Error())
		return
	}
	for _, message := range c.Messages {
		c.Prompt += message.Content + "\n"
	}
	c.promptTokens = count(c.Prompt)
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
