package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"mcpd/internal/check"
)

// Ollama is a real Ollama server on loopback.
type Ollama struct {
	*Process
	Address, URL string
}

// StartOllama starts one that has the given models. The last is the newest.
func StartOllama(t testing.TB, models ...TinyModel) *Ollama {
	t.Helper()
	program, home, address := Need(t, "ollama"), t.TempDir(), FreeAddress(t)
	ollama := func(args ...string) *exec.Cmd {
		command := exec.Command(program, args...)
		command.Dir = home
		// Without OLLAMA_NO_CLOUD it calls home as it starts.
		command.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "OLLAMA_HOST=" + address, "OLLAMA_NO_CLOUD=1"}
		return command
	}
	t.Cleanup(func() { killRunners(home) })
	server := &Ollama{Process: Start(t, ollama("serve")), Address: address, URL: "http://" + address}
	check.Eventually(t, "Ollama listens", func() bool { return Listening(address) })
	for _, model := range models {
		thinking := ""
		if model.Thinks {
			thinking = "{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}"
		}
		check.Write(t, home, "weights.gguf", string(model.weights()))
		check.Write(t, home, "Modelfile", fmt.Sprintf("FROM ./weights.gguf\nPARAMETER num_thread 1\n"+
			`TEMPLATE """{{ range .Messages }}[{{ .Role }}]%s{{ .Content }} {{ end }}[assistant]"""`+"\n", thinking))
		Run(t, ollama("create", model.Name)).Want(t, 0)
	}
	return server
}

// killRunners ends those that have loaded a model from that home. They have process groups of their own, and can outlive a killed server.
func killRunners(home string) {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range commands {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), "--model\x00"+home+"/") {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			_ = syscall.Kill(pid, syscall.SIGKILL) // It may have just ended.
		}
	}
}
