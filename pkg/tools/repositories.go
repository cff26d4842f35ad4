package tools

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpd/pkg/config"
	"mcpd/pkg/files"
	"mcpd/pkg/git"
	"mcpd/pkg/github"
	"mcpd/pkg/redact"
	"mcpd/pkg/source"
)

func needsGit(g *config.Grants) config.Feature    { return g.GitRead }
func needsGitHub(g *config.Grants) config.Feature { return g.GitHubRead }

func (b *Toolbox) newGit() *git.Git {
	s := b.settings.Git
	options := git.Options{
		SearchPath: s.SearchPath, Timeout: s.Timeout, MaxDuration: s.MaxDuration, Guard: b.guard,
		GlobalIgnore: b.settings.GlobalGitIgnore, NormalizesCRLF: b.settings.GitNormalizesCRLF,
		Host: s.Host, Token: s.Token, CAFile: s.CAFile, CloneRoot: s.CloneRoot, UserName: s.UserName, UserEmail: s.UserEmail,
		LockDir: filepath.Join(b.settings.StateDir, "locks", "clones"),
	}
	// Only mcpctl runs as a hook. A server that one happened to start would keep an index that is long gone.
	if s.HookIndex != "" && !b.grants.Way.IsMCP() {
		cwd, _ := os.Getwd() // With none, no repository matches.
		options.HookIndex, options.HookFolder = s.HookIndex, files.Resolve(cwd)
	}
	return git.New(options)
}

func (b *Toolbox) newGitHub() *github.Client {
	s := b.settings.Git
	return github.New(github.Options{Host: s.Host, Token: s.Token, CAFile: s.CAFile, Owners: s.AllowedOwners, Timeout: s.Timeout, MaxDuration: s.MaxDuration})
}

// diagnoseGit warns of a git that is missing or too old, and of a setting that a granted write cannot do without.
func diagnoseGit(ctx context.Context, b *Toolbox) (warnings []string) {
	if b.grants.GitRead.On {
		if err := b.git.Check(ctx); err != nil {
			warnings = append(warnings, err.Error())
		}
	}
	s := b.settings.Git
	if b.grants.GitWrite.On && (s.UserName == "" || s.UserEmail == "") {
		warnings = append(warnings, "git_write cannot commit until GIT_USER_NAME and GIT_USER_EMAIL are set")
	}
	if (b.grants.GitWrite.On || b.grants.GitHubWrite.On) && s.Token == "" {
		warnings = append(warnings, "nothing can be pushed or posted to GitHub until GITHUB_MCP_TOKEN is set")
	}
	return warnings
}

// isClone tells owner/repo from a folder's path. A URL counts too, so that it is refused as one.
func isClone(repo string) bool {
	return !files.IsAbs(repo) && !strings.HasPrefix(repo, ".") && (strings.Count(repo, "/") == 1 || strings.Contains(repo, ":"))
}

// openRepo opens a clone by its name, or any repository by a folder in it.
func (c *call) openRepo(ctx context.Context, repo string, account *source.Set) (*git.Repo, error) {
	if !isClone(repo) {
		return c.git.Open(ctx, repo, account)
	}
	name, err := git.Owners(c.settings.Git.AllowedOwners).Parse(repo)
	if err != nil {
		return nil, &RefusalError{Err: fmt.Errorf("%w. For a folder, give its full path", err)}
	}
	return c.git.OpenClone(ctx, name, account)
}

// onClone checks a caller's owner/repo, for work that changes a clone.
func (c *call) onClone(repo string) (git.Call, error) {
	name, err := git.Owners(c.settings.Git.AllowedOwners).Parse(repo)
	if err != nil {
		return git.Call{}, &RefusalError{Err: err}
	}
	return git.Call{Name: name, Progress: c.Progress, Account: &source.Set{}}, nil
}

// onGitHub checks a caller's owner/repo, for requests to GitHub.
func (c *call) onGitHub(repo string, account *source.Set) (*github.Repo, error) {
	found, err := c.github.Repo(repo, account)
	if err != nil {
		return nil, &RefusalError{Err: err}
	}
	return found, nil
}

// accounted makes a result of what git or GitHub gave, redacted like any other text.
func accounted(text string, account *source.Set, err error) (Result, error) {
	if err != nil {
		return Result{}, err
	}
	clean, hits := redact.Text(strings.ToValidUTF8(text, "\uFFFD"))
	if len(hits) > 0 {
		account.Note("redacted " + source.Count(len(hits), "credential"))
	}
	return Result{Body: Text(clean), Notes: account.Notes(), Incomplete: len(account.Unread()) > 0}, nil
}

// opArgument says whether an argument was given, and which ops take it and need it.
type opArgument struct {
	name          string
	given         bool
	takes, needed string
}

// checkOp refuses a call that lacks what its op needs, and notes an argument that its op has no use for.
func checkOp(op string, account *source.Set, arguments ...opArgument) error {
	for _, a := range arguments {
		needed := slices.Contains(strings.Fields(a.needed), op)
		switch {
		case needed && !a.given:
			return &RefusalError{Err: fmt.Errorf("%s needs %s", op, a.name)}
		case a.given && !needed && !slices.Contains(strings.Fields(a.takes), op):
			account.Note(fmt.Sprintf("%s has no use for %s, which was ignored", op, a.name))
		}
	}
	return nil
}
