package config

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
)

// GlobalGitIgnore returns where the user's global ignore rules are: git's
// core.excludesFile, else its default place. The file may not exist.
func (s *Settings) GlobalGitIgnore() string {
	excludesFile := regexp.MustCompile(`(?im)^\s*excludesfile\s*=\s*"?([^"\r\n#;]*[^"\s#;])`)
	gitFolder := filepath.Join(cmp.Or(s.xdgConfigHome, filepath.Join(s.home, ".config")), "git")
	path := filepath.Join(gitFolder, "ignore")
	for _, name := range []string{filepath.Join(gitFolder, "config"), filepath.Join(s.home, ".gitconfig")} {
		content, _ := os.ReadFile(name) // Most people have only one of the two.
		for _, found := range excludesFile.FindAllSubmatch(content, -1) {
			_ = s.localPath(&path)(string(found[1])) // A relative one is not global.
		}
	}
	return path
}
