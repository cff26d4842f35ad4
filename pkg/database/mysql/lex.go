package mysql

import (
	"slices"
	"strings"

	"mcpd/pkg/database/engine"
	"mcpd/pkg/database/sqltext"
)

// mode is the part of sql_mode that changes where a token ends.
type mode struct{ ansiQuotes, noBackslashes, brackets bool }

// modeSensitive are the characters whose meaning depends on it.
const modeSensitive = `\"[`

func modeOf(sqlMode string) mode {
	flags := strings.Split(sqlMode, ",")
	return mode{
		ansiQuotes:    slices.Contains(flags, "ANSI_QUOTES"),
		noBackslashes: slices.Contains(flags, "NO_BACKSLASH_ESCAPES"),
		brackets:      slices.Contains(flags, "MSSQL"),
	}
}

// lexer reads one text.
func (m mode) lexer() sqltext.Lexer {
	// The dot of name.1st starts no number, though that of SELECT .1 does.
	leftAfterName := -1
	return func(rest string, before sqltext.Tokens) (sqltext.Token, error) {
		if rest[0] == '.' && len(rest) == leftAfterName {
			return sqltext.Plain(sqltext.Symbol, rest, 1), nil
		}
		token, err := m.lex(rest, before)
		if token.IsName() {
			leftAfterName = len(rest) - token.Size
		}
		return token, err
	}
}

func (m mode) lex(rest string, before sqltext.Tokens) (sqltext.Token, error) {
	switch c := rest[0]; {
	case c == '#':
		return sqltext.LineComment(rest, "\n"), nil
	case strings.HasPrefix(rest, "--") && len(rest) > 2 && rest[2] > ' ' && rest[2] != 0x7f:
		// With no space after it, this is arithmetic: 1--1.
		return sqltext.Plain(sqltext.Symbol, rest, 1), nil
	case strings.HasPrefix(rest, "/*"):
		return comment(rest)
	case c == '`' || (c == '"' && m.ansiQuotes):
		return sqltext.Quoted(sqltext.QuotedName, rest, c, false)
	case c == '[' && m.brackets:
		return sqltext.Quoted(sqltext.QuotedName, rest, ']', false)
	case c == '\'' || c == '"':
		return sqltext.Quoted(sqltext.String, rest, c, !m.noBackslashes)
	case strings.HasPrefix(rest, ":="), strings.HasPrefix(rest, `\N`):
		return sqltext.Plain(sqltext.Symbol, rest, 2), nil
	case c == '@':
		return variable(rest), nil
	}
	word, number := sqltext.WordSize(rest), sqltext.NumberSize(rest)
	if word > 0 && (number == 0 || before.At(len(before)-1).Is(".") || sqltext.DigitLedWord(rest).IsName()) {
		return sqltext.Plain(sqltext.Word, rest, word), nil
	}
	// The servers split these in ways of their own, and some drop 1.e unread.
	if number > 0 && sqltext.WordSize(rest[number:]) > 0 {
		return sqltext.Token{}, engine.Refuse("a number runs into a word at %.20q. Put a space between them, or quote the name", rest)
	}
	return sqltext.Token{}, nil
}

// variable reads @name, in which a dot is one more character.
func variable(rest string) sqltext.Token {
	size := 1 + sqltext.WordSize(rest[1:])
	for strings.HasPrefix(rest[size:], ".") {
		size += 1 + sqltext.WordSize(rest[size+1:])
	}
	return sqltext.Plain(sqltext.Symbol, rest, size)
}

func comment(rest string) (sqltext.Token, error) {
	if strings.HasPrefix(rest, "/*!") || strings.HasPrefix(rest, "/*M!") {
		return sqltext.Token{}, engine.Refuse("the server runs what is in an executable comment (/*! */). Write it outside the comment")
	}
	token, err := sqltext.BlockComment(rest)
	if hint := strings.ToUpper(token.Text); strings.HasPrefix(hint, "/*+") {
		if strings.Contains(hint, "SET_VAR") || strings.Contains(hint, "RESOURCE_GROUP") {
			return token, engine.Refuse("the hints SET_VAR and RESOURCE_GROUP change settings. Leave them out")
		}
		// A hint has quotes of its own, and an open one might carry it past this end.
		if strings.ContainsAny(hint, `'"`) || strings.Count(hint, "`")%2 == 1 {
			return token, engine.Refuse("an optimizer hint has a quote in it. Leave that out")
		}
	}
	return token, err
}

// gate returns the tokens of a single read that calls no built-in function which acts.
func (m mode) gate(sql string) (sqltext.Tokens, error) {
	tokens, err := m.lexer().Read(sql)
	if err != nil {
		return nil, err
	}
	return tokens, checkBuiltIns(tokens, "")
}
