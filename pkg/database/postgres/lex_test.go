package postgres

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sqlc-dev/oliphant"

	"mcpd/internal/check"
	"mcpd/pkg/database/sqltext/sqltexttest"
)

// FuzzGate holds the gate to a port of PostgreSQL's own parser, which is too heavy to link into the product.
func FuzzGate(f *testing.F) {
	acts := regexp.MustCompile(`"(InsertStmt|UpdateStmt|DeleteStmt|MergeStmt|CreateTableAsStmt|ExecuteStmt|VacuumStmt|intoClause|lockingClause)":`)
	calls := regexp.MustCompile(`"funcname":\[\{"String":\{"sval":"(\w{1,62})"\}\}\]`)
	sqltexttest.Fuzz(f, func(sql string) error { _, err := gate(sql); return err }, "1 INTO t", func(t *testing.T, sql string) {
		// What the parser refuses, the server does too.
		tree, err := oliphant.ParseToJSON(sql)
		if err != nil || !utf8.ValidString(sql) {
			return
		}
		check.Equal(t, strings.Count(tree, `{"stmt":`), 1)
		check.Equal(t, acts.FindString(tree), "")
		tokens, _ := gate(sql)
		for _, call := range calls.FindAllStringSubmatch(tree, -1) {
			if !slices.Contains(mentionsOf(tokens), mention{asCall, "", call[1]}) {
				t.Errorf("%q calls %s unseen", sql, call[1])
			}
		}
	})
}
