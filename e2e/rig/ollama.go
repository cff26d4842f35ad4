package rig

import (
	"fmt"
	"os"
	"os/exec"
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
