package postgres

import (
	"slices"
	"strings"

	"mcpd/pkg/database/sqltext"
)

// The ways in which a statement can use a name.
const (
	asObject   = "object" // a relation or a type
	asType     = "type"   // a type, even if it is a table's row type
	asCall     = "call"
	asOperator = "operator"
	// asField is x.name, which calls name(x) if x has no such field. asRowField is the same where x must be a row.
	asField    = "field"
	asRowField = "row field"
)

// mention is a name that the catalog is asked about. With no schema, it is looked for along the search path.
type mention struct{ use, schema, name string }

// impliedOperators are those that a keyword stands for.
var impliedOperators = map[string][]string{
	"like": {"~~", "!~~"}, "ilike": {"~~*", "!~~*"}, "similar": {"~", "!~"}, "between": {"<", "<=", ">", ">="}, "!=": {"<>"},
	"in": {"=", "<>"}, "case": {"="}, "nullif": {"="}, "distinct": {"="}, "using": {"="}, "natural": {"="}, "cycle": {"=", "<>"},
}

// reserved are the commonest of the words that can name nothing. Not asking about them is only quicker.
var reserved = []string{"select", "from", "where", "and", "or", "not", "null", "as", "on", "in", "group", "order", "limit", "desc", "case", "when", "then", "else", "end"}

// mentionsOf lists all that a statement could be naming. It errs towards too much: only the server knows which is which.
func mentionsOf(tokens sqltext.Tokens) (mentions []mention) {
	seen := map[mention]bool{}
	add := func(use, schema, name string) {
		// In a single-byte encoding, the server folds more than ASCII.
		for _, m := range []mention{{use, schema, name}, {use, lowerBeyondASCII(schema), lowerBeyondASCII(name)}} {
			if !seen[m] {
				seen[m], mentions = true, append(mentions, m)
			}
		}
	}
	scalars := callsInFrom(tokens)
	for i, token := range tokens {
		schema, qualified := "", false
		if qualifier, ok := tokens.Qualifier(i); ok {
			schema, qualified = folded(qualifier), true
		}
		for _, name := range impliedOperators[token.Key] {
			add(asOperator, "", name)
		}
		if token.Kind == sqltext.Symbol && strings.Contains(operatorBytes, token.Text[:1]) {
			add(asOperator, schema, token.Text)
		}
		if !token.IsName() || token.Is(reserved...) {
			continue
		}
		add(asObject, schema, folded(token))
		if mayBeType(tokens, i) {
			add(asType, schema, folded(token))
		}
		switch {
		case tokens.IsCall(i):
			add(asCall, schema, folded(token))
		case qualified && !scalars && !tokens.At(i-3).Is("."):
			add(asRowField, "", folded(token))
		case tokens.At(i - 1).Is("."):
			add(asField, "", folded(token))
		}
	}
	return mentions
}

// mayBeType is false only where a name plainly is a table or a column.
func mayBeType(tokens sqltext.Tokens, i int) bool {
	if tokens.At(i + 1).Is(".") {
		return false
	}
	// In t 'text', t('text') and x.t, a table's name stands for its row type.
	if tokens.At(i+1).Kind == sqltext.String || tokens.IsCall(i) || tokens.At(i-2).Is(")", "]") && tokens.At(i-1).Is(".") {
		return true
	}
	for tokens.At(i - 1).Is(".") {
		i -= 2
	}
	before := tokens.At(i - 1)
	return before.Is("::") || (before.IsName() && !before.Is("from", "join", "only", "table", "select", "where", "and", "or", "on"))
}

func folded(name sqltext.Token) string {
	if name.Kind == sqltext.Word {
		return sqltext.LowerASCII(name.Text)
	}
	return name.Text
}

func lowerBeyondASCII(name string) string {
	if sqltext.LowerASCII(name) != name {
		return name
	}
	return strings.ToLower(name)
}

// callsInFrom reports whether a FROM list may hold a function, whose alias can stand for a value that is not a row.
func callsInFrom(tokens sqltext.Tokens) bool {
	var inFrom [sqltext.MaxDepth + 2]bool
	for i, token := range tokens {
		switch {
		case token.Is("("):
			inFrom[token.Depth+1] = inFrom[token.Depth]
		case tokens.At(i - 1).Is("as"):
		case token.Is("from"):
			inFrom[token.Depth] = true
		case token.Is("select", "where", "group", "order", "having"):
			inFrom[token.Depth] = false
		case inFrom[token.Depth] && (strings.HasPrefix(token.Key, "current_") || token.Is("user", "session_user", "system_user", "localtime", "localtimestamp")):
			return true
		case inFrom[token.Depth] && tokens.IsCall(i) && !token.Is("join", "on", "using", "as", "and", "or", "in", "lateral"):
			return true
		}
	}
	return false
}

// buildsValues reports whether a statement spells a row, an array or a range. The
// server may read that as a column's type, and then runs the checks of the domains in it.
func buildsValues(tokens sqltext.Tokens) bool {
	for i, token := range tokens {
		switch before := tokens.At(i - 1); {
		case token.Is("row") && tokens.IsCall(i):
			return true
		case token.Kind == sqltext.String:
			text := strings.TrimSpace(token.Text)
			continued := tokens.At(i+1).Kind == sqltext.String
			if (text == "" && (continued || token.Size > len(token.Text)+2)) || strings.IndexAny(text, "({[") == 0 {
				return true
			}
		case token.Is("(") && (!before.IsName() || before.Is("select", "distinct", "all", "then", "else", "when", "variadic")):
			inside := tokens.Inside(i)
			hasComma := slices.ContainsFunc(inside, func(t sqltext.Token) bool { return t.Is(",") && t.Depth == token.Depth+1 })
			if hasComma && !inside[0].Is("select", "with") {
				return true
			}
		}
	}
	return false
}
