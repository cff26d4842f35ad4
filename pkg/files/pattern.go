package files

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gobwas/glob"

	"mcpd/internal/lazy"
)

// These keep matching fast whatever the pattern.
const (
	maxPatternBytes = 1024
	maxAlternatives = 128
)

// A step matches one name of a path. A walk carries the set of steps that the
// next name could match, so it opens only folders that can hold a match and never backtracks.
type step struct {
	// rule is shared by the steps of one pattern.
	rule *rule
	// next is nil for the last name.
	next *step
	// anyDepth is **, and deep is set for it and for every step after it.
	anyDepth, deep bool
	text           string
	// wildcard is nil for a plain name.
	wildcard *glob.Pattern
}

// rule is what a whole pattern means once it matches.
type rule struct{ foldersOnly, negated bool }

func (s *step) matches(name string) bool {
	return s.anyDepth || s.text == name || (s.wildcard != nil && s.wildcard.Match(name))
}

// after is the step for the names inside a folder that s matched, or nil.
func (s *step) after() *step {
	if s.anyDepth {
		return s
	}
	return s.next
}

// activate adds a step to a set, and for ** also the step after it, since ** may match no folder.
func activate(set []*step, s *step) []*step {
	for i := len(set) - 1; i >= 0 && set[i].rule == s.rule; i-- {
		if set[i] == s {
			return set
		}
	}
	if set = append(set, s); s.anyDepth {
		return activate(set, s.next)
	}
	return set
}

// HasWildcard reports whether a path could be a glob.
func HasWildcard(name string) bool { return strings.ContainsAny(name, "*?[{") }

// compileGlob returns the first steps of a case-insensitive glob. A final slash asks for folders only.
func compileGlob(pattern string) ([]*step, error) {
	if len(pattern) > maxPatternBytes {
		return nil, fmt.Errorf("it is over the limit of %d bytes", maxPatternBytes)
	}
	alternatives, err := expandBraces(fold(pattern))
	if err != nil {
		return nil, err
	}
	var set []*step
	for _, alternative := range alternatives {
		// People write **.go for **/*.go.
		first, err := compileSteps(strings.ReplaceAll(alternative, "**.", "**/*."), &rule{})
		if err != nil {
			return nil, err
		}
		set = activate(set, first)
	}
	return set, nil
}

// compileSteps compiles a pattern in which braces are plain characters.
func compileSteps(pattern string, meaning *rule) (*step, error) {
	pattern, meaning.foldersOnly = strings.CutSuffix(pattern, "/")
	head := &step{}
	last := head
	add := func(s *step) {
		s.rule, s.deep = meaning, last.deep || s.anyDepth
		last.next, last = s, s
	}
	if pattern == "**" || strings.HasSuffix(pattern, "/**") {
		pattern += "/*"
	}
	for name := range strings.SplitSeq(pattern, "/") {
		switch {
		case name == "..":
			return nil, errors.New("a pattern cannot go up with ..; start it from that folder")
		case name == "" || name == "." || (name == "**" && last.anyDepth):
		case name == "**":
			add(&step{anyDepth: true})
		case !strings.ContainsAny(name, `*?[\`):
			add(&step{text: name})
		default:
			wildcard, err := glob.Compile(globSyntax(name))
			if err != nil {
				return nil, fmt.Errorf("%q is malformed: close each [ with ], or write \\[ for the character", name)
			}
			add(&step{text: name, wildcard: wildcard})
		}
	}
	if head.next == nil || last.anyDepth {
		add(&step{text: "*", wildcard: glob.MustCompile("*")})
	}
	return head.next, nil
}

// globSyntax rewrites one name's pattern for gobwas/glob, whose classes hold one range or a list, but not both.
func globSyntax(name string) string {
	return globToken().ReplaceAllStringFunc(name, func(token string) string {
		switch token[0] {
		case '*':
			return "*"
		case '{', '}':
			return `\` + token
		case '[':
			return listClass([]rune(token[1 : len(token)-1]))
		}
		return token
	})
}

var globToken = lazy.Regexp(`\\.|\*+|[{}]|\[[^\]]+\]`)

func listClass(class []rune) string {
	const widestListed = 256
	var list strings.Builder
	list.WriteByte('[')
	if class[0] == '!' || class[0] == '^' {
		list.WriteByte('!')
		class = class[1:]
	}
	if len(class) == 3 && class[1] == '-' {
		return list.String() + string(class) + "]"
	}
	for i := 0; i < len(class); i++ {
		low, high := class[i], class[i]
		if i+2 < len(class) && class[i+1] == '-' {
			high, i = class[i+2], i+2
		}
		if high-low > widestListed {
			return "[" // Malformed, which is reported; a shortened list would miss names in silence.
		}
		for r := low; r <= high; r++ {
			list.WriteString(`\` + string(r))
		}
	}
	return list.String() + "]"
}

// expandBraces turns a{b,c} into ab and ac, so that alternatives may hold slashes.
func expandBraces(pattern string) ([]string, error) {
	var done []string
	for todo := []string{pattern}; len(todo) > 0; todo = todo[1:] {
		before, choices, after := firstBraces(todo[0])
		if choices == nil {
			done = append(done, todo[0])
		}
		for _, choice := range choices {
			todo = append(todo, before+choice+after)
		}
		if len(done)+len(todo)-1 > maxAlternatives {
			return nil, fmt.Errorf("its braces give more than %d alternatives", maxAlternatives)
		}
	}
	return done, nil
}

func firstBraces(pattern string) (before string, choices []string, after string) {
	depth, start := 0, 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				before, start = pattern[:i], i+1
			}
		case c == ',' && depth == 1:
			choices, start = append(choices, strings.TrimSpace(pattern[start:i])), i+1
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				return before, append(choices, strings.TrimSpace(pattern[start:i])), pattern[i+1:]
			}
		}
	}
	return "", nil, ""
}
