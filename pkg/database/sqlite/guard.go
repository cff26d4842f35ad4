package sqlite

import (
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"mcpd/pkg/database/engine"
	"mcpd/pkg/database/sqltext"
)

var (
	// reports are the pragmas whose argument says what to report on.
	reports = []string{
		"table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo",
		"foreign_key_list", "foreign_key_check", "integrity_check", "quick_check",
	}
	// values are those that report when they have no argument.
	values = []string{
		"application_id", "auto_vacuum", "collation_list", "compile_options", "data_version", "database_list", "encoding",
		"foreign_keys", "freelist_count", "function_list", "journal_mode", "module_list", "page_count", "page_size",
		"pragma_list", "schema_version", "user_version",
	}
	// acting are not in this build of SQLite. They are named so that the refusal says why.
	acting = []string{"load_extension", "readfile", "writefile", "edit", "fts3_tokenizer"}
)

var lexer sqltext.Lexer = func(rest string, _ sqltext.Tokens) (sqltext.Token, error) {
	switch rest[0] {
	case '`':
		return sqltext.Quoted(sqltext.QuotedName, rest, '`', false)
	case '[':
		return sqltext.Quoted(sqltext.QuotedName, rest, ']', false)
	}
	return sqltext.Token{}, nil
}

func gate(sql string) error {
	tokens, err := lexer.Read(sql, "pragma")
	if err != nil {
		return err
	}
	if tokens[0].Is("show", "describe", "desc") {
		return engine.Refuse("SQLite has no %s. Use list_tables, describe_table or PRAGMA table_info(name)", strings.ToUpper(tokens[0].Text))
	}
	if tokens[0].Is("pragma") {
		at := 1
		if tokens.At(2).Is(".") {
			at = 3
		}
		if !pragmaReads(tokens.At(at).Text, len(tokens) > at+1) {
			return engine.Refuse("this PRAGMA is not a read. Those that take an argument here are: %s", strings.Join(reports, ", "))
		}
	}
	for i, token := range tokens {
		if tokens.IsCall(i) && slices.Contains(acting, strings.ToLower(token.Text)) {
			return engine.RefuseBuiltIn(token.Text, "")
		}
	}
	return nil
}

func pragmaReads(name string, hasArgument bool) bool {
	name = strings.ToLower(name)
	return slices.Contains(reports, name) || (!hasArgument && slices.Contains(values, name))
}

// authorize is SQLite's own check of each statement, views included. Opening
// the file read-only does not stop ATTACH or VACUUM INTO from writing another.
func authorize(action sqlite3.AuthorizerActionCode, first, second, schema, _ string) sqlite3.AuthorizerReturnCode {
	allowed := false
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_RECURSIVE:
		allowed = true
	case sqlite3.AUTH_FUNCTION:
		allowed = !slices.Contains(acting, second)
	case sqlite3.AUTH_PRAGMA:
		allowed = pragmaReads(first, second != "")
	case sqlite3.AUTH_INSERT, sqlite3.AUTH_UPDATE, sqlite3.AUTH_DELETE:
		// A virtual table prepares its writes when it is opened. They cannot run on a read-only file.
		allowed = schema == onlyDatabase
	}
	if allowed {
		return sqlite3.AUTH_OK
	}
	return sqlite3.AUTH_DENY
}
