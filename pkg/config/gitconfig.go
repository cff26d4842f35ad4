package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"mcpd/internal/lazy"
)

// maxGitIncludes is git's own limit on how deep its configuration may include.
const maxGitIncludes = 10

// GlobalGitIgnore returns where the user's global ignore rules are: git's
// core.excludesFile, else its default place. The file may not exist.
func (s *Settings) GlobalGitIgnore() string {
	path := filepath.Join(s.gitFolder(), "ignore")
	_ = s.localPath(&path)(s.gitCore("excludesfile")) // A relative one is not global.
	return path
}

// GitNormalizesCRLF reports whether the user's core.autocrlf is on, as Git for Windows sets it.
func (s *Settings) GitNormalizesCRLF() bool {
	return slices.Contains([]string{"true", "input", "yes", "on", "1"}, strings.ToLower(s.gitCore("autocrlf")))
}

func (s *Settings) gitFolder() string {
	return filepath.Join(cmp.Or(s.environment["XDG_CONFIG_HOME"], filepath.Join(s.home, ".config")), "git")
}

// gitCore returns a key of [core] from the system's and the user's configuration. Git itself is never shown those files.
func (s *Settings) gitCore(key string) (value string) {
	system, global := "/etc/gitconfig", []string{filepath.Join(s.gitFolder(), "config"), filepath.Join(s.home, ".gitconfig")}
	if programs := cmp.Or(s.environment["ProgramFiles"], s.environment["PROGRAMFILES"]); programs != "" {
		system = filepath.Join(programs, "Git", "etc", "gitconfig")
	}
	if named := s.environment["GIT_CONFIG_GLOBAL"]; named != "" {
		global = []string{named}
	}
	for _, path := range append([]string{cmp.Or(s.environment["GIT_CONFIG_SYSTEM"], system)}, global...) {
		// With no home it would be relative, and a cloned repository could plant it.
		if filepath.IsAbs(path) {
			value = cmp.Or(s.gitCoreIn(path, key, 0), value)
		}
	}
	return value
}

// gitLine is a section, a key with a bare or a quoted value, or both.
var gitLine = lazy.Regexp(`^\s*(?:\[([^]]*)\])?\s*(?:([\w-]+)\s*(=)?\s*(?:"([^"]*)"|([^#;]*)))?`)

func (s *Settings) gitCoreIn(path, key string, depth int) (found string) {
	content, _ := readText(path) // Few people have them all.
	section := ""
	for line := range strings.Lines(content) {
		parts := gitLine().FindStringSubmatch(line)
		section = cmp.Or(parts[1], section)
		value := strings.ReplaceAll(parts[4]+strings.TrimSpace(parts[5]), `\\`, `\`)
		switch name := strings.ToLower(section + "." + parts[2]); {
		case name == "core."+key && parts[3] == "":
			found = "true"
		case name == "core."+key:
			found = value
		case name == "include.path" && depth < maxGitIncludes:
			if value = s.expandHome(value); !filepath.IsAbs(value) {
				value = filepath.Join(filepath.Dir(path), value)
			}
			found = cmp.Or(s.gitCoreIn(value, key, depth+1), found)
		}
	}
	return found
}
