package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"mcpd/pkg/git"
)

// inherit takes the two variables that git may know of. They are no settings, so the env file has no say.
func (g *Git) inherit(env environment) {
	g.SearchPath = cmp.Or(env["PATH"], env["Path"])
	if index := env["GIT_INDEX_FILE"]; index != "" {
		g.HookIndex, _ = filepath.Abs(index) // With no working directory there is no hook.
	}
}

func owners(into *[]string) parser {
	return func(value string) error {
		*into = splitList(value, ",")
		for _, owner := range *into {
			if !git.IsOwner(owner) {
				return fmt.Errorf("%q is no owner: want names of users or organisations, joined by commas, with no wildcard or repository", owner)
			}
		}
		return nil
	}
}

func gitHubHost(into *string) parser {
	return func(value string) error {
		parsed, err := url.Parse("https://" + value)
		if err != nil || parsed.Host != value || parsed.Hostname() == "" || strings.HasSuffix(value, ":") || strings.ContainsAny(value, "*=") {
			return errors.New("want host or host:port, with no https:// and no path")
		}
		*into = strings.TrimSuffix(strings.ToLower(value), ":443")
		return nil
	}
}

// headerWord is a token, which must not be able to end its header.
func headerWord(into *string) parser {
	return func(value string) error {
		if *into = value; strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return errors.New("want the token alone, in ASCII with no spaces")
		}
		return nil
	}
}

// identityPart is a name or an address, from which git would drop these characters unasked.
func identityPart(into *string) parser {
	return func(value string) error {
		if *into = value; strings.ContainsAny(value, "<>") || strings.ContainsFunc(value, unicode.IsControl) {
			return errors.New("want one line, with no < or >")
		}
		return nil
	}
}

func (s *Settings) existingFile(into *string) parser {
	return func(value string) error {
		if err := s.localPath(into)(value); err != nil {
			return err
		}
		if info, err := os.Stat(*into); err != nil || info.IsDir() {
			return errors.New("there is no such file that this user can open")
		}
		return nil
	}
}
