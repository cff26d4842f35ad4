package core

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/ollama/ollamatest"
	"mcpd/pkg/review"
)

// findBugs answers like a small model: it quotes the first five planted bugs, with the wrong file and line.
func findBugs(c *ollamatest.Chat) {
	var findings []string
	for _, line := range regexp.MustCompile(`(?m)^.*bug\(.*$`).FindAllString(c.Prompt, 5) {
		findings = append(findings, fmt.Sprintf(`{"file":"x","line":1,"severity":"medium","evidence":%q,"problem":"It is a bug."}`, line))
	}
	c.Reply(`{"findings":[` + strings.Join(findings, ",") + `]}`)
}

func code(name string, functions int) string {
	var text strings.Builder
	for i := range functions {
		fmt.Fprintf(&text, "func %s%d(a, b int) int {\n\treturn a*%d + b\n}\n\n", name, i, i)
	}
	return text.String()
}

func reviewed(t *testing.T, u *rig.User, status int, args ...string) (report review.Report, places string) {
	t.Helper()
	out := u.Run("mcpctl", append([]string{"review", "--format", "json"}, args...)...).Want(t, status)
	check.OK(t, json.Unmarshal([]byte(out.Stdout), &report))
	for _, finding := range report.Findings {
		places += fmt.Sprintf("%s:%d ", finding.File, finding.Line)
	}
	return report, strings.TrimSpace(places)
}

func TestFindingsAreChecked(t *testing.T) {
	u := rig.NewUser(t)
	u.Write("src/a.go", "package a\n\nvar ratio = total / count\n")
	u.Write("src/b c.go", "package a\n\nconst db = \"postgres://app:hunter2@db\"\nvar x = items[len(items)]\n")
	u.Model.Answer(func(c *ollamatest.Chat) {
		c.Reply(`{"findings":[
			{"file":"a.go","line":9,"severity":"low","evidence":"3|var ratio=total/count","problem":"Divides by zero."},
			{"file":"a.go","line":3,"severity":"low","evidence":"total / count","problem":"divides by zero"},
			{"file":"a.go","line":1,"severity":"Critical","evidence":"items[len(items)]","problem":"Out of range."},
			{"file":"a.go","line":2,"severity":"high","evidence":"invented()","problem":"Invented."}]}`)
	})
	report, places := reviewed(t, u, 0, "src")
	check.Equal(t, places, "src/b c.go:3 src/b c.go:4 src/a.go:3")
	check.Equal(t, []string{report.Findings[2].Problem, fmt.Sprint(report.Dropped, report.Complete)}, []string{"Divides by zero.", "1 true"})
	check.Has(t, report.Findings[0].Problem, "credential")
	check.Lacks(t, u.Model.Chats()[0].Prompt, "hunter2")

	check.Has(t, u.Run("mcpctl", "review", "src", "--fail-on", "high").Want(t, 4).Stdout, "src/a.go:3: low: Divides by zero.", "Dropped 1")
	u.Run("mcpctl", "review", "src/a.go", "--fail-on", "medium").Want(t, 0)

	check.OK(t, os.Mkdir(filepath.Join(u.Root, ".git"), 0o755))
	fromBelow := u.Command("mcpctl", "review", ".", "--format", "sarif")
	fromBelow.Dir = filepath.Join(u.Root, "src")
	check.Has(t, rig.Run(t, fromBelow).Want(t, 0).Stdout, `"version": "2.1.0"`, `"uri": "src/b%20c.go"`, `"startLine": 4`, `"level": "error"`)
}

func TestABadReplyNeverReadsAsNoFindings(t *testing.T) {
	u := rig.NewUser(t)
	u.Write("a.go", "x := bug(1)\n")
	u.Model.Answer(func(c *ollamatest.Chat) { c.Reply("Looks fine to me.") })
	out := u.Run("mcpctl", "review", "a.go").Want(t, 3)
	check.Has(t, out.Stdout+out.Stderr, "incomplete", "not covered: a.go#L1-1")
	check.Lacks(t, strings.ToLower(out.Stdout), "no findings")

	u.Model.Answer(func(c *ollamatest.Chat) {
		c.Say(`{"findings":[{"evidence":"bug(1)","problem":"A bug.","severity":"high"},{"evid`)
		c.Done("length")
	})
	report, places := reviewed(t, u, 3, "a.go")
	check.Equal(t, places, "a.go:1")
	check.Equal(t, fmt.Sprint(report.Complete, report.Uncovered[0].Span), "false a.go#L1-1")
	reviewed(t, u, 4, "a.go", "--fail-on", "low")
}

func TestAFullReplyIsSplitAndReviewedAgain(t *testing.T) {
	u := rig.NewUser(t)
	var text, want string
	for line := 1; line <= 23; line++ {
		text, want = text+fmt.Sprintf("x := bug(%d)\n", line), want+fmt.Sprintf(" a.go:%d", line)
	}
	u.Write("a.go", text)
	u.Model.Answer(findBugs)
	for _, wantChats := range []bool{true, false} {
		_, places := reviewed(t, u, 0, "a.go")
		check.Equal(t, places, want[1:])
		check.Equal(t, len(u.Model.Chats()) > 0, wantChats)
	}
}

func TestASecondReviewSendsOnlyWhatChanged(t *testing.T) {
	u := rig.NewUser(t).Set("OLLAMA_NUM_CTX=4096")
	u.Model.Answer(findBugs)
	for i := range 49 {
		u.Write(fmt.Sprintf("f%02d.go", i), code("f", 20+i))
	}
	large := code("g", 1000) + "bug(1)\n"
	u.Write("large.go", large)
	sent := func(wantPlaces string) (bytes int) {
		_, places := reviewed(t, u, 0, ".")
		check.Equal(t, places, wantPlaces)
		for _, chat := range u.Model.Chats() {
			bytes += len(chat.Prompt)
		}
		return bytes
	}
	first := sent("large.go:4001")
	check.Equal(t, sent("large.go:4001"), 0)
	check.OK(t, os.Remove(filepath.Join(u.Root, "f03.go")))
	check.Equal(t, sent("large.go:4001"), 0)
	for _, change := range []struct{ name, text, places string }{
		{"f07.go", code("f", 27) + "bug(2)\n", "f07.go:109 large.go:4001"},
		{"f07.go", code("edited", 27), "large.go:4001"},
		{"added.go", code("h", 30), "large.go:4001"},
		{"large.go", "// moved down\n" + large, "large.go:4002"},
	} {
		u.Write(change.name, change.text)
		if again := sent(change.places); again == 0 || again > first/10 {
			t.Errorf("after a change to %s, %d of %d bytes were sent", change.name, again, first)
		}
	}
	u.Model.Change(func(s *ollamatest.Setup) { s.Models[0].Digest = "another" })
	check.Equal(t, sent("large.go:4002") > first/2, true)

	entries, err := filepath.Glob(filepath.Join(u.State, "cache", "[0-9a-f]*"))
	check.OK(t, err)
	for _, entry := range entries {
		check.Write(t, "", entry, check.Read(t, entry)+"\n"+`{"size":12,"torn`)
	}
	check.Equal(t, sent("large.go:4002"), 0)
}
