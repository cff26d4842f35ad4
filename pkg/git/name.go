package git

import (
	"fmt"
	"slices"
	"strings"

	"mcpd/pkg/files"
)

// Name is a repository on GitHub. Both parts are safe in a path and in a URL.
type Name struct{ Owner, Repo string }

func (n Name) String() string { return n.Owner + "/" + n.Repo }

// Owners are the users and organisations whose repositories are granted.
type Owners []string

// Parse checks an owner/repo.
func (o Owners) Parse(text string) (Name, error) {
	owner, repo, _ := strings.Cut(text, "/")
	switch {
	case strings.Contains(text, ":"):
		return Name{}, fmt.Errorf("%.100q is refused: give owner/repo, never a URL", withoutCredentials(text))
	case strings.HasSuffix(strings.ToLower(repo), ".git"):
		return Name{}, fmt.Errorf("%.100q is refused: give owner/repo without .git", text)
	case !IsOwner(owner) || !isRepo(repo):
		return Name{}, fmt.Errorf("%.100q is refused: give owner/repo, in letters, digits, _, - and single dots, with no - first and no device's name", text)
	case !o.Allow(owner):
		return Name{}, fmt.Errorf("the owner %q is not allowed; allowed: %s. The user can add one to GIT_ALLOWED_OWNERS", owner, o)
	}
	return Name{Owner: owner, Repo: repo}, nil
}

// Allow reports whether an owner is granted. As on GitHub, letter case does not count.
func (o Owners) Allow(owner string) bool {
	return slices.ContainsFunc(o, func(allowed string) bool { return strings.EqualFold(allowed, owner) })
}

func (o Owners) String() string {
	if len(o) == 0 {
		return "none"
	}
	return strings.Join(o, ", ")
}

// IsOwner reports whether a text can be the name of a user or an organisation.
func IsOwner(text string) bool { return isRepo(text) && !strings.Contains(text, ".") }

func isRepo(text string) bool {
	const longest, letters = 100, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
	// Windows drops a final dot, which would make "x.git." a .git ending.
	return text != "" && len(text) <= longest && strings.Trim(text, letters) == "" && text[0] != '-' &&
		!strings.Contains(text, "..") && !strings.HasSuffix(text, ".") && !files.IsDeviceName(text)
}
