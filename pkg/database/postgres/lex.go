package postgres

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"mcpd/pkg/database/engine"
	"mcpd/pkg/database/sqltext"
)

const operatorBytes = "+-*/<>=~!@#%^&|`?"

// lexer reads as PostgreSQL does with standard_conforming_strings on, which each session sets.
var lexer sqltext.Lexer = lex

func lex(rest string, _ sqltext.Tokens) (sqltext.Token, error) {
	switch c := rest[0]; {
	case strings.HasPrefix(rest, "--"):
		return sqltext.LineComment(rest, "\n\r"), nil
	case strings.HasPrefix(rest, "/*"):
		return nestedComment(rest)
	case strings.HasPrefix(rest, "::"):
		return sqltext.Plain(sqltext.Symbol, rest, 2), nil
	case c == '$':
		return sqltext.DollarQuoted(rest)
	case c|0x20 == 'e' && strings.HasPrefix(rest[1:], "'"):
		return escapeString(rest)
	case c|0x20 == 'u' && strings.HasPrefix(rest[1:], `&"`):
		return unicodeName(rest)
	case c|0x20 == 'u' && strings.HasPrefix(rest[1:], "&'"):
		token, err := sqltext.Quoted(sqltext.String, rest[2:], '\'', false)
		return opaque(token.Size + 2), err
	case strings.IndexByte(operatorBytes, c) >= 0:
		return operator(rest), nil
	case sqltext.NumberSize(rest) > 0:
		return number(rest)
	}
	return sqltext.Token{}, nil
}

// opaque is a string whose escapes are not decoded, and which has no Text.
func opaque(size int) sqltext.Token { return sqltext.Token{Kind: sqltext.String, Size: size} }

func nestedComment(rest string) (sqltext.Token, error) {
	for i, depth := 0, 0; i+1 < len(rest); i++ {
		switch rest[i : i+2] {
		case "/*":
			i, depth = i+1, depth+1
		case "*/":
			if i, depth = i+1, depth-1; depth == 0 {
				return sqltext.Plain(sqltext.Space, rest, i+1), nil
			}
		}
	}
	return sqltext.Token{}, sqltext.Unclosed(rest)
}

// continuation is the gap across which two quoted parts are one string.
var continuation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[ \t\f\v]|--[^\n\r]*)*[\n\r](?:[ \t\n\r\f\v]|--[^\n\r]*[\n\r])*'`)
})

// escapeString reads E'…', whose backslashes also escape in the parts that continue it.
func escapeString(rest string) (sqltext.Token, error) {
	for size := 1; ; {
		part, err := sqltext.Quoted(sqltext.String, rest[size:], '\'', true)
		size += part.Size
		gap := continuation().FindString(rest[size:])
		if err != nil || gap == "" {
			return opaque(size), err
		}
		size += len(gap) - 1
	}
}

// unicodeName decodes U&"…". The gate refuses UESCAPE, so the escape is always a backslash.
func unicodeName(rest string) (sqltext.Token, error) {
	token, err := sqltext.Quoted(sqltext.QuotedName, rest[2:], '"', false)
	if err != nil {
		return token, err
	}
	var units []uint16
	for text := token.Text; text != ""; {
		plain, escape, found := strings.Cut(text, `\`)
		units, text = append(units, utf16.Encode([]rune(plain))...), escape
		switch {
		case !found:
			continue
		case strings.HasPrefix(escape, `\`):
			units, text = append(units, '\\'), escape[1:]
			continue
		}
		digits := 4
		if strings.HasPrefix(escape, "+") {
			escape, digits = escape[1:], 6
		}
		code, err := strconv.ParseUint(escape[:min(digits, len(escape))], 16, 24)
		if err != nil || len(escape) < digits {
			return token, engine.Refuse("the name %.60q has a bad Unicode escape", token.Text)
		}
		if text = escape[digits:]; code <= 0xFFFF {
			units = append(units, uint16(code))
		} else {
			units = utf16.AppendRune(units, rune(code))
		}
	}
	token.Text, token.Size = string(utf16.Decode(units)), token.Size+2
	return token, nil
}

func operator(rest string) sqltext.Token {
	// A longer one is an error in PostgreSQL, and looking no further keeps a run of signs quick.
	const longest = 128
	name := rest[:min(len(rest), longest)]
	name = name[:len(name)-len(strings.TrimLeft(name, operatorBytes))]
	name, _, _ = strings.Cut(name, "--")
	name, _, _ = strings.Cut(name, "/*")
	// In 1<-2 the minus is a sign.
	if !strings.ContainsAny(name, "~!@#%^&|`?") {
		name = name[:max(len(strings.TrimRight(name, "+-")), 1)]
	}
	return sqltext.Plain(sqltext.Symbol, rest, len(name))
}

var numberForm = sync.OnceValue(func() *regexp.Regexp {
	const digits = `\d(?:_?\d)*`
	return regexp.MustCompile(`^(?:0[xX](?:_?[[:xdigit:]])+|0[oObB](?:_?\d)+|(?:` + digits + `(?:\.(?:` + digits + `)?)?|\.` + digits + `)(?:[eE][-+]?` + digits + `)?)`)
})

// number refuses letters straight after a number, which versions of PostgreSQL split differently.
func number(rest string) (sqltext.Token, error) {
	size := sqltext.NumberSize(rest)
	if sqltext.WordSize(rest[size:]) > 0 {
		size = len(numberForm().FindString(rest))
	}
	if sqltext.WordSize(rest[size:]) > 0 {
		return sqltext.Token{}, engine.Refuse("a number runs into a word at %.20q. Put a space between them", rest)
	}
	return sqltext.Plain(sqltext.Number, rest, size), nil
}

// gate returns the tokens of a single read.
func gate(sql string) (sqltext.Tokens, error) {
	tokens, err := lexer.Read(sql)
	for i, token := range tokens {
		if token.Is("uescape") && tokens.At(i-1).Kind == sqltext.QuotedName && tokens.At(i+1).Kind == sqltext.String {
			return nil, engine.Refuse("UESCAPE hides what a name is. Write the name out")
		}
	}
	return tokens, err
}
