package bench

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/ollama/ollamatest"
)

// copyGoSource fills a folder of the root with real files, up to a number of them or of bytes, and returns their paths.
func copyGoSource(b *testing.B, u *rig.User, from, into string, mostFiles, mostBytes int) (paths []string, size int) {
	b.Helper()
	check.OK(b, filepath.WalkDir(filepath.Join(goSource(b), from), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || size >= mostBytes || len(paths) == mostFiles {
			return cmp.Or(err, fs.SkipAll)
		}
		if entry.Type().IsRegular() && strings.HasSuffix(path, ".go") {
			// The least size keeps a large input within the limit on files.
			if text := check.Read(b, path); len(text) > mostBytes/mostFiles/4 && !strings.ContainsRune(text, 0) {
				paths, size = append(paths, u.Write(fmt.Sprintf("%s/%04d.go", into, len(paths)), text)), size+len(text)
			}
		}
		return nil
	}))
	return paths, size
}

func promptBytes(model *ollamatest.Server) (total int) {
	for _, chat := range model.Chats() {
		total += len(chat.Prompt)
	}
	return total
}

func reviewer(b *testing.B) *rig.User {
	b.Helper()
	u := rig.NewUser(b).Set("MCPD_CALL_WAIT=0")
	u.Model.Answer(func(c *ollamatest.Chat) { c.Reply(`{"findings":[]}`) })
	return u
}

func BenchmarkLargeInput(b *testing.B) {
	for _, megabytes := range []int{1, 10, 50} {
		for _, call := range []struct{ tool, args string }{{"ollama_chat", `"prompt":"Summarise",`}, {"ollama_review_code", ""}} {
			u := reviewer(b)
			_, size := copyGoSource(b, u, ".", "in", 2000, megabytes*1e6)
			server := connect(b, u.Command(release("mcpd")))
			began := time.Now()
			check.Has(b, string(server.call(call.tool, "{"+call.args+`"files":["in/*.go"],"max_parts":5000}`)), "done_reason=stop")
			row(fmt.Sprintf("`%s` on %.1f MB", call.tool, float64(size)/1e6), ms(time.Since(began)),
				mib(memory(b, server.Process.Process, "VmHWM")), fmt.Sprintf("prompts %.2fx the input", float64(promptBytes(u.Model))/float64(size)))
		}
	}
}

func BenchmarkSecondReview(b *testing.B) {
	u := reviewer(b)
	paths, _ := copyGoSource(b, u, "encoding", "in", 50, 1e6)
	review := func() float64 {
		u.Run(release("mcpctl"), "review", "in").Want(b, 0)
		return float64(promptBytes(u.Model))
	}
	first := review()
	row("Second review, no change", fmt.Sprintf("%.1f%% of the first one's prompt bytes", 100*review()/first))
	var shares []float64
	for _, path := range paths {
		text := check.Read(b, path)
		middle := len(text)/2 + strings.IndexByte(text[len(text)/2:], '\n')
		check.Write(b, "", path, text[:middle]+"\n// edited"+text[middle:])
		shares = append(shares, 100*review()/first)
	}
	slices.Sort(shares)
	row(fmt.Sprintf("Second review, one file of %d edited (each in turn)", len(paths)),
		fmt.Sprintf("median %.1f%%, most %.1f%%", shares[len(shares)/2], slices.Max(shares)))
}

func BenchmarkPromptCache(b *testing.B) {
	u := rig.NewUser(b).Set("OLLAMA_URL=" + rig.StartOllama(b, rig.TinyModel{Name: "tiny"}).URL)
	u.Write("a.go", check.Read(b, filepath.Join(goSource(b), "errors", "wrap.go")))
	server := connect(b, u.Command(release("mcpd")))
	server.call("ollama_chat", `{"prompt":"Load the model","max_tokens":1}`)
	firstToken := func(question string) time.Duration {
		began := time.Now()
		server.call("ollama_chat", fmt.Sprintf(`{"prompt":%q,"files":["a.go"],"max_tokens":1}`, question))
		return time.Since(began)
	}
	first := firstToken("What does it do?")
	versus("First token of a second question on the same file, real Ollama", firstToken("Who calls it?"), "the first question", first)
}
