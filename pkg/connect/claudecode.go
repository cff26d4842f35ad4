package connect

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// subagent tells Claude when to delegate. Without it, Claude tends to ignore the server.
//
//go:embed ollama-worker.md
var subagent []byte

func addArguments(server Server) []string {
	args := []string{"mcp", "add", "--scope", "user", serverName}
	if server.URL != "" {
		args = append(args, "--transport", "http", server.URL)
	}
	for _, name := range slices.Sorted(maps.Keys(server.Headers)) {
		args = append(args, "--header", name+": "+server.Headers[name])
	}
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		args = append(args, "--env", name+"="+server.Env[name])
	}
	if server.Command != "" {
		args = append(append(args, "--", server.Command), server.Args...)
	}
	return args
}

// installInClaudeCode goes through its own command, since a running Claude Code rewrites the file.
func (c Client) installInClaudeCode(ctx context.Context, config configuration, old, server Server) (done []string, err error) {
	claude, err := exec.LookPath("claude")
	if err != nil {
		return nil, errors.New("claude is not on PATH. Install Claude Code, or run this without --write and paste")
	}
	run := func(args ...string) error {
		if output, err := exec.CommandContext(ctx, claude, args...).CombinedOutput(); err != nil {
			return fmt.Errorf("claude %s %s failed (%w): %s", args[0], args[1], err, strings.TrimSpace(string(output)))
		}
		return nil
	}
	if old.Command != "" || old.URL != "" {
		if done, err = config.backUp(); err == nil {
			err = run("mcp", "remove", "--scope", "user", serverName)
		}
	}
	if err == nil {
		err = run(addArguments(server)...)
	}
	if err != nil {
		return done, err
	}
	done = append(done, "added mcpd to Claude Code, for all of your projects")
	agent, err := c.places.read(filepath.Join(cmp.Or(c.places.Claude, filepath.Join(c.places.Home, ".claude")), "agents", "ollama-worker.md"))
	if err != nil {
		return done, err
	}
	wrote, err := agent.replace(subagent)
	return append(done, wrote...), err
}

// commandLine quotes for a Unix shell, or for PowerShell on Windows.
func commandLine(args []string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:="
	quote := `'\''`
	if runtime.GOOS == "windows" {
		quote = "''"
	}
	for i, arg := range args {
		// PowerShell takes a bare -- for itself.
		if strings.Trim(arg, plain) != "" || (arg == "--" && runtime.GOOS == "windows") {
			args[i] = "'" + strings.ReplaceAll(arg, "'", quote) + "'"
		}
	}
	return strings.Join(args, " ")
}
