package config

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"mcpd/pkg/files"
)

// Way is how a caller comes in.
type Way int

// The ways in.
const (
	Stdio Way = iota
	// Authenticated is HTTP with a token or an Access JWT.
	Authenticated
	// Anonymous is HTTP with no authentication.
	Anonymous
	// Shell is mcpctl acting for the person at the keyboard.
	Shell
	// ShellCall is mcpctl call, which keeps to the roots so that it can test a set-up.
	ShellCall
)

// IsHTTP reports whether the caller may be on another machine.
func (w Way) IsHTTP() bool { return w == Authenticated || w == Anonymous }

// IsMCP reports whether the caller is an MCP client, with its limits on time and size.
func (w Way) IsMCP() bool { return w == Stdio || w.IsHTTP() }

// Feature is something that a caller may or may not be granted.
type Feature struct {
	Name string `json:"name"`
	On   bool   `json:"on"`
	// Hint says what would turn it on.
	Hint string `json:"hint,omitempty"`
}

// Err is nil if the feature is on, and otherwise the refusal.
func (f Feature) Err() error {
	if f.On {
		return nil
	}
	return fmt.Errorf("%s is off: %s", f.Name, f.Hint)
}

func (f Feature) String() string {
	if f.On {
		return "on   " + f.Name
	}
	return "off  " + f.Name + ": " + f.Hint
}

// needs turns the feature off unless the condition holds. The first unmet need gives the hint.
func (f Feature) needs(met bool, hint string) Feature {
	if f.On && !met {
		f.On, f.Hint = false, hint
	}
	return f
}

// Grants is all that one way in may reach. What is not granted is neither listed nor callable.
type Grants struct {
	Way Way

	Files, Saving                                     Feature
	GitRead, Clone, GitWrite, GitHubRead, GitHubWrite Feature
	Databases, Posts                                  Feature

	// Policy guards every path. It has no roots unless Files is on.
	Policy files.Policy
	// Output is where answers are saved.
	Output files.Folder
	// Connections are the granted databases.
	Connections []Connection
}

// Features lists every feature, on or off.
func (g *Grants) Features() []Feature {
	return []Feature{g.Files, g.Saving, g.GitRead, g.Clone, g.GitWrite, g.GitHubRead, g.GitHubWrite, g.Databases, g.Posts}
}

// Grants computes what a way in may reach.
func (s *Settings) Grants(way Way) *Grants {
	g := &Grants{Way: way, Policy: s.policy(way), Output: s.Files.Output, Connections: s.connections(way)}
	if way == Shell && g.Output.Local == "" {
		cwd, _ := os.Getwd() // With none, saving is off.
		g.Output = files.Folder{Shown: cwd, Local: cwd}
	}
	local := !way.IsHTTP()
	feature := func(name string) Feature {
		return Feature{Name: name, On: true}.needs(way != Anonymous, "it needs authentication; unset HTTP_ALLOW_ANONYMOUS")
	}
	reading := func(name string) Feature {
		return feature(name).needs(local || s.HTTP.AllowFiles, "set HTTP_ALLOW_FILES=true")
	}
	writing := func(name string, allowed bool, setting string) Feature {
		return feature(name).needs(local, "it is never allowed over HTTP").needs(allowed, "set "+setting+"=true")
	}
	var (
		hasRoots     = g.Policy.Anywhere || len(g.Policy.Roots) > 0
		hasOwners    = len(s.Git.AllowedOwners) > 0
		hasCloneRoot = s.Git.CloneRoot.Local != ""
		mayWrite     = local || s.HTTP.AllowWrites
	)
	const (
		setRoots     = "set FILE_ROOTS"
		setOwners    = "set GIT_ALLOWED_OWNERS"
		setCloneRoot = "set CLONE_ROOT"
		setWrites    = "set HTTP_ALLOW_WRITES=true"
	)
	g.Files = reading("reading files").needs(hasRoots, setRoots)
	g.Saving = feature("saving").needs(mayWrite, setWrites).needs(g.Output.Local != "", "set OUTPUT_DIR")
	g.GitRead = reading("reading git").needs(hasRoots, setRoots)
	g.Clone = reading("cloning").needs(mayWrite, setWrites).needs(hasCloneRoot, setCloneRoot).needs(hasOwners, setOwners)
	g.GitWrite = writing("writing to git", s.Git.AllowWrite, "GIT_ALLOW_WRITE").needs(hasCloneRoot, setCloneRoot).needs(hasOwners, setOwners)
	g.GitHubRead = reading("reading GitHub").needs(hasOwners, setOwners)
	g.GitHubWrite = writing("writing to GitHub", s.Git.AllowGitHubWrite, "GITHUB_ALLOW_WRITE").needs(hasOwners, setOwners)
	g.Databases = feature("querying databases").
		needs(local || len(g.Connections) > 0, "name a connection in HTTP_DATABASES").
		needs(len(g.Connections) > 0, "set MCPD_DB_<NAME> to a database's URL")
	g.Posts = feature("searching posts").needs(s.Posts.Dir != "", "set POSTS_DIR")
	return g
}

func (s *Settings) policy(way Way) files.Policy {
	policy := files.Policy{
		Anywhere:     way == Shell,
		Private:      append(slices.Clone(s.private), s.StateDir),
		GlobalIgnore: s.GlobalGitIgnore,
	}
	var named []files.Folder
	switch {
	case !way.IsHTTP():
		named = s.stdioRoots()
	case way == Anonymous || !s.HTTP.AllowFiles:
		return policy
	case len(s.Files.HTTPRoots) > 0:
		named, policy.RootsSetting = s.Files.HTTPRoots, "HTTP_FILE_ROOTS"
	default:
		named = s.Files.Roots
	}
	for _, folder := range append(slices.Clone(named), s.Files.Output, s.Git.CloneRoot) {
		if folder.Local != "" && !slices.Contains(policy.Roots, folder) {
			policy.Roots = append(policy.Roots, folder)
		}
	}
	if len(named) == 1 || len(policy.Roots) == 1 {
		policy.Base = policy.Roots[0].Shown
	}
	return policy
}

func (s *Settings) stdioRoots() []files.Folder {
	if len(s.Files.Roots) == 0 && s.Files.Project.Local != "" {
		return []files.Folder{s.Files.Project}
	}
	return s.Files.Roots
}

func (s *Settings) connections(way Way) []Connection {
	return slices.DeleteFunc(slices.Clone(s.SQL.Connections), func(c Connection) bool {
		named := slices.ContainsFunc(s.HTTP.Databases, func(name string) bool { return strings.EqualFold(name, c.Name) })
		return way == Anonymous || (way == Authenticated && !named)
	})
}
