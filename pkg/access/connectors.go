package access

import "slices"

const (
	defaultConnector = "claude"
	claudeRedirect   = "https://claude.ai/api/mcp/auth_callback"
)

// connector is an MCP client that signs in by OAuth.
type connector struct {
	name string
	// uris are its redirect URIs on the web. The first is the one it uses today.
	uris []string
	// A desktop program comes back to a port of its own machine, which only a switch can allow.
	needsLocalhost, needsLoopback bool
}

var connectors = []connector{
	{name: defaultConnector, uris: []string{claudeRedirect, "https://claude.com/api/mcp/auth_callback"}},
	{name: "chatgpt", uris: []string{"https://chatgpt.com/connector/oauth/*", "https://chatgpt.com/connector_platform_oauth_redirect"}},
	{name: "cursor", uris: []string{"https://www.cursor.com/agents/mcp/oauth/callback"}, needsLocalhost: true},
	{name: "vscode", uris: []string{"https://vscode.dev/redirect"}, needsLoopback: true},
}

// ConnectorNames lists the values of --client.
func ConnectorNames() (names []string) {
	for _, c := range connectors {
		names = append(names, c.name)
	}
	return names
}

func connectorNamed(name string) (found connector, known bool) {
	if at := slices.Index(ConnectorNames(), name); at >= 0 {
		return connectors[at], true
	}
	return found, false
}

func (c connector) isAllowedBy(uris []string) bool { return slices.Contains(uris, c.uris[0]) }

func (c connector) flag() string {
	if c.needsLoopback {
		return "--allow-loopback"
	}
	return "--allow-localhost"
}
