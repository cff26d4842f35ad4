package core

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

const greeting = "Hello from a real Ollama."

var footer = regexp.MustCompile(`\[ollama\] model=\S+ prompt_tokens=\d+ output_tokens=\d+ done_reason=\w+ elapsed=\d+\.\ds( \w+=\S+)*\n?$`)

// numberedText has lines that can each be told from the others.
func numberedText(lines int) string {
	var text strings.Builder
	for line := 1; line <= lines; line++ {
		fmt.Fprintf(&text, "this is line <%d> of the text\n", line)
	}
	return text.String()
}

func TestRealOllama(t *testing.T) {
	server := rig.StartOllama(t,
		rig.TinyModel{Name: "noise"},
		rig.TinyModel{Name: "thinker", Says: "<think>hmm, well now</think>Answer.", Thinks: true},
		rig.TinyModel{Name: "reviewer", Says: `{"findings":[]}`},
		rig.TinyModel{Name: "greeter", Says: greeting},
	)
	newUser := func(t *testing.T) *rig.User {
		return rig.NewUser(t).Set("OLLAMA_URL=", "OLLAMA_HOST="+server.Address, "OLLAMA_NUM_CTX=2048")
	}

	t.Run("picks the newest model and answers about a file", func(t *testing.T) {
		u := newUser(t)
		u.Write("a.txt", "some text\n")
		out := u.Run("mcpctl", "ask", "What is it?", "-f", "a.txt").Want(t, 0)
		check.Equal(t, out.Stdout, greeting+"\n")
		check.Has(t, footer.FindString(out.Stderr), "model=greeter:latest", "done_reason=stop")
		check.Has(t, u.Run("mcpctl", "health").Want(t, 0).Stdout, "greeter:latest, window 2048, loaded", "off  saving: set OUTPUT_DIR")
		check.Has(t, u.Run("mcpctl", "models").Want(t, 0).Stdout, "noise:latest", "fast, deep")
	})

	t.Run("the official TypeScript client gets an answer in both eras", func(t *testing.T) {
		u := newUser(t)
		u.Write("a.txt", "some text\n")
		for mode, version := range map[string]string{"auto": "2026-07-28", "legacy": "2025-11-25"} {
			client := u.Command(rig.Need(t, "node"), "--input-type=module", "-e", check.Read(t, "typescript_client.mjs"), rig.Binary(t, "mcpd"), mode)
			client.Dir = rig.Need(t, "npm", "@modelcontextprotocol/client@2.6.0")
			check.Has(t, rig.Run(t, client).Want(t, 0).Stdout, "version: "+version, "progress: loading greeter", greeting)
		}
	})

	t.Run("no sequence of calls reloads a model", func(t *testing.T) {
		u := newUser(t)
		u.Write("a.txt", numberedText(100))
		u.Run("mcpctl", "ask", "Hi").Want(t, 0)
		loads := func() int { return strings.Count(server.Err.String(), "starting runner") }
		before := loads()
		u.Run("mcpctl", "ask", "Hi", "--max-tokens", "900", "--temperature", "1.5", "-f", "a.txt").Want(t, 0)
		check.Has(t, u.Run("mcpctl", "review", "a.txt#L1-5").Stderr, "[ollama]")
		u.Run("mcpctl", "explain", "oops").Want(t, 0)
		check.Equal(t, []bool{before > 0, loads() == before}, []bool{true, true})
	})

	t.Run("a cancel frees Ollama for the next call", func(t *testing.T) {
		c := newUser(t).Set("OLLAMA_NUM_CTX=32768", "MCPD_CALL_WAIT=0").Connect()
		ctx, cancel := context.WithCancel(t.Context())
		go c.Try(ctx, "ollama_chat", `{"prompt":"Go on","model":"noise","max_tokens":30000}`) //nolint:errcheck // It is cancelled.
		check.Eventually(t, "it generates", func() bool { return strings.Contains(c.Progress.String(), "generating") })
		chats := func() int { return strings.Count(server.Out.String(), `"/api/chat"`) }
		before := chats()
		cancel()
		check.Eventually(t, "Ollama ends the request", func() bool { return chats() > before })
	})

	t.Run("a cut answer says so", func(t *testing.T) {
		out := newUser(t).Run("mcpctl", "ask", "Go on", "-m", "noise", "--max-tokens", "20").Want(t, 3)
		check.Has(t, out.Stderr, "cut at 20 tokens", "done_reason=length")
	})

	t.Run("thinking stays out of the answer, and is named when it is all there is", func(t *testing.T) {
		u := newUser(t)
		check.Equal(t, u.Run("mcpctl", "ask", "Why?", "-m", "thinker").Want(t, 0).Stdout, "Answer.\n")
		check.Has(t, u.Run("mcpctl", "ask", "Why?", "-m", "thinker", "--max-tokens", "2").Want(t, 3).Stderr, "on thinking")
	})

	t.Run("an overlong prompt is refused, not truncated", func(t *testing.T) {
		check.Has(t, newUser(t).Run("mcpctl", "ask", numberedText(100)).Want(t, 1).Stderr, "does not fit", "OLLAMA_NUM_CTX")
	})

	t.Run("a wrong estimate is corrected, and the notes are cached", func(t *testing.T) {
		u := newUser(t)
		u.Write("a.txt", numberedText(200))
		first := u.Run("mcpctl", "ask", "Sum up", "-f", "a.txt").Want(t, 0)
		check.Equal(t, first.Stdout, greeting+"\n")
		check.Has(t, first.Stderr, "from its notes", "cached=0")
		parts := regexp.MustCompile(`parts=(\d+)`).FindStringSubmatch(first.Stderr)[1]
		check.Has(t, u.Run("mcpctl", "ask", "Sum up", "-f", "a.txt").Want(t, 0).Stderr, "parts="+parts+" cached="+parts)
	})

	t.Run("a review's schema is accepted", func(t *testing.T) {
		u := newUser(t)
		u.Write("a.go", "package a\n")
		check.Equal(t, u.Run("mcpctl", "review", "a.go", "-m", "reviewer").Want(t, 0).Stdout, "No findings.\n")
	})

	t.Run("a missing model is named", func(t *testing.T) {
		check.Has(t, newUser(t).Run("mcpctl", "ask", "Hi", "-m", "qwen3:8b").Want(t, 1).Stderr,
			`model "qwen3:8b" is not installed`, "greeter:latest", "ollama pull qwen3:8b")
	})
}
