package repos

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/ollama/ollamatest"
)

// findings is a model's reply that quotes each line rightly, and numbers it wrongly.
func findings(quotes ...string) string {
	for i, quote := range quotes {
		quotes[i] = fmt.Sprintf(`{"file":"cart.go","line":2,"evidence":%q,"problem":"Wrong %d.","scenario":"Always","severity":"high","fix":"Mend it"}`, quote, i)
	}
	return `{"findings":[` + strings.Join(quotes, ",") + "]}"
}

func TestSARIFPointsAtTheNewFilesLines(t *testing.T) {
	w := newWorld(t)
	w.commit(w.Root, "First", "src/cart.go", numbered(1, 100), "docs/a.md", "a\n")
	w.git(w.Root, "switch", "--create", "work")
	w.commit(w.Root, "Work", "src/cart.go", "one()\ntwo()\n"+numbered(1, 49)+"divide(total, 0)\n"+numbered(50, 79)+numbered(81, 100))
	w.git(w.Root, "switch", "main")
	w.commit(w.Root, "Meanwhile", "docs/a.md", "only on main\n")
	w.git(w.Root, "switch", "work")
	w.Model.Answer(func(chat *ollamatest.Chat) { chat.Reply(findings("+divide(total, 0)", "call(80)", "call(20)")) })

	command := w.Command("mcpctl", "review", "--diff=main...HEAD", "--format", "sarif", "--fail-on", "high")
	command.Dir = w.Root + "/docs"
	out := rig.Run(t, command).Want(t, 4)
	var sarif struct {
		Runs []struct {
			Results []struct {
				Locations []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	check.OK(t, json.Unmarshal([]byte(out.Stdout), &sarif))
	var places []string
	for _, result := range sarif.Runs[0].Results {
		place := result.Locations[0].PhysicalLocation
		places = append(places, fmt.Sprint(place.ArtifactLocation.URI, ":", place.Region.StartLine))
	}
	// The deleted line's hunk starts at 80, and call(20) is in no hunk.
	check.Equal(t, places, []string{"src/cart.go:52", "src/cart.go:80"})
	check.Has(t, out.Stdout, `"text": "divide(total, 0)"`, `"text": "(on a removed line) Wrong 1.`)
	prompt := w.sent()
	check.Has(t, prompt, "52|+divide(total, 0)\n53| call(50)\n", "80|-call(80)\n83| call(81)\n")
	check.Lacks(t, prompt, "only on main")
}

func TestThePreCommitHookReviewsWhatWillBeCommitted(t *testing.T) {
	w := newWorld(t)
	w.commit(w.Root, "First", "cart.go", numbered(1, 5), "other.go", "other()\n")
	w.git(w.Root, "worktree", "add", w.Home+"/tree")
	executable(t, w.Root, ".git/hooks/pre-commit", "exec "+rig.Binary(t, "mcpctl")+" review --staged --fail-on high --no-cache")
	w.Model.Answer(func(chat *ollamatest.Chat) { chat.Reply(findings("divide(total, 0)")) })
	for _, dir := range []string{w.Root, w.Home + "/tree"} {
		commit := func(status int, args ...string) string {
			t.Helper()
			return w.Run(w.bin, append([]string{"-C", dir, "-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-m", "M"}, args...)...).Want(t, status).Stderr
		}
		w.write(dir, "cart.go", numbered(1, 5)+"divide(total, 0)\n", "other.go", "staged()\n", "untracked.go", "untracked()\n")
		w.git(dir, "add", "other.go")

		check.Has(t, commit(1, "--all"), "cart.go:6: high")
		check.Has(t, w.sent(), "staged()", "divide(")
		commit(1, "cart.go")
		check.Lacks(t, w.sent(), "staged()", "untracked()")
		commit(0)
		prompt := w.sent()
		check.Has(t, prompt, "staged()")
		check.Lacks(t, prompt, "divide(")
	}
}

func TestNoTextIsKeptFromAReviewInSilence(t *testing.T) {
	w := newWorld(t)
	w.commit(w.Root, "First", "cart.go", "before()\n", "wide.txt", "\xff\xfea\x00")
	w.commit(w.Root, "Second", "cart.go", "divide(total, 0)\n", ".gitattributes", "*.go -diff\n", "wide.txt", "\xff\xfeb\x00")
	w.Model.Answer(func(chat *ollamatest.Chat) { chat.Reply(findings("divide(total, 0)")) })
	out := w.Run("mcpctl", "review", "--diff=HEAD").Want(t, 3)
	check.Has(t, out.Stdout, "cart.go:1: high")
	check.Has(t, out.Stderr, "not read: wide.txt", "the change that the commit", "leave HEAD out")
}

func TestAnEmptyDiffNeedsNoModel(t *testing.T) {
	w := newWorld(t)
	check.Has(t, w.Run("mcpctl", "review", "--diff").Want(t, 2).Stderr, "inside a git repository")
	w.commit(w.Root, "First", "a", "a\n")
	for _, flag := range []string{"--diff", "--staged", "--diff=main...HEAD"} {
		out := w.Pipe("unrelated input", "mcpctl", "review", flag, "--fail-on", "low").Want(t, 0)
		check.Has(t, out.Stdout+out.Stderr, "No findings", "is empty")
	}
	check.Has(t, w.Run("mcpctl", "review", "--staged", "--format", "sarif").Want(t, 0).Stdout, `"results": []`)
	w.write(w.Root, ".env", "A=1\n")
	check.OK(t, os.Chmod(w.Root+"/a", 0o755))
	check.Has(t, w.Run("mcpctl", "review", "--diff").Want(t, 0).Stderr, "(secret): .env", "may hold credentials: .env", "no line changed in: a")
	for _, format := range []string{"json", "sarif"} {
		check.Has(t, w.Run("mcpctl", "review", "--diff", "--format", format).Want(t, 0).Stdout, "(secret): .env")
	}
	check.Equal(t, w.Model.Paths(), nil)

	check.Has(t, w.Run("mcpctl", "review", "--diff", "main...HEAD").Want(t, 2).Stderr, "--diff=main...HEAD")
	check.Has(t, w.Run("mcpctl", "review", "--diff=nope...HEAD").Want(t, 1).Stderr, `"nope" names no commit`)
	w.Run("mcpctl", "review", "--diff=").Want(t, 2)
	w.Run("mcpctl", "review", "--diff", "--staged").Want(t, 2)
}
