package config

// Setting declares one setting. Parsing, NAME_FILE and the reference page all come from it.
type Setting struct {
	Name string
	// Default is parsed when the setting is unset.
	Default string
	// Unset says what happens when there is no value and no Default.
	Unset   string
	Meaning string
	// Secret settings can be given as NAME_FILE, and their values stay out of messages.
	Secret bool
	parse  parser
}

// Group is the settings of one feature.
type Group struct {
	Title    string
	Settings []Setting
}

// Reference lists every setting, for the documentation.
func Reference() []Group { return new(Settings).groups() }

func (s *Settings) groups() []Group {
	return []Group{
		{"Ollama", s.ollamaSettings()},
		{"Files and state", s.fileSettings()},
		{"Git and GitHub", s.gitSettings()},
		{"Databases", s.sqlSettings()},
		{"Posts", s.postsSettings()},
		{"HTTP", s.httpSettings()},
		{"accessctl", s.cloudflareSettings()},
	}
}

func (s *Settings) ollamaSettings() []Setting {
	o := &s.Ollama
	return []Setting{
		{Name: "OLLAMA_URL", Unset: "from `OLLAMA_HOST`", parse: webURL(&o.URL), Secret: true,
			Meaning: "Where Ollama is. A user and password in it are sent as Basic authentication"},
		{Name: "OLLAMA_HOST", Default: "127.0.0.1:11434", parse: ollamaHost(&o.URL),
			Meaning: "Ollama's own setting, read as Ollama reads it"},
		{Name: "DEFAULT_MODEL", Unset: "the newest installed local chat model", parse: text(&o.DefaultModel),
			Meaning: "For chat; alias `fast`. The automatic choice is kept for as long as that model is installed"},
		{Name: "DEEP_MODEL", Unset: "`DEFAULT_MODEL`", parse: text(&o.DeepModel),
			Meaning: "For reviews and errors; alias `deep`"},
		{Name: "OLLAMA_NUM_CTX", Unset: "the Modelfile's, else 16384", parse: number(&o.NumCtx, 256, 1<<24),
			Meaning: "The context window, in tokens. Never above the model's trained length"},
		{Name: "OLLAMA_TIMEOUT", Default: "5m", parse: duration(&o.Timeout),
			Meaning: "How long Ollama may be silent. Waiting behind another request of ours is not silence"},
		{Name: "OLLAMA_MAX_DURATION", Default: "50m", parse: duration(&o.MaxDuration),
			Meaning: "How long one generation may take"},
		{Name: "OLLAMA_MAX_CONCURRENCY", Default: "2", parse: number(&o.MaxConcurrency, 1, 256),
			Meaning: "Generations at once, over all processes that share the state folder"},
		{Name: "OLLAMA_MAX_QUEUE", Default: "8", parse: number(&o.MaxQueue, 0, 100_000),
			Meaning: "MCP calls that may wait in one server. `mcpctl` always waits"},
		{Name: "OLLAMA_ALLOW_CLOUD", Default: "false", parse: boolean(&o.AllowCloud),
			Meaning: "Allows models that Ollama forwards off the machine"},
		{Name: "MCPD_CALL_WAIT", Default: "45s", parse: durationOrZero(&s.CallWait),
			Meaning: "When an MCP generation becomes a job. 0 is never"},
	}
}

func (s *Settings) fileSettings() []Setting {
	f := &s.Files
	return []Setting{
		{Name: "FILE_ROOTS", Unset: "`CLAUDE_PROJECT_DIR`", parse: s.roots(&f.Roots),
			Meaning: "Readable folders, joined by `;`"},
		{Name: "CLAUDE_PROJECT_DIR", parse: s.project(&f.Project),
			Meaning: "Set by Claude Code. Not used over HTTP, nor if it is the home folder or above it"},
		{Name: "OUTPUT_DIR", parse: s.folder(&f.Output),
			Meaning: "The only place where answers are saved. It is readable too"},
		{Name: "MCPD_STATE_DIR", Unset: "`mcpd` in the user's state folder", parse: s.localPath(&s.StateDir),
			Meaning: "The audit log, cache, job results, locks and generated token"},
		{Name: "AUDIT_RETENTION_DAYS", Default: "30", parse: number(&s.AuditRetentionDays, 1, 36_500),
			Meaning: "How long audit files are kept"},
	}
}

func (s *Settings) gitSettings() []Setting {
	g := &s.Git
	return []Setting{
		{Name: "CLONE_ROOT", parse: s.folder(&g.CloneRoot), Meaning: "Where clones go. It is readable too"},
		{Name: "GIT_ALLOWED_OWNERS", parse: owners(&g.AllowedOwners), Meaning: "Whose repositories may be cloned or asked about"},
		{Name: "GIT_ALLOW_WRITE", Default: "false", parse: boolean(&g.AllowWrite), Meaning: "Turns on `git_write`, but never over HTTP"},
		{Name: "GITHUB_ALLOW_WRITE", Default: "false", parse: boolean(&g.AllowGitHubWrite), Meaning: "Turns on `github_write`, but never over HTTP"},
		{Name: "GIT_USER_NAME", parse: identityPart(&g.UserName), Meaning: "Needed to commit"},
		{Name: "GIT_USER_EMAIL", parse: identityPart(&g.UserEmail), Meaning: "Needed to commit"},
		{Name: "GIT_TIMEOUT", Default: "2m", parse: duration(&g.Timeout), Meaning: "How long git may be silent, and how long a request to GitHub may take"},
		{Name: "GIT_MAX_DURATION", Default: "10m", parse: duration(&g.MaxDuration), Meaning: "How long one git command, or the download of a log, may take"},
		{Name: "GITHUB_MCP_TOKEN", Secret: true, parse: headerWord(&g.Token), Meaning: "For private repositories, logs and writes"},
		{Name: "GITHUB_HOST", Default: "github.com", parse: gitHubHost(&g.Host), Meaning: "`host[:port]` of GitHub Enterprise"},
		{Name: "GITHUB_CA_FILE", parse: s.existingFile(&g.CAFile), Meaning: "Certificates to trust for that host"},
	}
}

func (s *Settings) sqlSettings() []Setting {
	return []Setting{
		{Name: connectionPrefix + "<NAME>", Secret: true,
			Meaning: "A database's URL, exposed as the connection `<name>`. A final `_FILE` always means a file"},
		{Name: "MCPD_SQL_TIMEOUT", Default: "30s", parse: duration(&s.SQL.Timeout), Meaning: "How long a query may take"},
		{Name: "MCPD_SQL_ALLOW_FUNCTIONS", parse: list(&s.SQL.AllowFunctions), Meaning: "Your own functions, views and remote tables that queries may use unchecked, as `name` or `schema.name`"},
	}
}

func (s *Settings) postsSettings() []Setting {
	return []Setting{
		{Name: "POSTS_DIR", parse: s.existingFolder(&s.Posts.Dir), Meaning: "A folder of Markdown posts"},
		{Name: "POSTS_BASE_URL", parse: webURL(&s.Posts.BaseURL), Meaning: "The address under which they are published. It may hold `{slug}`, `{year}` and the like"},
		{Name: "TZ", Default: "Local", parse: s.Posts.zone, Meaning: "The time zone of post dates that give none, such as `Asia/Tokyo`"},
	}
}

func (s *Settings) httpSettings() []Setting {
	h := &s.HTTP
	return []Setting{
		{Name: "MCPD_LISTEN", Default: "127.0.0.1:3000", parse: listenAddress(&h.Listen), Meaning: "The address of `mcpd http`"},
		{Name: "ALLOWED_HOSTS", parse: hosts(&h.AllowedHosts), Meaning: "Host names to answer to, besides the loopback names"},
		{Name: "MCP_AUTH_TOKEN", Secret: true, Unset: "generated, if no authentication is set", parse: bearerToken(&h.Token),
			Meaning: "The bearer token, of 16 characters or more. A generated one is in the file `token` in the state folder"},
		{Name: "CF_ACCESS_TEAM_DOMAIN", parse: teamDomain(&h.AccessTeamDomain), Meaning: "Such as `example.cloudflareaccess.com`"},
		{Name: "CF_ACCESS_AUD", parse: text(&h.AccessAudience), Meaning: "The Access application's audience tag"},
		{Name: "CF_ACCESS_ALLOWED_EMAILS", Unset: "whoever the Access policy admits", parse: callers(&h.AccessEmails),
			Meaning: "Who may come in through Access: addresses, and the client IDs of service tokens"},
		{Name: "HTTP_ALLOW_FILES", Default: "false", parse: boolean(&h.AllowFiles), Meaning: "Grants files and repositories over HTTP"},
		{Name: "HTTP_FILE_ROOTS", Unset: "`FILE_ROOTS`", parse: s.roots(&s.Files.HTTPRoots), Meaning: "The roots over HTTP"},
		{Name: "HTTP_ALLOW_WRITES", Default: "false", parse: boolean(&h.AllowWrites), Meaning: "Grants saving over HTTP, and with files, cloning"},
		{Name: "HTTP_DATABASES", parse: list(&h.Databases), Meaning: "The connections granted over HTTP"},
		{Name: "HTTP_ALLOW_ANONYMOUS", Default: "false", parse: boolean(&h.AllowAnonymous),
			Meaning: "No authentication at all. An error beside any setting that needs it"},
	}
}

func (s *Settings) cloudflareSettings() []Setting {
	c := &s.Cloudflare
	return []Setting{
		{Name: "CLOUDFLARE_API_TOKEN", Secret: true, parse: text(&c.APIToken), Meaning: "A token that may edit Access applications"},
		{Name: "CLOUDFLARE_ACCOUNT_ID", parse: text(&c.AccountID), Meaning: "The account that owns the application"},
		{Name: "CLOUDFLARE_ZONE_ID", parse: text(&c.ZoneID), Meaning: "The zone, for an application that a zone owns"},
		{Name: "CLOUDFLARE_BASE_URL", Default: "https://api.cloudflare.com/client/v4", parse: webURL(&c.BaseURL), Meaning: "Cloudflare's API"},
	}
}
