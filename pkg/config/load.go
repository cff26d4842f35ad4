package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

const (
	connectionPrefix = "MCPD_DB_"
	fileSuffix       = "_FILE"
)

// Load reads the settings from environ, as os.Environ gives it, and then from the
// env file: envFile, else MCPD_ENV_FILE, else the one in the user's configuration
// folder. The error names every bad setting.
func Load(environ []string, envFile string) (*Settings, error) {
	s, env, fromFile, err := readSources(environ, envFile)
	s.Git.inherit(env)
	problems := []error{err}

	known := map[string]bool{}
	for _, setting := range s.declared(env, fromFile) {
		problems = append(problems, s.apply(setting, env, fromFile))
		known[setting.Name], known[setting.Name+fileSuffix] = true, setting.Secret
	}
	for _, name := range slices.Sorted(maps.Keys(fromFile)) {
		if !known[name] {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s sets %s, which is not a setting. Check its spelling", s.EnvFile, name))
		}
	}
	if s.StateDir == "" {
		s.StateDir = filepath.Join(s.stateHome(env), "mcpd")
	}
	return s, errors.Join(append(problems, s.check()...)...)
}

// LoadCloudflare reads accessctl's settings alone: it is what mends the server's, so those must not stop it.
func LoadCloudflare(environ []string, envFile string) (*Settings, error) {
	s, env, fromFile, err := readSources(environ, envFile)
	for _, setting := range s.cloudflareSettings() {
		err = errors.Join(err, s.apply(setting, env, fromFile))
	}
	return s, err
}

func readSources(environ []string, envFile string) (s *Settings, env, fromFile environment, err error) {
	env = environment{}
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); strings.TrimSpace(value) != "" {
			env[name] = strings.TrimSpace(value)
		}
	}
	s = &Settings{environment: env, home: cmp.Or(env["HOME"], env["USERPROFILE"])}
	fromFile, err = s.loadEnvFile(env, cmp.Or(envFile, env["MCPD_ENV_FILE"]))
	return s, env, fromFile, err
}

func (s *Settings) loadEnvFile(env environment, named string) (environment, error) {
	usual := filepath.Join(s.configHome(env), "mcpd", "mcpd.env")
	// With no home it would be relative, and a cloned repository could plant it.
	if !filepath.IsAbs(usual) {
		usual = ""
	}
	path := cmp.Or(named, usual)
	s.keepPrivate(usual)
	s.keepPrivate(named)
	fromFile, err := readEnvFile(path)
	if named == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if s.EnvFile = path; err != nil {
		return fromFile, fmt.Errorf("env file: %w", err)
	}
	return fromFile, nil
}

func (s *Settings) keepPrivate(path string) {
	if absolute, err := filepath.Abs(path); err == nil && path != "" {
		s.private = append(s.private, absolute)
	}
}

// declared returns the table's settings, and one more for each connection that is named.
func (s *Settings) declared(sources ...environment) (settings []Setting) {
	for _, group := range s.groups() {
		settings = append(settings, group.Settings...)
	}
	var names []string
	for _, source := range sources {
		for name := range source {
			if strings.HasPrefix(name, connectionPrefix) {
				names = append(names, strings.TrimSuffix(name, fileSuffix))
			}
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		settings = append(settings, Setting{Name: name, Secret: true, parse: s.connection(name)})
	}
	return settings
}

// apply parses a setting from the first source that has it.
func (s *Settings) apply(setting Setting, sources ...environment) error {
	value, err := s.lookUp(setting, sources)
	if err != nil {
		return err
	}
	if value = cmp.Or(value, setting.Default); value == "" {
		return nil
	}
	switch err := setting.parse(value); {
	case err == nil:
		return nil
	case setting.Secret:
		return fmt.Errorf("%s: %w", setting.Name, err)
	default:
		return fmt.Errorf("%s=%s: %w", setting.Name, value, err)
	}
}

func (s *Settings) lookUp(setting Setting, sources []environment) (string, error) {
	fileName := setting.Name + fileSuffix
	if setting.Secret {
		for _, source := range sources {
			s.keepPrivate(s.expandHome(source[fileName]))
		}
	}
	for _, source := range sources {
		value, file := source[setting.Name], s.expandHome(source[fileName])
		switch {
		case setting.Secret && file != "" && value != "":
			return "", fmt.Errorf("%s and %s are both set. Keep one", setting.Name, fileName)
		case setting.Secret && file != "":
			return readSecret(fileName, file)
		case value != "":
			return value, nil
		}
	}
	return "", nil
}

func readSecret(name, path string) (string, error) {
	content, err := readText(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if content = strings.TrimSpace(content); content == "" || strings.Contains(content, "\n") {
		return "", fmt.Errorf("%s: %s must hold the value alone, on one line", name, path)
	}
	return content, nil
}
