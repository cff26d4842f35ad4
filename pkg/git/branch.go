package git

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxRefBytes = 255
	heads       = "refs/heads/"
	tracked     = "refs/remotes/origin/"
)

// CheckBranch wants a plain name: one that git takes, and cannot read as an option, a refspec or another ref.
func CheckBranch(branch string) error {
	if !isRefName(branch) || plainBranch(branch) != branch || strings.EqualFold(branch, "HEAD") {
		return fmt.Errorf("%.100q is refused as a branch. Give a plain name such as fix/typo, with no refs/ or origin/ before it", branch)
	}
	return nil
}

// CheckUnprotected refuses main, master, develop and the other branches that are named, however they are spelt.
func CheckUnprotected(branch string, others ...string) error {
	plain := plainBranch(branch[strings.LastIndexByte(branch, ':')+1:])
	protected := append([]string{"main", "master", "develop"}, others...)
	if slices.ContainsFunc(protected, func(name string) bool { return strings.EqualFold(name, plain) }) {
		return fmt.Errorf("%.100q is refused: main, master, develop and the default branch are protected. Use a branch of its own for the work", branch)
	}
	return nil
}

// plainBranch takes off whatever can stand before a branch's name and still mean that branch.
func plainBranch(branch string) string {
	for _, prefix := range []string{"+", "refs/", "heads/", "remotes/", "origin/"} {
		if len(branch) >= len(prefix) && strings.EqualFold(branch[:len(prefix)], prefix) {
			return plainBranch(branch[len(prefix):])
		}
	}
	return branch
}

// isRefName follows git check-ref-format, and also refuses a leading - or + and characters that cannot be seen.
func isRefName(name string) bool {
	if name == "@" || len(name) > maxRefBytes || !isWord(name) || name[0] == '+' || strings.HasSuffix(name, ".") ||
		strings.ContainsAny(name, `~^?*[\`) || strings.Contains(name, "..") || strings.Contains(name, "@{") {
		return false
	}
	return !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock")
	})
}

// isWord reports whether a text is free of what would make it an option, a path in a commit, or more than one value.
func isWord(text string) bool {
	return text != "" && text[0] != '-' && utf8.ValidString(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r == ':' || r == ' ' || !unicode.IsPrint(r) })
}
