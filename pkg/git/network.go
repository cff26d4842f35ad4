package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

func (c *Clone) url() string { return "https://" + c.git.Host + "/" + c.name.String() + ".git" }

// talk runs a command that reaches GitHub. It is given the URL itself, so that no remote's settings apply.
func (c *Clone) talk(ctx context.Context, verb string, options []string, refs ...string) ([]byte, error) {
	if err := c.disarmed(); err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(c.own, redirects); at >= 0 {
		return nil, fmt.Errorf("git %s is refused: the configuration of %s sets %s, which could send the token or the code elsewhere. Remove it from .git/config there",
			verb, c.folder.Name, c.git.scrub(withoutCredentials(c.own[at].key)))
	}
	command := command{
		args: slices.Concat([]string{verb}, options, []string{"--", c.url()}, refs), env: []string{"GIT_ALLOW_PROTOCOL=https"}, progress: c.progress,
		// After a redirect, git would send the same header to the new host.
		settings: []setting{{"http.followRedirects", "false"}, {"push.pushOption", ""}},
	}
	if c.git.Token != "" {
		command.settings = append(command.settings, setting{"http.https://" + c.git.Host + "/.extraHeader", "Authorization: Basic " + c.git.basicToken()})
	}
	if c.git.CAFile != "" {
		command.env = append(command.env, "GIT_SSL_CAINFO="+c.git.CAFile)
	}
	out, err := c.do(ctx, command)
	return out, c.explain(err)
}

// redirects reports whether a key can change where or how git connects. These cannot be
// outranked, since git prefers the more specific URL to the later setting.
func redirects(s setting) bool {
	section, rest, _ := strings.Cut(s.key, ".")
	switch section {
	case "url":
		return true
	case "http":
		return !slices.Contains([]string{"postbuffer", "version", "lowspeedlimit", "lowspeedtime"}, rest)
	case "remote":
		return strings.Contains(rest, ":") || strings.HasSuffix(rest, ".promisor")
	}
	return s.key == "fetch.bundleuri" || s.key == "extensions.partialclone"
}

// explain adds the next step to the common failures.
func (c *Clone) explain(err error) error {
	exit, ok := errors.AsType[*exitError](err)
	if !ok {
		return err
	}
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(exit.complaint, phrase) })
	}
	missing, unknownUser := says("' not found"), says("could not read Username", "Authentication failed", "error: 401")
	switch {
	case c.git.Token == "" && unknownUser && exit.verb == "push":
		return errors.New("a push needs a token. Set GITHUB_MCP_TOKEN to one with Contents: write")
	case missing, c.git.Token == "" && unknownUser:
		return NotFound(c.name.String(), c.git.Token != "")
	case unknownUser:
		return ErrBadToken
	case says("error: 403"):
		return fmt.Errorf("%w\nThe token needs Contents: read to fetch %s, and write to push", err, c.name)
	case says("error: 30"):
		return fmt.Errorf("%s has moved, and redirects are not followed. Use its new name", c.name)
	case says("certificate"):
		return fmt.Errorf("%w\nIf %s has a private authority, set GITHUB_CA_FILE", err, c.git.Host)
	case says("unable to access"):
		return fmt.Errorf("%w\nCheck the network and GITHUB_HOST", err)
	}
	return err
}

// ErrBadToken is GitHub's refusal of the token itself.
var ErrBadToken = errors.New("GitHub refused the token. It may have expired: set GITHUB_MCP_TOKEN to a new one")

// NotFound words a 404, which GitHub also gives for what the caller may not see.
func NotFound(what string, hasToken bool) error {
	if hasToken {
		return fmt.Errorf("%s was not found. Check the spelling; a private repository that the token does not cover looks the same", what)
	}
	return fmt.Errorf("%s was not found. Check the spelling; without a token a private repository looks the same, so for one of those set GITHUB_MCP_TOKEN", what)
}

// remoteRefs is what GitHub says of some refs.
type remoteRefs struct {
	exists map[string]bool
	// branchOf holds the branch that each symbolic ref, such as HEAD, stands for.
	branchOf map[string]string
}

// lookUp asks GitHub for its default branch, and for the given refs.
func (c *Clone) lookUp(ctx context.Context, refs ...string) (remoteRefs, error) {
	out, err := c.talk(ctx, "ls-remote", []string{"--symref"}, append(refs, "HEAD")...)
	remote := remoteRefs{exists: map[string]bool{}, branchOf: map[string]string{}}
	for line := range strings.Lines(string(out)) {
		value, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if branch, ok := strings.CutPrefix(value, "ref: "+heads); ok {
			remote.branchOf[ref] = branch
		} else {
			remote.exists[ref] = true
		}
	}
	return remote, err
}

func (c *Clone) fetch(ctx context.Context, refspec string, options ...string) error {
	// Progress is also what tells a slow transfer from a dead one, and only index-pack gives it through a pipe.
	options = append(options, "--progress", "--keep", "--no-tags", "--no-prune-tags", "--no-recurse-submodules", "--no-write-fetch-head")
	_, err := c.talk(ctx, "fetch", options, refspec)
	return err
}
