package sqltext

import (
	"slices"
	"strings"

	"mcpd/pkg/database/engine"
)

var (
	queries = []string{"select", "with", "values", "table"}
	changes = []string{"insert", "update", "delete", "merge", "replace"}
	// otherVerbs are what else an EXPLAIN can be followed by.
	otherVerbs = []string{"create", "alter", "drop", "truncate", "refresh", "declare", "execute"}
	locks      = [][]string{{"for", "update"}, {"for", "share"}, {"for", "no", "key", "update"}, {"for", "key", "share"}, {"lock", "in", "share", "mode"}}
)

// Read returns the tokens of a text if it is exactly one statement, and that one
// reads. starters are the first words of the engine's own forms of reading.
func (own Lexer) Read(sql string, starters ...string) (Tokens, error) {
	if len(sql) > MaxBytes {
		return nil, engine.Refuse("it has %d bytes, over the limit of %d KiB", len(sql), MaxBytes>>10)
	}
	if strings.Contains(sql, "\x00") {
		return nil, engine.Refuse("it holds a NUL character, at which a server may stop reading")
	}
	tokens, err := own.Lex(sql)
	if err != nil {
		return nil, err
	}
	for tokens.At(len(tokens) - 1).Is(";") {
		tokens = tokens[:len(tokens)-1]
	}
	switch {
	case len(tokens) == 0:
		return nil, engine.Refuse("it holds no statement")
	case tokens.Has(";"):
		return nil, engine.Refuse("it holds more than one statement. Send one at a time")
	}
	if err := tokens.checkVerb(starters); err != nil {
		return nil, err
	}
	return tokens, tokens.checkClauses()
}

// OnlyDescribes reports whether a read, such as SHOW CREATE VIEW, runs nothing of what it names.
func (t Tokens) OnlyDescribes() bool {
	return t.At(0).Is("show", "describe", "desc", "exists") && !t.Has("(", "where", "select", "limit", "analyze")
}

func (t Tokens) checkVerb(starters []string) error {
	first := slices.IndexFunc(t, func(token Token) bool { return !token.Is("(") })
	switch verb := t.At(first); {
	case verb.Is("explain", "describe", "desc", "analyze"):
		explained := t.explained(first + 1)
		if explained.Kind != None && !explained.Is(queries...) {
			return engine.Refuse("%s of %s is not a read, and may run it", upper(verb), upper(explained))
		}
		// MariaDB's ANALYZE SELECT is an EXPLAIN. Every other ANALYZE writes statistics.
		if !verb.Is("analyze") || explained.Is("select", "with") {
			return nil
		}
	case verb.Is(queries...), verb.Is("show"), verb.Is(starters...):
		return nil
	}
	return engine.Refuse("%.40s is not a read. Only SELECT, WITH, VALUES, TABLE, SHOW, EXPLAIN and DESCRIBE run here", upper(t.At(max(first, 0))))
}

// explained finds the verb after an EXPLAIN's options. A last word is a table's name.
func (t Tokens) explained(from int) Token {
	for i := from; i < len(t)-1; i++ {
		if t[i].Is(queries...) || t[i].Is(otherVerbs...) || t.changesAt(i) {
			return t[i]
		}
	}
	return Token{}
}

// changesAt tells the verbs from the functions insert(), replace() and merge().
func (t Tokens) changesAt(i int) bool {
	return t.At(i).Is("update", "delete") || (t.At(i).Is(changes...) && !t.IsCall(i))
}

func (t Tokens) checkClauses() error {
	// openWith has the depths at which a WITH has not yet come to its statement.
	var openWith [MaxDepth + 2]bool
	for i, token := range t {
		before := t.At(i - 1)
		isName := before.Is("with", "recursive", ",", "as", "by", "set", "using", "cycle")
		startsBody := before.Is("(") && t.At(i-2).Is("as", "materialized")
		switch {
		case token.Is("("):
			openWith[token.Depth+1] = false
		case token.Is("with"):
			// WITH TIME ZONE, WITH ORDINALITY and their like define nothing.
			openWith[token.Depth] = t.At(i+1).Is("recursive") || t.At(i+2).Is("as", "(")
		case t.changesAt(i) && (startsBody || (openWith[token.Depth] && !isName)):
			return engine.Refuse("%s in a WITH is a write", upper(token))
		case token.Is(queries...) && !isName:
			openWith[token.Depth] = false
		case token.Is("into") && !before.Is("as"):
			return engine.Refuse("INTO writes to a table, a file or a variable. Leave it out")
		}
		for _, lock := range locks {
			if t.Follows(i, lock...) {
				return engine.Refuse("%s takes locks. Leave it out", strings.ToUpper(strings.Join(lock, " ")))
			}
		}
	}
	return nil
}

func upper(token Token) string { return strings.ToUpper(token.Text) }
