// Package config turns the environment and the env file into checked Settings,
// and Settings into the Grants of each way in. No other package reads the environment.
package config

import (
	"net/url"
	"time"

	"mcpd/pkg/files"
)

// Settings is everything that the user can set.
type Settings struct {
	Ollama     Ollama
	Files      Files
	Git        Git
	SQL        SQL
	Posts      Posts
	HTTP       HTTP
	Cloudflare Cloudflare

	CallWait           time.Duration
	StateDir           string
	AuditRetentionDays int

	// EnvFile is the env file that was read, if any.
	EnvFile string
	// Warnings are about settings that work but may not be what was meant.
	Warnings []string
	// private holds the paths of the env file and of every NAME_FILE secret.
	private     []string
	environment environment
	home        string
}

// Ollama says where the models are and how they are used.
type Ollama struct {
	URL                      *url.URL
	DefaultModel, DeepModel  string
	NumCtx                   int
	Timeout, MaxDuration     time.Duration
	MaxConcurrency, MaxQueue int
	AllowCloud               bool
}

// Files holds the granted folders. An unset one is the zero Folder.
type Files struct {
	Roots, HTTPRoots []files.Folder
	// Project is the folder that Claude Code was started in.
	Project files.Folder
	Output  files.Folder
}

// Git covers clones and GitHub.
type Git struct {
	CloneRoot                    files.Folder
	AllowedOwners                []string
	AllowWrite, AllowGitHubWrite bool
	UserName, UserEmail          string
	Timeout, MaxDuration         time.Duration
	Token, Host, CAFile          string
	// SearchPath is PATH, and HookIndex the GIT_INDEX_FILE that git gives a hook.
	SearchPath, HookIndex string
}

// SQL covers the databases.
type SQL struct {
	// Connections are in order of name.
	Connections    []Connection
	Timeout        time.Duration
	AllowFunctions []string
}

// Connection is one MCPD_DB_<NAME>. Its URL may hold a password.
type Connection struct{ Name, URL string }

// Posts covers the blog.
type Posts struct {
	Dir     string
	BaseURL *url.URL
	Zone    *time.Location
}

// HTTP covers mcpd http.
type HTTP struct {
	Listen                                  string
	AllowedHosts                            []string
	Token                                   string
	AccessTeamDomain, AccessAudience        string
	AccessEmails                            []string
	AllowFiles, AllowWrites, AllowAnonymous bool
	Databases                               []string
}

// Cloudflare is for accessctl.
type Cloudflare struct {
	APIToken, AccountID, ZoneID string
	BaseURL                     *url.URL
}
