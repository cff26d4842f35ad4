package core

import (
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/ollama/ollamatest"
	"mcpd/pkg/tokens"
)

var textLine = regexp.MustCompile(`this is line <\d+> of the text\n`)

// linesSeen counts how often each line of numberedText was in a prompt.
func linesSeen(chats []*ollamatest.Chat) map[string]int {
	seen := map[string]int{}
	for _, chat := range chats {
		for _, line := range textLine.FindAllString(chat.Prompt, -1) {
			seen[line]++
		}
	}
	return seen
}

func smallWindow(t *testing.T, lines int) *rig.User {
	t.Helper()
	u := rig.NewUser(t).Set("OLLAMA_NUM_CTX=2048")
	u.Write("a.txt", numberedText(lines))
	return u
}

func TestMergeSendsEveryLineOnceAndShrinksItsNotes(t *testing.T) {
	u := smallWindow(t, 3000)
	// One token for each byte, so that the first parts overflow.
	u.Model.Change(func(s *ollamatest.Setup) { s.Count = func(prompt string) int { return len(prompt) } })
	u.Model.Answer(func(c *ollamatest.Chat) { c.Reply("some notes, of a length that takes several rounds to merge") })
	out := u.Run("mcpctl", "ask", "Sum up", "-f", "a.txt").Want(t, 0)
	check.Has(t, out.Stderr, "from its notes", "exact counts")
	chats := u.Model.Chats()
	seen := linesSeen(chats)
	check.Equal(t, len(seen), 3000)
	check.Equal(t, slices.Max(slices.Collect(maps.Values(seen))), 1)
	check.Has(t, chats[len(chats)-2].Prompt, `File "notes on a.txt#L`, "Write brief notes")

	u.Run("mcpctl", "ask", "Sum up", "-f", "a.txt").Want(t, 0)
	check.Equal(t, len(u.Model.Chats()), 1)
	u.Run("mcpctl", "ask", "Sum up", "-f", "a.txt", "--no-cache").Want(t, 0)
	check.Equal(t, len(linesSeen(u.Model.Chats())), 3000)
}

func TestAFailedPartIsNamedAndThenResumed(t *testing.T) {
	u := smallWindow(t, 1000)
	u.Model.Answer(func(c *ollamatest.Chat) {
		if strings.Contains(c.Prompt, "<500>") {
			c.Refuse(http.StatusInternalServerError, "runner died")
			return
		}
		c.Reply("notes")
	})
	out := u.Run("mcpctl", "ask", "Sum up", "-f", "a.txt").Want(t, 3)
	check.Equal(t, out.Stdout, "notes\n")
	var first, last int
	_, gap, _ := strings.Cut(out.Stderr, "not covered: ")
	_, err := fmt.Sscanf(gap, "a.txt#L%d-%d", &first, &last)
	check.OK(t, err)
	check.Has(t, out.Stderr, "runner died")

	u.Model.Chats()
	u.Model.Answer(func(c *ollamatest.Chat) { c.Reply("notes") })
	u.Run("mcpctl", "ask", "Sum up", "-f", "a.txt").Want(t, 0)
	seen := linesSeen(u.Model.Chats())
	check.Equal(t, len(seen), last-first+1)
	check.Equal(t, seen["this is line <500> of the text\n"], 1)
}

func TestNotesThatDoNotShrinkAreHandedOver(t *testing.T) {
	u := smallWindow(t, 1000)
	u.Model.Answer(func(c *ollamatest.Chat) { c.Reply(numberedText(100)) })
	out := u.Run("mcpctl", "ask", "Sum up", "-f", "a.txt").Want(t, 3)
	check.Has(t, out.Stdout, "[notes on a.txt#L1-")
	check.Has(t, out.Stderr, "could not be merged")
}

func TestNotesSpentOnThinkingSaySo(t *testing.T) {
	u := smallWindow(t, 600)
	u.Model.Answer(func(c *ollamatest.Chat) {
		if strings.Contains(c.Prompt, "<1>") {
			c.Think("Hmm")
			c.Done("length")
		} else {
			c.Reply("ok")
		}
	})
	check.Has(t, u.Run("mcpctl", "ask", "Sum up", "-f", "a.txt").Want(t, 3).Stderr, "not covered: a.txt#L1-", "on thinking")
}

func TestConcatKeepsTheOrder(t *testing.T) {
	u := smallWindow(t, 600).Set("OLLAMA_MAX_CONCURRENCY=4")
	secondIsDone := make(chan struct{})
	markDone := sync.OnceFunc(func() { close(secondIsDone) })
	u.Model.Answer(func(c *ollamatest.Chat) {
		if strings.Contains(c.Prompt, "<1>") {
			<-secondIsDone
		}
		answer := strings.ToUpper(strings.Join(textLine.FindAllString(c.Prompt, -1), ""))
		if tokens.Estimate(strings.ToLower(answer)) > int(c.Options["num_predict"].(float64)) {
			t.Error("a part is too large for its answer")
		}
		c.Reply(strings.TrimSpace(answer))
		markDone()
	})
	out := u.Run("mcpctl", "ask", "Shout", "-f", "a.txt", "--combine", "concat").Want(t, 0)
	check.Equal(t, out.Stdout == strings.ToUpper(numberedText(600)), true)
}

func TestConcatNamesTheFiles(t *testing.T) {
	u := smallWindow(t, 200)
	u.Write("b.txt", numberedText(200))
	out := u.Run("mcpctl", "ask", "Shout", "-f", "*.txt", "--combine", "concat").Want(t, 0).Stdout
	check.Equal(t, strings.HasPrefix(out, "[a.txt]\nok"), true)
	check.Has(t, out, "b.txt]\nok")
}

func TestEveryPartIsReadWithBothEndsOfTheError(t *testing.T) {
	u := smallWindow(t, 600)
	u.Run("mcpctl", "explain", "Traceback\n"+strings.Repeat("  in some frame\n", 60)+"KeyError: user", "--context", "at sign-in", "-f", "a.txt").Want(t, 0)
	chats := u.Model.Chats()
	check.Equal(t, len(chats) > 2, true)
	for _, chat := range chats {
		check.Has(t, chat.Prompt, "Traceback", "KeyError: user", "at sign-in")
	}
}

func TestPartsThatFailedSaveNothing(t *testing.T) {
	u := smallWindow(t, 600)
	u.Model.Answer(func(c *ollamatest.Chat) {
		if strings.Contains(c.Prompt, "<1>") {
			c.Reply("ok")
		} else {
			c.Refuse(http.StatusBadRequest, "no")
		}
	})
	check.Has(t, u.Connect().Call("ollama_chat", `{"prompt":"Shout","files":["a.txt"],"combine":"concat"}`), "not covered")
	read := u.Audit()[0].ReadTokens
	check.Equal(t, read > 0 && read < tokens.Estimate(numberedText(600))/3, true)
}

func TestPlans(t *testing.T) {
	u := smallWindow(t, 10000)
	check.Has(t, u.Run("mcpctl", "--dry-run", "ask", "Sum up", "-f", "a.txt").Want(t, 0).Stdout, "10000 lines", "part 2, ", "a.txt#L1-", "likely")
	c := u.Connect()
	refusal := c.Refused("ollama_chat", `{"prompt":"Sum up","files":["a.txt"]}`)
	check.Has(t, refusal, "over max_parts (50)", "likely")
	check.Equal(t, len(u.Model.Chats()), 0)
	needed := regexp.MustCompile(`max_parts=(\d+)`).FindStringSubmatch(refusal)[1]
	check.Has(t, c.Call("ollama_chat", `{"prompt":"Sum up","files":["a.txt"],"max_parts":`+needed+`}`), "parts="+needed)
}

func TestFilesComeFirstAndAChatIsNeverCached(t *testing.T) {
	u := smallWindow(t, 10)
	for _, question := range []string{"One?", "One?", "Two?"} {
		u.Run("mcpctl", "ask", question, "-f", "a.txt").Want(t, 0)
	}
	chats := u.Model.Chats()
	check.Equal(t, strings.TrimSuffix(chats[2].Prompt, "Two?\n"), strings.TrimSuffix(chats[0].Prompt, "One?\n"))
}

func TestOneOfTwoOllamasDiesBehindHAProxy(t *testing.T) {
	model := rig.TinyModel{Name: "greeter", Says: greeting}
	doomed, survivor, front := rig.StartOllama(t, model), rig.StartOllama(t, model), rig.FreeAddress(t)
	// The configuration is the one that the manual shows.
	_, documented, _ := strings.Cut(check.Read(t, "../../docs/delegation.md"), "```haproxy\n")
	documented, _, _ = strings.Cut(documented, "```")
	u := smallWindow(t, 600).Set("OLLAMA_URL=http://" + front)
	config := check.Write(t, u.Home, "haproxy.cfg",
		strings.NewReplacer("127.0.0.1:11500", front, "127.0.0.1:11434", doomed.Address, "127.0.0.1:11435", survivor.Address).Replace(documented))
	rig.Start(t, exec.Command(rig.Need(t, "haproxy"), "-db", "-f", config))
	check.Eventually(t, "HAProxy listens", func() bool { return rig.Listening(front) })

	ask := rig.Start(t, u.Command("mcpctl", "ask", "Sum up", "-f", "a.txt"))
	answered := regexp.MustCompile(`\| 200 \|.*"/api/chat"`)
	check.Eventually(t, "the first has answered a part", func() bool { return answered.MatchString(doomed.Out.String()) })
	doomed.Kill()
	check.Equal(t, ask.Status(), 0)
	check.Equal(t, ask.Out.String(), greeting+"\n")
	check.Lacks(t, ask.Err.String(), "not covered")
	check.Equal(t, answered.MatchString(survivor.Out.String()), true)
}
