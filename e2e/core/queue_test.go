package core

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/ollama/ollamatest"
)

func awaitText(t *testing.T, buffer *rig.Buffer, text string) {
	t.Helper()
	check.Eventually(t, "there is "+text, func() bool { return strings.Contains(buffer.String(), text) })
}

// inBackground makes a chat, and gives its result or its error.
func inBackground(ctx context.Context, c *rig.Client, args string) <-chan string {
	result := make(chan string, 1)
	go func() {
		text, err := c.Try(ctx, "ollama_chat", args)
		if err != nil {
			text = err.Error()
		}
		result <- text
	}()
	return result
}

func TestCallsQueueAndThenAreRefused(t *testing.T) {
	u := rig.NewUser(t).Set("OLLAMA_MAX_CONCURRENCY=1", "OLLAMA_MAX_QUEUE=2")
	letGo, c := u.Stall(), u.Connect()
	var results []<-chan string
	for i, progress := range []string{"generating", "place 1", "place 2"} {
		results = append(results, inBackground(t.Context(), c, fmt.Sprintf(`{"prompt":"call %d"}`, i)))
		awaitText(t, c.Progress, progress)
	}
	check.Has(t, c.Progress.String(), "loading stand-in")
	check.Has(t, c.Refused("ollama_chat", `{"prompt":"Hi","files":["missing.txt"]}`), "queue is full")
	check.Has(t, c.Call("ollama_health", `{}`), "1 of 1 running, 2 waiting")
	close(letGo)
	for _, result := range results {
		check.Has(t, <-result, "so far and the rest")
	}
	for i, chat := range u.Model.Chats() {
		check.Has(t, chat.Prompt, fmt.Sprint("call ", i))
	}
}

func TestEveryWayOfStoppingReachesOllama(t *testing.T) {
	for name, stop := range map[string]func(*rig.Client, context.CancelFunc){
		"cancel":       func(_ *rig.Client, cancel context.CancelFunc) { cancel() },
		"closed stdin": func(c *rig.Client, _ context.CancelFunc) { check.OK(t, c.Stdin.Close()) },
		"signal":       func(c *rig.Client, _ context.CancelFunc) { check.OK(t, c.Server.Process.Signal(syscall.SIGTERM)) },
	} {
		t.Run(name, func(t *testing.T) {
			u := rig.NewUser(t)
			u.Stall()
			c := u.Connect()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			result := inBackground(ctx, c, `{"prompt":"Hi"}`)
			awaitText(t, c.Progress, "generating")
			stop(c, cancel)
			u.AwaitRunning(0)
			if name == "cancel" {
				check.Has(t, c.Call("ollama_list_models", `{}`), "stand-in")
				return
			}
			check.Has(t, <-result, "so far", "was cut", "done_reason=error")
			check.Equal(t, c.Server.Status(), 0)
		})
	}
}

func TestTheLimitHoldsAcrossProcessesAndAKillFreesTheSlot(t *testing.T) {
	u := rig.NewUser(t).Set("OLLAMA_MAX_CONCURRENCY=1")
	letGo := u.Stall()
	holder := rig.Start(t, u.Command("mcpctl", "ask", "first"))
	awaitText(t, holder.Out, "so far")
	c := u.Connect()
	result := inBackground(t.Context(), c, `{"prompt":"second"}`)
	awaitText(t, c.Progress, "place 1")
	check.Equal(t, len(u.Model.Chats()), 1)
	holder.Kill()
	awaitText(t, c.Progress, "generating")
	close(letGo)
	check.Has(t, <-result, "so far and the rest")
}

func TestSplitWorkRunsInParallelAndLetsAShortCallIn(t *testing.T) {
	u := rig.NewUser(t).Set("OLLAMA_NUM_CTX=1024", "OLLAMA_MAX_QUEUE=0")
	u.Write("a.txt", numberedText(1000))
	letGo, c := u.Stall(), u.Connect()
	long := inBackground(t.Context(), c, `{"prompt":"Sum up","files":["a.txt"]}`)
	u.AwaitRunning(2)
	short := inBackground(t.Context(), c, `{"prompt":"A short one"}`)
	awaitText(t, c.Progress, "place 1")
	letGo <- struct{}{}
	u.AwaitRunning(2)
	check.Eventually(t, "the short call is third", func() bool {
		return slices.ContainsFunc(u.Model.Chats(), func(chat *ollamatest.Chat) bool { return strings.Contains(chat.Prompt, "A short one") })
	})
	close(letGo)
	check.Has(t, <-short, "done_reason=stop")
	check.Has(t, <-long, "done_reason=stop")
	_, peak := u.Model.Running()
	check.Equal(t, peak, 2)
}
