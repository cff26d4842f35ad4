package config

import (
	"strings"
	"testing"

	"mcpd/internal/check"
)

const (
	someTeam  = "CF_ACCESS_TEAM_DOMAIN=example.cloudflareaccess.com"
	someToken = "MCP_AUTH_TOKEN=0123456789abcdef"
	anonymous = "HTTP_ALLOW_ANONYMOUS=true"
)

func loadHTTP(t *testing.T, settings string) (*Settings, error) {
	t.Helper()
	return Load(append(strings.Split(settings, " & "), "HOME="+t.TempDir()), "")
}

func TestBadHTTPSettingsStopTheStart(t *testing.T) {
	for settings, want := range map[string]string{
		someTeam:          "CF_ACCESS_AUD: Access needs it",
		"CF_ACCESS_AUD=a": "CF_ACCESS_TEAM_DOMAIN: Access needs it",
		"CF_ACCESS_ALLOWED_EMAILS=me@example.com":              "CF_ACCESS_AUD: Access needs it",
		"CF_ACCESS_ALLOWED_EMAILS=,":                           "whole addresses",
		"CF_ACCESS_ALLOWED_EMAILS=*@example.com":               "whole addresses",
		"CF_ACCESS_TEAM_DOMAIN=example":                        "such as example.cloudflareaccess.com",
		"CF_ACCESS_TEAM_DOMAIN=http://example.com":             "want a host name",
		anonymous + " & " + someToken:                          "MCP_AUTH_TOKEN needs it",
		anonymous + " & " + someTeam:                           "CF_ACCESS_TEAM_DOMAIN needs it",
		anonymous + " & HTTP_ALLOW_FILES=1":                    "HTTP_ALLOW_FILES needs it",
		anonymous + " & HTTP_ALLOW_WRITES=1":                   "HTTP_ALLOW_WRITES needs it",
		anonymous + " & HTTP_DATABASES=shop":                   "HTTP_DATABASES needs it",
		anonymous + " & HTTP_FILE_ROOTS=" + t.TempDir():        "HTTP_FILE_ROOTS needs it",
		"HTTP_DATABASES=shop":                                  "Set MCPD_DB_SHOP",
		"HTTP_DATABASES=mysql://me:hunter2@db/shop":            "want the names",
		"MCPD_LISTEN=3000":                                     "want host:port",
		"MCPD_LISTEN=localhost:70000":                          "want host:port",
		"MCPD_LISTEN=http://localhost:3000":                    "want host:port",
		"ALLOWED_HOSTS=https://mcp.example.com":                "no scheme",
		"ALLOWED_HOSTS=*":                                      "wildcard",
		"MCP_AUTH_TOKEN=hunter2 & ALLOWED_HOSTS=a.example":     "too easy to guess",
		"MCP_AUTH_TOKEN=xxxxxxxxxxxxxxxxxxxx & MCPD_LISTEN=:1": "too easy to guess",
		"MCP_AUTH_TOKEN=Bearer hunter2-0123456789":             "the token alone",
	} {
		_, err := loadHTTP(t, settings)
		if check.Fails(t, err, want); err != nil {
			check.Lacks(t, err.Error(), "hunter2")
		}
	}
}

func TestHostsAreMatchedWhole(t *testing.T) {
	settings, err := loadHTTP(t, "ALLOWED_HOSTS=MCP.example.com:443, fd00::1 & CF_ACCESS_AUD=a & CF_ACCESS_TEAM_DOMAIN=https://Team.example.com/")
	check.OK(t, err)
	check.Equal(t, settings.HTTP.AccessTeamDomain, "team.example.com")
	for host, want := range map[string]bool{
		"localhost:3000": true, "127.0.0.1": true, "[::1]:1": true, "mcp.Example.com.": true, "mcp.example.com:8443": true, "[fd00::1]:80": true,
		"": false, "0.0.0.0": false, "localhost.example.com": false, "127.0.0.1.example.com": false, "x.mcp.example.com": false, "example.com": false,
	} {
		if settings.HTTP.Allows(host) != want {
			t.Errorf("Allows(%q) is not %v", host, want)
		}
	}
}

func TestTheGrantsTable(t *testing.T) {
	everything := "FILE_ROOTS=" + t.TempDir() + " & OUTPUT_DIR=" + t.TempDir() + " & CLONE_ROOT=" + t.TempDir() + " & POSTS_DIR=" + t.TempDir() +
		" & GIT_ALLOWED_OWNERS=example & GIT_ALLOW_WRITE=1 & GITHUB_ALLOW_WRITE=1 & MCPD_DB_SHOP=sqlite:///shop.db & MCPD_DB_PAY=sqlite:///pay.db"
	for more, want := range map[string]string{
		anonymous:             "",
		someToken:             "searching posts",
		"HTTP_ALLOW_FILES=1":  "reading files, reading git, reading GitHub, searching posts",
		"HTTP_ALLOW_WRITES=1": "saving, searching posts",
		"HTTP_DATABASES=Shop": "querying databases, searching posts, shop",
		"HTTP_ALLOW_FILES=1 & HTTP_ALLOW_WRITES=1": "reading files, saving, reading git, cloning, reading GitHub, searching posts",
	} {
		settings, err := loadHTTP(t, everything+" & "+more)
		check.OK(t, err)
		grants := settings.Grants(settings.HTTP.Way())
		var on []string
		for _, feature := range grants.Features() {
			if feature.On {
				on = append(on, feature.Name)
			}
		}
		for _, connection := range grants.Connections {
			on = append(on, connection.Name)
		}
		check.Equal(t, strings.Join(on, ", "), want)
		check.Equal(t, len(grants.Policy.Roots) > 0, grants.Files.On)
	}
}
