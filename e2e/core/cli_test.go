package core

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/ollama/ollamatest"
)

func TestWrongUseExitsWithTwo(t *testing.T) {
	u := rig.NewUser(t)
	for _, args := range [][]string{
		{"nope"}, {"ask"}, {"ask", "a", "b"}, {"ask", "Hi", "--nope"}, {"ask", "Hi", "--temperature", "9"}, {"review"}, {"explain"},
		{"review", ".", "--format", "xml"}, {"review", ".", "--fail-on", "fatal"}, {"call", "nope"}, {"call", "read_file", "{"}, {"save", "../x", "Hi"},
		{"posts", "--section", "2"},
	} {
		check.Has(t, u.Run("mcpctl", args...).Want(t, 2).Stderr, "mcpctl: ")
	}
	check.Equal(t, len(u.Model.Chats()), 0)
	u.Set("OLLAMA_TIMEOUT=soon", "OLLAMA_MAX_QUEUE=-1")
	for _, command := range [][]string{{"mcpd"}, {"mcpd", "check"}, {"mcpctl", "models"}} {
		check.Has(t, u.Run(command[0], command[1:]...).Want(t, 2).Stderr, "OLLAMA_TIMEOUT", "OLLAMA_MAX_QUEUE")
	}
}

func TestPipedInput(t *testing.T) {
	u := rig.NewUser(t)
	u.Write("a.txt", "from the file")
	for command, wantPipe := range map[string]bool{
		"ask Q": true, "ask Q -f a.txt": false, "ask Q -f a.txt -f -": true, "ask Q --no-stdin": false, "explain": true, "explain -f a.txt": true,
	} {
		out := u.Pipe("from the pipe", "mcpctl", strings.Fields(command)...).Want(t, 0)
		check.Equal(t, strings.Contains(out.Stderr, "piped input was not read"), command == "ask Q -f a.txt")
		check.Equal(t, strings.Contains(u.Model.Chats()[0].Prompt, "from the pipe"), wantPipe)
	}
	check.Lacks(t, u.Pipe("", "mcpctl", "ask", "Q", "-f", "a.txt").Want(t, 0).Stderr, "piped")
	check.Has(t, u.Pipe("", "mcpctl", "ask", "Q", "-f", "-").Want(t, 0).Stderr, "note: the input is empty: stdin")
	u.Model.Chats()
	u.Run("/bin/bash", "-c", `"$0" ask Q -f <(echo substituted)`, rig.Binary(t, "mcpctl")).Want(t, 0)
	check.Has(t, u.Model.Chats()[0].Prompt, "substituted")
}

func TestOnlyCallKeepsToTheRoots(t *testing.T) {
	u := rig.NewUser(t)
	check.Write(t, u.Home, "notes.txt", "outside\n")
	u.Write(".env", "OLLAMA_URL=nonsense\n")
	u.Write("a.go", "package a\n")
	check.Equal(t, u.Run("mcpctl", "read", "../notes.txt").Want(t, 0).Stdout, "outside\n")
	check.Has(t, u.Run("mcpctl", "call", "read_file", `{"path":"../notes.txt"}`).Want(t, 1).Stderr, "outside the readable folders")
	check.Has(t, u.Run("mcpctl", "read", ".env").Want(t, 1).Stderr, "secrets")
	check.Has(t, u.Run("mcpctl", "ask", "Q", "-f", ".").Want(t, 1).Stderr, "**/*")
	check.Has(t, u.Run("mcpctl", "ls", "../*.txt").Want(t, 0).Stdout, "notes.txt")
	check.Has(t, u.Run("mcpctl", "read", "../*.txt").Want(t, 1).Stderr, "A glob is not taken here")
	check.Has(t, u.Run("mcpctl", "review", "https://example.com/a/b/pull/1").Want(t, 1).Stderr, "pr:owner/repo#12")
	check.Has(t, u.Run("mcpctl", "call", "ollama_review_code", `{"code":"a.go"}`).Want(t, 2).Stderr, "in files")
	audit := u.Audit()
	check.Equal(t, []string{audit[0].Identity, audit[1].Outcome, audit[2].Outcome}, []string{"cli", "refused", "refused"})
}

func TestNothingDrivesTheTerminal(t *testing.T) {
	u := rig.NewUser(t)
	const attack = "\x1b]0;title\x07\u009b2J"
	u.Write("a"+attack+".txt", attack)
	u.Model.Answer(func(c *ollamatest.Chat) { c.Reply(attack) })
	for _, args := range [][]string{{"ask", "Q"}, {"ask", "Q", "--json"}, {"ls"}, {"read", "a" + attack + ".txt"}, {"read", attack}} {
		out := u.Run("mcpctl", args...)
		check.Has(t, out.Stdout+out.Stderr, "title")
		check.Lacks(t, out.Stdout+out.Stderr, "\x1b", "\x07", "\u009b")
	}
}

func TestAnInterruptKeepsWhatWasStreamed(t *testing.T) {
	u := rig.NewUser(t)
	u.Stall()
	ask := rig.Start(t, u.Command("mcpctl", "ask", "Q"))
	awaitText(t, ask.Out, "so far")
	check.OK(t, ask.Process.Signal(os.Interrupt))
	check.Equal(t, ask.Status(), 130)
	u.AwaitRunning(0)

	out := u.Set("OLLAMA_TIMEOUT=1s").Run("mcpctl", "ask", "Q").Want(t, 3)
	check.Equal(t, out.Stdout, "so far\n")
	check.Has(t, out.Stderr, "OLLAMA_TIMEOUT", "done_reason=timeout")
}

func TestSaving(t *testing.T) {
	u := rig.NewUser(t)
	answer := "START " + numberedText(100) + "END"
	u.Model.Answer(func(c *ollamatest.Chat) { c.Reply(answer) })
	path := filepath.Join(u.Root, "notes.md")
	check.Equal(t, u.Run("mcpctl", "save", "notes", "Q").Want(t, 0).Stdout, path+"\n")
	check.Has(t, check.Read(t, path), "> A local model wrote this", answer)

	output := filepath.Join(u.Root, "out")
	c := u.Set("OUTPUT_DIR=" + output).Connect()
	awaitText(t, c.Server.Err, "OUTPUT_DIR is inside the root")
	result := c.Call("ollama_chat", `{"prompt":"Q","save_output":true,"output_name":"ａ"}`)
	check.Has(t, result, filepath.Join(output, "a.md"), "START", "END")
	check.Lacks(t, result, "<50>")

	u.Model.Answer(func(c *ollamatest.Chat) { c.Say(answer); c.Done("length") })
	check.Has(t, c.Call("ollama_chat", `{"prompt":"Q","output_name":"a"}`), "a-2.md", "was cut")
	check.Has(t, c.Call("read_file", `{"path":"out/a-2.md#L1-6"}`), "Incomplete")

	check.OK(t, os.RemoveAll(output))
	u.Write("out", "a file in the folder's place")
	check.Has(t, c.Call("ollama_chat", `{"prompt":"Q","save_output":true}`), answer, "saving in", "failed")
	check.Has(t, u.Run("mcpctl", "save", "a", "Q").Want(t, 1).Stdout, answer)
}

func TestHealthAndCheck(t *testing.T) {
	u := rig.NewUser(t)
	u.Model.Change(func(s *ollamatest.Setup) {
		s.Loaded = []api.ProcessModelResponse{{Name: "stand-in:latest", Size: 100, SizeVRAM: 60}}
	})
	check.Has(t, u.Run("mcpctl", "health").Want(t, 0).Stdout, "0.24.0", "window 16384, loaded", "spills out of VRAM (60%", "on   reading files")
	check.Has(t, u.Run("mcpd", "check").Want(t, 0).Stdout, "Over stdio", "read_file", "off  reading files: set HTTP_ALLOW_FILES=true")
	check.Has(t, u.Run("mcpctl", "tools").Want(t, 0).Stdout, "ollama_chat", "read_file")
	u.Model.Close()
	check.Has(t, u.Run("mcpctl", "health", "--json").Want(t, 1).Stdout, `"ok": false`, "ollama serve")
}
