package clickhouse

import (
	"strings"
	"unicode/utf8"

	"mcpd/pkg/database/engine"
	"mcpd/pkg/database/sqltext"
)

// lexer refuses the forms that versions of ClickHouse read differently.
var lexer sqltext.Lexer = func(rest string, _ sqltext.Tokens) (sqltext.Token, error) {
	word := rest[:sqltext.WordSize(rest)]
	switch c := rest[0]; {
	case sqltext.StartsWithAny(rest, "//", "# ", "#!"):
		return sqltext.LineComment(rest, "\n"), nil
	case strings.HasPrefix(rest, "/*"):
		token, err := sqltext.BlockComment(rest)
		if err == nil && strings.Contains(token.Text[2:], "/*") {
			err = engine.Refuse("a comment has another inside it, and only some versions nest them. Take one out")
		}
		return token, err
	case c == '\'':
		return sqltext.Quoted(sqltext.String, rest, c, true)
	case c == '"' || c == '`':
		return quotedName(rest)
	case c == '$' && !strings.ContainsFunc(word, beyondASCII):
		return sqltext.DollarQuoted(rest)
	case strings.ContainsFunc(word, beyondASCII) || strings.Contains(word, "$"):
		return sqltext.Token{}, engine.Refuse("%.30q has a character that needs quotes. Put a name in backticks and a text in plain apostrophes", word)
	}
	token := sqltext.DigitLedWord(rest)
	// In 1_000. and 0x1. the dot is the number's, and no name follows it.
	if token.IsName() && strings.HasPrefix(rest[token.Size:], ".") && sqltext.NumberSize(rest[token.Size:]) == 0 {
		return token, engine.Refuse("%.30q could be a number or a name. Drop the dot, or put the name in backticks", rest[:token.Size+1])
	}
	return token, nil
}

func beyondASCII(r rune) bool { return r >= utf8.RuneSelf }

func quotedName(rest string) (sqltext.Token, error) {
	token, err := sqltext.Quoted(sqltext.QuotedName, rest, rest[0], true)
	spelled := rest[:token.Size]
	if strings.Contains(spelled, `\`) && strings.Contains(strings.NewReplacer(`\\`, "", `\`+rest[:1], "").Replace(spelled), `\`) {
		return token, engine.Refuse("an escape hides what the name %.60q is. Write it out", spelled)
	}
	return token, err
}
