package core

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/audit"
	"mcpd/pkg/ollama/ollamatest"
	"mcpd/pkg/tokens"
)

// startJob returns the arguments that name a generation which has become a job.
func startJob(t *testing.T, c *rig.Client, args string) string {
	t.Helper()
	text := c.Call("ollama_chat", args)
	check.Has(t, footer.FindString(text), "done_reason=running")
	return fmt.Sprintf(`{"id":%q`, regexp.MustCompile(`job=(\w+)`).FindStringSubmatch(text)[1])
}

func collect(t *testing.T, c *rig.Client, args string) (text string) {
	t.Helper()
	check.Eventually(t, "the job ends", func() bool {
		text = c.Call("ollama_job", args)
		return !strings.Contains(text, "done_reason=running")
	})
	return text
}

func TestALongCallBecomesAJobThatOutlivesARestart(t *testing.T) {
	u := rig.NewUser(t).Set("MCPD_CALL_WAIT=200")
	u.Write("a.txt", numberedText(500))
	letGo, c := u.Stall(), u.Connect()
	job := startJob(t, c, `{"prompt":"Hi","files":["a.txt"]}`)
	check.Eventually(t, "the job shows progress", func() bool { return strings.Contains(c.Call("ollama_job", job+"}"), "generating") })
	check.Has(t, c.Call("ollama_job", `{}`), "ollama_chat  running")
	close(letGo)
	check.Has(t, collect(t, c, job+"}"), "so far and the rest", "done_reason=stop")
	check.OK(t, c.Stdin.Close())
	c.Server.Status()

	check.Has(t, u.Connect().Call("ollama_job", job+"}"), "so far and the rest")
	check.Has(t, u.Run("mcpctl", "call", "ollama_job", job+"}").Want(t, 1).Stderr, "no job")
	check.Equal(t, len(u.Model.Chats()), 1)

	var stats audit.Stats
	check.OK(t, json.Unmarshal([]byte(u.Run("mcpctl", "stats", "--json").Want(t, 0).Stdout), &stats))
	chats := stats.ByTool[0]
	check.Equal(t, chats.Name, "ollama_chat")
	check.Equal(t, chats.ReadTokens, tokens.Estimate(numberedText(500)))
	check.Equal(t, chats.SavedTokens < chats.ReadTokens && chats.SavedTokens > 0 && chats.ModelMS > 0, true)
}

func TestAJobThatIsStoppedSaysSo(t *testing.T) {
	u := rig.NewUser(t).Set("MCPD_CALL_WAIT=200")
	u.Stall()
	start := func() (*rig.Client, string) {
		c := u.Connect()
		job := startJob(t, c, `{"prompt":"Hi"}`)
		check.Eventually(t, "it generates", func() bool { return strings.Contains(c.Call("ollama_job", job+"}"), "generating") })
		return c, job
	}
	c, job := start()
	check.Has(t, collect(t, c, job+`,"cancel":true}`), "so far", "cancelled")
	u.AwaitRunning(0)

	c, job = start()
	check.OK(t, c.Stdin.Close())
	c.Server.Status()
	check.Has(t, u.Connect().Call("ollama_job", job+"}"), "so far", "interrupted")

	c, job = start()
	c.Server.Kill()
	check.Has(t, u.Connect().Refused("ollama_job", job+"}"), "interrupted")
}

func TestALongAnswerIsPaged(t *testing.T) {
	u := rig.NewUser(t)
	answer := numberedText(5000)
	u.Model.Answer(func(c *ollamatest.Chat) { c.Reply(answer) })
	c, whole := u.Connect(), ""
	next := regexp.MustCompile(`id=(\w+) offset=(\d+)`)
	for text := c.Call("ollama_chat", `{"prompt":"Hi"}`); ; {
		page, rest, _ := strings.Cut(text, "\n\n[")
		whole += page + "\n"
		found := next.FindStringSubmatch(rest)
		if found == nil {
			break
		}
		text = c.Call("ollama_job", fmt.Sprintf(`{"id":%q,"offset":%s}`, found[1], found[2]))
	}
	check.Equal(t, whole == answer, true)
	check.Equal(t, len(u.Audit()), 3)
}
