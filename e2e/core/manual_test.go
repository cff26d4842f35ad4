package core

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/ollama/ollamatest"
)

// shownCommands returns the lines of a page's sh and console blocks that run one of our programs.
func shownCommands(t *testing.T, page string) (commands []string) {
	t.Helper()
	ours := regexp.MustCompile(`^(?:\$ )?((?:\w+=\S+ |[^|#]+\| )*(?:mcpctl|mcpd|accessctl)\b(?:.*\\\n)*.*)`)
	for _, block := range regexp.MustCompile("(?s)```(?:sh|console)\n(.*?)```").FindAllStringSubmatch(check.Read(t, page), -1) {
		for rest := block[1]; rest != ""; _, rest, _ = strings.Cut(rest, "\n") {
			if found := ours.FindStringSubmatch(rest); found != nil {
				commands = append(commands, found[1])
			}
		}
	}
	return commands
}

// The commands that need only this repository and a model are run. Those that need an
// account or a server have their flags checked here, and are run by that feature's own tests.
func TestTheManualsCommands(t *testing.T) {
	u := rig.NewUser(t)
	u.Model.Answer(func(c *ollamatest.Chat) { c.Reply(`{"findings":[]}`) })
	check.Write(t, u.Home, "src/a.txt", "")
	check.Write(t, u.Home, "blog/hello-world.md", "---\ndate: 2026-10-01\n---\n# One\n# Two\nSQLite full text")
	u.Set("FILE_ROOTS=", "POSTS_DIR="+u.Home+"/blog", "PATH="+filepath.Dir(rig.Binary(t, "mcpctl"))+":"+os.Getenv("PATH"))
	pages, err := filepath.Glob("../../docs/*.md")
	check.OK(t, err)
	needsMore := regexp.MustCompile(`accessctl|mcpd http|--url|--diff|--staged|claude-code|mcpctl (clone|sql|call git)| '?(diff|staged|pr|ci|issue|sql):`)
	ran := 0
	for _, page := range append(pages, "../../README.md") {
		for _, line := range shownCommands(t, page) {
			script := line
			if needsMore.MatchString(line) {
				script = `mcpctl() { command mcpctl "$@" --help; }; mcpd() { command mcpd "$@" --help; }; accessctl() { command accessctl "$@" --help; }; ` + line
			} else {
				ran++
			}
			command := u.Command("/bin/bash", "-c", script)
			if command.Dir = rig.Repository(); script != line {
				command.Dir = u.Root
			}
			if out := rig.Run(t, command); out.Status != 0 {
				t.Errorf("%s: %s\nexit status %d: %s", page, line, out.Status, out.Stderr)
			}
		}
	}
	check.Equal(t, ran > 10, true)
}
