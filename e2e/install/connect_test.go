package install

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tailscale/hujson"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/connect"
)

func entryIn(t *testing.T, text, key string) connect.Server {
	t.Helper()
	plain, err := hujson.Standardize([]byte(text))
	check.OK(t, err)
	var config map[string]json.RawMessage
	check.OK(t, json.Unmarshal(plain, &config))
	var servers map[string]connect.Server
	check.OK(t, json.Unmarshal(config[key], &servers))
	return servers["mcpd"]
}

// launch starts an entry as Claude Desktop does: in /, with next to no environment.
func launch(t *testing.T, u *rig.User, server connect.Server) *rig.Client {
	t.Helper()
	command := exec.Command(server.Command, server.Args...)
	command.Dir, command.Env = "/", []string{"HOME=" + u.Home, "GORACE=atexit_sleep_ms=0"}
	for name, value := range server.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	return rig.NewClient(t, &mcp.CommandTransport{Command: command})
}

func TestThePrintedConfigurationWorksAsPasted(t *testing.T) {
	for client, key := range map[string]string{"claude-desktop": "mcpServers", "cursor": "mcpServers", "vscode": "servers"} {
		u := rig.NewUser(t).Set("FILE_ROOTS=", "GITHUB_MCP_TOKEN=hunter2")
		u.Write("a.txt", "alpha")
		out := u.Run("mcpctl", "connect", client).Want(t, 0)
		check.Lacks(t, out.Stdout+out.Stderr, "hunter2")
		check.Has(t, launch(t, u, entryIn(t, out.Stdout, key)).Call("ollama_chat", `{"prompt":"Hi","files":["a.txt"]}`), "done_reason=stop")
	}
}

func TestTheHomeFolderIsNeverGrantedUnasked(t *testing.T) {
	u := rig.NewUser(t).Set("FILE_ROOTS=")
	command := u.Command("mcpctl", "connect", "cursor")
	command.Dir = u.Home
	check.Has(t, rig.Run(t, command).Want(t, 2).Stderr, "--root")
}

func TestOverHTTP(t *testing.T) {
	u := rig.NewUser(t)
	server := u.StartHTTP()
	u.Set("MCPD_LISTEN="+server.Address, "PATH="+filepath.Dir(rig.Need(t, "node"))+":"+os.Getenv("PATH"))
	direct := entryIn(t, u.Run("mcpctl", "connect", "vscode", "--http").Want(t, 0).Stdout, "servers")
	check.Equal(t, direct, connect.Server{Type: "http", URL: server.URL, Headers: map[string]string{"Authorization": "Bearer " + server.Token}})
	check.Lacks(t, u.Run("mcpctl", "connect", "cursor", "--url", "https://mcp.example.com/mcp").Want(t, 0).Stdout, server.Token)

	// This is what npx would fetch and run.
	bridge := entryIn(t, u.Run("mcpctl", "connect", "claude-desktop", "--http").Want(t, 0).Stdout, "mcpServers")
	bridge.Command, bridge.Args = filepath.Join(rig.Need(t, "npm", bridge.Args[1]), "node_modules", ".bin", "mcp-remote"), bridge.Args[2:]
	check.Has(t, launch(t, u, bridge).Call("ollama_chat", `{"prompt":"Hi"}`), "done_reason=stop")
}

func TestWriteKeepsWhatIsThere(t *testing.T) {
	u := rig.NewUser(t)
	const before = "\uFEFF{\r\n\t// mine\r\n\t\"servers\": {\r\n\t\t\"other\": {\"command\": \"x\"}, // also mine\r\n\t},\r\n\t\"inputs\": []\r\n}\r\n"
	dotfile, path := check.Write(t, u.Home, "dotfiles/mcp.json", before), filepath.Join(u.Home, ".config/Code/User/mcp.json")
	check.OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check.OK(t, os.Symlink(dotfile, path))
	check.OK(t, os.Chmod(dotfile, 0o640))

	u.Set("DEFAULT_MODEL=kept").Run("mcpctl", "connect", "vscode", "--write").Want(t, 0)
	u.Set("DEFAULT_MODEL=").Run("mcpctl", "connect", "vscode", "--write", "--root", u.Home).Want(t, 0)
	check.Has(t, u.Run("mcpctl", "connect", "vscode", "--write", "--root", u.Home).Want(t, 0).Stderr, "up to date")
	after := check.Read(t, dotfile)
	check.Has(t, after, "\t// mine\r\n", `"other": {"command": "x"}`, "// also mine\r\n", `"inputs": []`)
	env := entryIn(t, after, "servers").Env
	check.Equal(t, []string{env["FILE_ROOTS"], env["DEFAULT_MODEL"]}, []string{u.Home, "kept"})
	check.Equal(t, check.Read(t, dotfile+".bak"), before)
	info, err := os.Stat(path)
	check.OK(t, err)
	check.Equal(t, info.Mode().Perm(), 0o640)

	u.Run("mcpctl", "connect", "claude-desktop", "--write").Want(t, 0)
	created := check.Read(t, filepath.Join(u.Home, ".config/Claude/claude_desktop_config.json"))
	check.Equal(t, created, u.Run("mcpctl", "connect", "claude-desktop").Want(t, 0).Stdout)

	for _, broken := range []string{`{"servers": {`, `[]`, `{"servers": []}`} {
		check.Write(t, "", dotfile, broken)
		check.Has(t, u.Run("mcpctl", "connect", "vscode", "--write").Want(t, 1).Stderr, "left alone")
		check.Equal(t, check.Read(t, dotfile), broken)
	}
	check.Has(t, u.Set("NIX_STORE_DIR="+filepath.Dir(dotfile)).Run("mcpctl", "connect", "vscode", "--write").Want(t, 1).Stderr, "managed by Nix")
}

func TestWritingAgainLosesNothingInSilence(t *testing.T) {
	u := rig.NewUser(t).Set("FILE_ROOTS=")
	path := check.Write(t, u.Home, ".cursor/mcp.json",
		`{"mcpServers":{"mcpd":{"timeout":90,"command":"/old/mcpd","args":["--env-file","/e"],"env":{"FILE_ROOTS":"/chosen","DEFAULT_MODEL":"m"}}}}`)
	check.OK(t, os.Chmod(path, 0o644))
	check.Has(t, u.Run("mcpctl", "connect", "cursor", "--write").Want(t, 0).Stderr, "may still read /chosen")
	entry := entryIn(t, check.Read(t, path), "mcpServers")
	check.Equal(t, append(entry.Args, entry.Command, entry.Env["FILE_ROOTS"], entry.Env["DEFAULT_MODEL"]), []string{"--env-file", "/e", rig.Binary(t, "mcpd"), "/chosen", "m"})

	said := u.Run("mcpctl", "connect", "cursor", "--write", "--url", "127.0.0.1:4000").Want(t, 0).Stderr
	check.Has(t, said, "no place for DEFAULT_MODEL, FILE_ROOTS", "private")
	check.Has(t, check.Read(t, path), `"timeout":90`, `"http://127.0.0.1:4000/mcp"`)
	check.Equal(t, json.Valid([]byte(check.Read(t, path))), true)
	info, err := os.Stat(path)
	check.OK(t, err)
	check.Equal(t, info.Mode().Perm(), 0o600)
}

func TestClaudeCode(t *testing.T) {
	bin := filepath.Join(rig.Need(t, "npm", "@anthropic-ai/claude-code@2.1.358"), "node_modules", ".bin")
	unshare, err := exec.LookPath("unshare")
	check.OK(t, err)
	for _, install := range []string{`eval "$("$0" connect claude-code)"`, `"$0" connect claude-code --write; "$0" connect claude-code --write`} {
		u := rig.NewUser(t).Set("FILE_ROOTS=", "DEFAULT_MODEL=it's odd", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"PATH="+bin+":"+filepath.Dir(rig.Need(t, "node"))+":"+os.Getenv("PATH"))
		out := u.Run(unshare, offline("sh", "-ec", install+"; claude mcp list", rig.Binary(t, "mcpctl"))...).Want(t, 0)
		check.Has(t, out.Stdout, "mcpd: "+rig.Binary(t, "mcpd"))
		// Claude Code starts no server until a person has trusted the folder, so the test starts what it stored.
		entry := entryIn(t, check.Read(t, filepath.Join(u.Home, ".claude.json")), "mcpServers")
		check.Has(t, launch(t, u, entry).Call("ollama_list_models", `{}`), "stand-in")
		env := entry.Env
		check.Equal(t, []string{env["MCPD_CALL_WAIT"], env["DEFAULT_MODEL"], env["FILE_ROOTS"]}, []string{"20m", "it's odd", ""})
		if strings.Contains(install, "--write") {
			check.Has(t, check.Read(t, filepath.Join(u.Home, ".claude/agents/ollama-worker.md")), "name: ollama-worker")
		}
	}
}
