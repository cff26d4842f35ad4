// Package sqltexttest holds what the tests of every engine's gate share.
package sqltexttest

import "testing"

var seeds = []string{
	"SELECT 1", "select*from t;", "SELECT 'a''b', \"c\"\"d\" -- e", "SELECT 1 /* a /* b */ c */", "SELECT '\\'', 1 -- '", "SELECT `a``b`, [c]",
	"SELECT 1--1", "SELECT 1 # a\n", "SELECT 1 -- a\r, 2", "SELECT $a$ $$ $a$, a$b$", "SELECT E'a'\n'\\'' , f(1)", "SELECT U&\"\\0066\"(1), U&'a'",
	"SELECT 1e1, 1.e1, .1, 1., 0x1f, 1_0, 1a, t.1a", "SELECT @a, @@b.c, \\N", "SELECT 1 /*! , 2 */ /*+ a */", "SELECT a.b.c(1), (x).y, 1 <-+ 2 @--\n3",
	"WITH a AS (SELECT 1) SELECT 2", "WITH a(b) AS MATERIALIZED (DELETE FROM t) TABLE a", "EXPLAIN (ANALYZE) (VALUES (1))", "SHOW a", "((SELECT 1))",
	"SELECT 1 INTO t", "SELECT 1 FROM t FOR UPDATE", "SELECT ')", "", ";", "\"", "/*", "SELECT 1))",
}

// Fuzz checks that, whatever a gate lets through, it sees the call or the statement that is added
// to it: no quote or comment was left open. more checks what was let through against something else.
func Fuzz(f *testing.F, gate func(sql string) error, call string, more func(t *testing.T, sql string)) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		if gate(sql) != nil {
			return
		}
		for _, added := range []string{"\n;DELETE FROM t", "\n," + call} {
			if gate(sql+added) == nil {
				t.Errorf("%q is let through", sql+added)
			}
		}
		if more != nil {
			more(t, sql)
		}
	})
}
