package config

import (
	"testing"

	"mcpd/internal/check"
)

func TestTheUsersGitConfiguration(t *testing.T) {
	for _, c := range []struct {
		system, user, ignore string
		crlf                 bool
	}{
		{ignore: ".config/git/ignore"},
		{system: "[core]\n\tautocrlf = true\n", ignore: ".config/git/ignore", crlf: true},
		{system: "[core]\nautocrlf = true", user: "[core]\nautocrlf = false", ignore: ".config/git/ignore"},
		{user: "\uFEFF[Core]\r\n\tAutoCRLF = Input ; why\r\n\r\n\texcludesFile = \"~/my #1\" # mine\r\n", ignore: "my #1", crlf: true},
		{user: "[core] autocrlf\nexcludesfile=~/a b\n[other]\nexcludesfile = ~/no\n[core \"sub\"]\nautocrlf = no", ignore: "a b", crlf: true},
		{user: "[core]\n# excludesfile = ~/no\n[include]\npath = dotfiles/git\npath = ~/absent", ignore: "included"},
		{user: "[include]\npath = .gitconfig\n[core]\nexcludesfile = ~/loop", ignore: "loop"},
	} {
		home := t.TempDir()
		check.Write(t, home, ".gitconfig", c.user)
		check.Write(t, home, "dotfiles/git", "[core]\nexcludesfile = ~/included\n")
		check.Write(t, home, "Git/etc/gitconfig", c.system)
		s := load(t, "HOME="+home, "ProgramFiles="+home)
		check.Equal(t, s.GlobalGitIgnore(), home+"/"+c.ignore)
		check.Equal(t, s.GitNormalizesCRLF(), c.crlf)
	}
}
