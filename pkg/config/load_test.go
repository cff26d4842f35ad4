package config

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpd/internal/check"
	"mcpd/pkg/files"
)

func load(t *testing.T, env ...string) *Settings {
	t.Helper()
	settings, err := Load(append([]string{"HOME=" + t.TempDir()}, env...), "")
	check.OK(t, err)
	return settings
}

func TestEveryBadSettingIsNamed(t *testing.T) {
	_, err := Load([]string{
		"HOME=" + t.TempDir(), "OLLAMA_TIMEOUT=soon", "OLLAMA_NUM_CTX=0", "OLLAMA_ALLOW_CLOUD=maybe", "FILE_ROOTS=/no/such/folder",
		"OUTPUT_DIR=relative", "OLLAMA_URL=ftp://u:hunter2@h", "GITHUB_MCP_TOKEN_FILE=/no/such/file",
	}, "")
	check.Fails(t, err, "OLLAMA_TIMEOUT=soon", "OLLAMA_NUM_CTX", "OLLAMA_ALLOW_CLOUD", "FILE_ROOTS", "OUTPUT_DIR", "OLLAMA_URL", "GITHUB_MCP_TOKEN_FILE")
	check.Lacks(t, err.Error(), "hunter2")
}

func TestDurations(t *testing.T) {
	s := load(t, "OLLAMA_TIMEOUT=1500", "OLLAMA_MAX_DURATION=90s", "MCPD_CALL_WAIT=0")
	check.Equal(t, []time.Duration{s.Ollama.Timeout, s.Ollama.MaxDuration, s.CallWait}, []time.Duration{1500 * time.Millisecond, 90 * time.Second, 0})
}

func TestOllamaHost(t *testing.T) {
	for host, want := range map[string]string{
		"": "http://127.0.0.1:11434", "myhost": "http://myhost:11434", "http://myhost": "http://myhost", "0.0.0.0": "http://127.0.0.1:11434",
		":9": "http://127.0.0.1:9", "::": "http://[::1]:11434", "[::1]:9": "http://[::1]:9", "https://h/base": "https://h/base",
	} {
		check.Equal(t, load(t, "OLLAMA_HOST="+host).Ollama.URL.String(), want)
	}
	check.Equal(t, load(t, "OLLAMA_HOST=a", "OLLAMA_URL=http://b:1").Ollama.URL.String(), "http://b:1")
}

func TestEnvFile(t *testing.T) {
	home := t.TempDir()
	secret := check.Write(t, home, "secret", "\uFEFFfrom-file\r\n")
	path := check.Write(t, home, ".config/mcpd/mcpd.env", strings.Join([]string{
		"\uFEFF# comment", "", "export default_model = a # why", "DEEP_MODEL=loses", `GIT_USER_NAME="pa$S\n # x" # why`,
		"GIT_USER_EMAIL=a#b", "GITHUB_MCP_TOKEN_FILE=~/secret", "OUTPUT_DIR= # none", "FILE_ROOT=/typo",
	}, "\r\n"))
	s := load(t, "HOME="+home, "DEEP_MODEL=wins")
	check.Equal(t, []string{s.Ollama.DefaultModel, s.Ollama.DeepModel, s.Git.UserName, s.Git.UserEmail, s.Git.Token, s.Files.Output.Local},
		[]string{"a", "wins", `pa$S\n # x`, "a#b", "from-file", ""})
	check.Has(t, strings.Join(s.Warnings, ""), "FILE_ROOT, which is not a setting")
	check.Has(t, strings.Join(s.Grants(Stdio).Policy.Private, " "), path, secret, s.StateDir)

	_, err := Load([]string{"HOME=" + home}, check.Write(t, home, "bad.env", "A=1\nTOKEN=\"hunter2\n"))
	check.Fails(t, err, "bad.env:2")
	check.Lacks(t, err.Error(), "hunter2")
	_, err = Load([]string{"HOME=" + home}, filepath.Join(home, "missing.env"))
	check.Fails(t, err, "missing.env")
}

func TestRoots(t *testing.T) {
	home, a := t.TempDir(), t.TempDir()
	project := filepath.Dir(check.Write(t, home, "k=v/f", ""))
	roots := func(way Way, env ...string) []files.Folder {
		return load(t, append(env, "HOME="+home, "HTTP_ALLOW_FILES=true")...).Grants(way).Policy.Roots
	}
	plain := []files.Folder{{Shown: project, Local: project}}
	check.Equal(t, roots(Stdio, `FILE_ROOTS= C:\dev=`+a+"; ~/k=v ;"), []files.Folder{{Shown: `C:\dev`, Local: a}, plain[0]})
	check.Equal(t, roots(Stdio, "CLAUDE_PROJECT_DIR="+project), plain)
	check.Equal(t, roots(Authenticated, "CLAUDE_PROJECT_DIR="+project), nil)
	check.Equal(t, roots(Authenticated, "FILE_ROOTS="+a, "HTTP_FILE_ROOTS="+project), plain)
	for _, tooWide := range []string{home, filepath.Dir(home), "/"} {
		check.Equal(t, roots(Stdio, "CLAUDE_PROJECT_DIR="+tooWide), nil)
	}
	check.Has(t, strings.Join(load(t, "FILE_ROOTS="+a, "OUTPUT_DIR="+a+"/out").Warnings, ""), "OUTPUT_DIR is inside")
}

func TestGrants(t *testing.T) {
	everything := []string{
		"FILE_ROOTS=" + t.TempDir(), "OUTPUT_DIR=" + t.TempDir(), "CLONE_ROOT=" + t.TempDir(), "POSTS_DIR=" + t.TempDir(),
		"GIT_ALLOWED_OWNERS=a", "GIT_ALLOW_WRITE=1", "GITHUB_ALLOW_WRITE=1", "MCPD_DB_SHOP=sqlite:///shop.db",
	}
	on := func(way Way, env ...string) string {
		var names []string
		for _, feature := range load(t, append(env, everything...)...).Grants(way).Features() {
			if feature.On {
				names = append(names, feature.Name)
			}
		}
		return strings.Join(names, ", ")
	}
	check.Equal(t, on(Stdio), "reading files, saving, reading git, cloning, writing to git, reading GitHub, writing to GitHub, querying databases, searching posts")
	check.Equal(t, on(Authenticated), "searching posts")
	check.Equal(t, on(Authenticated, "HTTP_ALLOW_FILES=1"), "reading files, reading git, reading GitHub, searching posts")
	all := []string{"HTTP_ALLOW_FILES=1", "HTTP_ALLOW_WRITES=1", "HTTP_DATABASES=Shop"}
	check.Equal(t, on(Authenticated, all...), "reading files, saving, reading git, cloning, reading GitHub, querying databases, searching posts")
	check.Equal(t, on(Anonymous, all...), "")
}
