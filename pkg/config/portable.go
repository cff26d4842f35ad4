package config

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// Portable returns the settings that a client must pass to mcpd for it to run as
// it would from this shell, and the names of the secrets that were left out.
func (s *Settings) Portable() (env map[string]string, secrets []string) {
	env = map[string]string{}
	local := slices.Concat(s.httpSettings(), s.cloudflareSettings(), []Setting{{Name: "CLAUDE_PROJECT_DIR"}})
	for _, setting := range s.declared(s.environment) {
		name := setting.Name
		switch value, file := s.environment[name], s.environment[name+fileSuffix]; {
		case slices.ContainsFunc(local, func(other Setting) bool { return other.Name == name }):
		case setting.Secret && file != "":
			env[name+fileSuffix], _ = filepath.Abs(s.expandHome(file)) // It was just read by that path.
		case value == "":
		case setting.Secret && !isHarmlessURL(value):
			secrets = append(secrets, name)
		default:
			env[name] = value
		}
	}
	if s.EnvFile != "" {
		env["MCPD_ENV_FILE"], _ = filepath.Abs(s.EnvFile)
	}
	return env, secrets
}

func isHarmlessURL(value string) bool {
	parsed, err := url.Parse(value)
	return err == nil && strings.Contains(value, "://") && parsed.User == nil && parsed.RawQuery == ""
}
