package git

import (
	"cmp"
	"strings"

	"mcpd/pkg/source"
)

// Remotes lists where the repository fetches from and pushes to.
func (r *Repo) Remotes() (string, error) {
	err := r.disarmed()
	var out strings.Builder
	for _, s := range r.own {
		rest, isRemote := strings.CutPrefix(s.key, "remote.")
		for _, kind := range []setting{{".url", ""}, {".pushurl", " (push)"}} {
			if name, ok := strings.CutSuffix(rest, kind.key); ok && isRemote {
				out.WriteString(source.Printable(withoutCredentials(name)+" "+withoutCredentials(s.value)+kind.value) + "\n")
			}
		}
	}
	return cmp.Or(out.String(), "There are no remotes.\n"), err
}

// withoutCredentials drops a URL's user too, and its query, since either can be a token.
// It goes by text, as a password with a / or a # in it does not parse.
func withoutCredentials(url string) string {
	scheme, rest, ok := strings.Cut(url, "://")
	if scheme += "://"; !ok {
		scheme, rest = "", url
	}
	if helper, _, ok := strings.Cut(url, "::"); ok && (helper == "ext" || helper == "fd") {
		return helper + "::(a command, not shown)"
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && rest[:at] != "git" && !strings.HasPrefix(url, "/") {
		if strings.Contains(rest[:at], "?") && !strings.Contains(rest[at:], "/") {
			at = -1
		}
		rest = rest[at+1:]
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + rest
}
