// Package connect writes the configuration that lets an MCP client start or reach mcpd.
package connect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// serverName is what every client knows mcpd by.
const serverName = "mcpd"

// The clients.
const (
	ClaudeCode    = "claude-code"
	ClaudeDesktop = "claude-desktop"
	Cursor        = "cursor"
	VSCode        = "vscode"
)

// Names lists the clients.
func Names() []string { return []string{ClaudeCode, ClaudeDesktop, Cursor, VSCode} }

// Places says where this user's programs keep their configuration.
type Places struct {
	Home string
	// Config is the system's folder for it, such as %APPDATA%.
	Config string
	// Claude is CLAUDE_CONFIG_DIR, if that is set.
	Claude string
	// NixStore is where Nix keeps what it may collect, and State is mcpd's state folder.
	NixStore, State string
}

// Client is an MCP client on this machine.
type Client struct {
	Name string
	// File is its configuration, and key the object in it that lists the servers.
	File, key string
	places    Places
}

// Find returns the named client.
func Find(name string, places Places) (Client, error) {
	client := Client{Name: name, key: "mcpServers", places: places}
	switch name {
	case ClaudeCode:
		client.File = filepath.Join(cmp.Or(places.Claude, places.Home), ".claude.json")
	case ClaudeDesktop:
		client.File = filepath.Join(places.Config, "Claude", "claude_desktop_config.json")
	case Cursor:
		client.File = filepath.Join(places.Home, ".cursor", "mcp.json")
	case VSCode:
		client.File, client.key = filepath.Join(places.Config, "Code", "User", "mcp.json"), "servers"
	default:
		return Client{}, fmt.Errorf("there is no client %q. The clients are: %s", name, strings.Join(Names(), ", "))
	}
	return client, nil
}

// Server is mcpd's entry in a client's configuration.
type Server struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// Stdio returns the entry that starts mcpd with the given settings.
func (c Client) Stdio(settings map[string]string) (Server, error) {
	program, err := c.places.server()
	server := Server{Command: program, Env: maps.Clone(settings)}
	if c.Name == VSCode {
		server.Type = "stdio"
	}
	// Claude Code waits half an hour, and for longer while there is progress.
	if c.Name == ClaudeCode {
		server.Env["MCPD_CALL_WAIT"] = cmp.Or(settings["MCPD_CALL_WAIT"], "20m")
	}
	return server, err
}

// HTTP returns the entry that reaches a running mcpd http. The token may be empty.
func (c Client) HTTP(url, token string) (Server, error) {
	if c.Name == ClaudeDesktop {
		return c.places.bridge(url, token)
	}
	server := Server{Type: "http", URL: url}
	if token != "" {
		server.Headers = map[string]string{"Authorization": "Bearer " + token}
	}
	return server, nil
}

// Snippet is the configuration as text to paste: a command for Claude Code, and JSON for the others.
func (c Client) Snippet(server Server) (string, error) {
	if c.Name == ClaudeCode {
		return commandLine(slices.Concat([]string{"claude"}, addArguments(server))), nil
	}
	text, err := encode(map[string]map[string]Server{c.key: {serverName: server}}, "")
	return string(text), err
}

// Install puts the entry in the client's configuration, and says what it did.
func (c Client) Install(ctx context.Context, server Server) (done []string, err error) {
	file, err := c.open()
	if err != nil {
		return nil, err
	}
	old := file.entry(c.key)
	if lost := server.inherit(old); len(lost) > 0 {
		done = append(done, "the new entry has no place for "+strings.Join(lost, ", ")+". The backup has them")
	}
	var steps []string
	if c.Name == ClaudeCode {
		steps, err = c.installInClaudeCode(ctx, file, old, server)
	} else {
		steps, err = file.install(c.key, server)
	}
	if steps == nil {
		return nil, err
	}
	return append(done, steps...), err
}

// InstalledRoots returns FILE_ROOTS of the entry that the client has now, if any.
func (c Client) InstalledRoots() string {
	file, _ := c.open() // Install reports what is wrong with it.
	return file.entry(c.key).Env["FILE_ROOTS"]
}

// startsMcpd is false for an entry that reaches a running one.
func (s *Server) startsMcpd() bool {
	return strings.TrimSuffix(filepath.Base(s.Command), ".exe") == serverName
}

// inherit takes on what the user added to the old entry by hand, and names the settings that it cannot.
func (s *Server) inherit(old Server) (lost []string) {
	if s.startsMcpd() && old.startsMcpd() {
		s.Args = old.Args
	}
	for _, name := range slices.Sorted(maps.Keys(old.Env)) {
		switch _, replaced := s.Env[name]; {
		case replaced, !old.startsMcpd() && (name == authorizationVariable || name == "PATH"):
		case s.startsMcpd():
			s.Env[name] = old.Env[name]
		default:
			lost = append(lost, name)
		}
	}
	return lost
}

func (s *Server) holdsToken() bool {
	return s.Headers["Authorization"]+s.Env[authorizationVariable] != ""
}
