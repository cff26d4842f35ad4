package clickhouse

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"mcpd/pkg/database/engine"
	"mcpd/pkg/database/sqltext"
)

var (
	// storingEngines hold their own rows, as do those whose names end in MergeTree.
	storingEngines = []string{"Log", "TinyLog", "StripeLog", "Memory", "Set", "Join", "Null", "Dictionary", "EmbeddedRocksDB", "KeeperMap", "GenerateRandom"}
	// forwardingEngines read other tables, which their definitions name.
	forwardingEngines = []string{"View", "MaterializedView", "Merge", "Buffer", "Distributed", "Alias"}
)

// object is a table, or a function if it has no database.
type object struct{ database, name string }

// walk follows a statement through the tables, views and functions that it names.
type walk struct {
	*clickhouse
	profile profile
	seen    map[object]bool
	// generates is set if a table function is reached, which readonly=1 may forbid.
	generates bool
}

// check refuses a text that reaches something which may act. Its bare names are in database.
func (w *walk) check(ctx context.Context, tokens sqltext.Tokens, database, via string) error {
	if err := w.checkCalls(ctx, tokens, database, via); err != nil || tokens.OnlyDescribes() {
		return err
	}
	condition, err := w.tablesOf(tokens, database, via)
	if err != nil || condition == "" {
		return err
	}
	found, err := w.rows(ctx, "", "SELECT database, name, engine, create_table_query FROM system.tables "+
		"WHERE database NOT IN ('system', 'information_schema', 'INFORMATION_SCHEMA') AND ("+condition+")")
	for _, row := range found {
		if table := (object{row[0], row[1]}); err == nil && !w.seen[table] {
			w.seen[table] = true
			err = w.checkTable(ctx, table, row[2], row[3], via)
		}
	}
	return err
}

func (w *walk) checkTable(ctx context.Context, table object, kind, create, via string) error {
	name, forwards := table.database+"."+table.name, slices.Contains(forwardingEngines, kind)
	if w.Allowed.Has(table.database, table.name) {
		w.generates = true
		return nil
	}
	if !forwards && !strings.HasSuffix(kind, "MergeTree") && !slices.Contains(storingEngines, kind) {
		return engine.RefuseUnvouched(name, via, "is a "+kind+" table, which may reach a file, a program or another server")
	}
	tokens, err := lexer.Lex(create)
	// Before this point is the table's own name, which is no call.
	start := slices.IndexFunc(tokens, func(token sqltext.Token) bool { return token.Is("(", "as", "to", "engine") })
	if err != nil || start < 0 {
		return engine.RefuseUnvouched(name, via, "has a definition that the guard cannot read")
	}
	switch via = cmp.Or(via, name); {
	case forwards:
		return w.check(ctx, withTargetOf(kind, tokens[start:]), table.database, via)
	case tokens.Has("alias", "default", "materialized"):
		// Only these can run when a table is read.
		return w.checkCalls(ctx, tokens[start:], table.database, via)
	}
	return nil
}

// withTargetOf adds the arguments of Distributed('cluster', 'database', 'table') and its like, as the names of tables.
func withTargetOf(kind string, definition sqltext.Tokens) sqltext.Tokens {
	name := func(t sqltext.Token) sqltext.Token { return sqltext.Token{Kind: sqltext.QuotedName, Text: t.Text} }
	for i, token := range definition {
		if token.Text == kind && definition.IsCall(i) {
			arguments := definition.Inside(i + 1)
			for j, argument := range arguments {
				definition = append(definition, sqltext.Token{Key: "from"}, name(arguments.At(j-2)), sqltext.Token{Key: "."}, name(argument))
			}
		}
	}
	return definition
}

func (w *walk) checkCalls(ctx context.Context, tokens sqltext.Tokens, database, via string) error {
	if err := checkBuiltIns(tokens, via); err != nil {
		return err
	}
	var names []string
	for _, name := range callsOf(tokens) {
		if slices.Contains(generators, strings.ToLower(name)) {
			w.generates = true
		} else if function := (object{name: name}); !w.seen[function] {
			w.seen[function], names = true, append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	sql := "SELECT name, 'table function', '' FROM system.table_functions WHERE lower(name) IN " + strings.ToLower(list(names))
	if w.profile.hasUserFunctions {
		sql += " UNION ALL SELECT name, toString(origin), create_query FROM system.functions WHERE toString(origin) != 'System' AND name IN " + list(names)
	}
	found, err := w.rows(ctx, "", sql)
	for _, row := range found {
		if err == nil {
			err = w.checkFunction(ctx, row[0], row[1], row[2], database, via)
		}
	}
	return err
}

func (w *walk) checkFunction(ctx context.Context, name, origin, create, database, via string) error {
	if origin == "table function" {
		return engine.RefuseBuiltIn(name, via)
	}
	if w.Allowed.Has("", name) {
		return nil
	}
	tokens, err := lexer.Lex(create)
	if origin != "SQLUserDefined" || err != nil {
		return engine.RefuseUnvouched(name+"()", via, "runs a program")
	}
	return w.check(ctx, tokens, database, cmp.Or(via, name+"()"))
}

// tablesOf is the condition for each table that a text could name.
func (w *walk) tablesOf(tokens sqltext.Tokens, database, via string) (string, error) {
	var conditions []string
	names, started := map[string][]string{}, false
	for i, token := range tokens {
		if strings.EqualFold(token.Text, "merge") && tokens.IsCall(i) {
			arguments := tokens.Inside(i + 1)
			pattern := arguments.At(len(arguments) - 1)
			// The lexer does not decode an escape as the server does.
			if pattern.Kind != sqltext.String || pattern.Size != len(pattern.Text)+2 || (len(arguments) > 1 && !arguments.At(len(arguments)-2).Is(",")) {
				return "", engine.Refuse("the pattern of merge() must be a plain text with no backslash, so that its tables can be checked")
			}
			conditions = append(conditions, "match(name, "+quote(pattern.Text)+")")
		}
		// After FROM a table's name can also be a string.
		if started && (token.IsName() || (token.Kind == sqltext.String && tokens.At(i-1).Is("from", "join"))) {
			names[database] = append(names[database], token.Text)
			if qualifier, ok := tokens.Qualifier(i); ok {
				names[qualifier.Text] = append(names[qualifier.Text], token.Text)
			}
		}
		// A table can follow IN, or be an argument of in(), notIn() and their like.
		word := strings.ToLower(token.Text)
		started = started || token.Is("from", "table", "to", "describe", "desc") || strings.HasSuffix(word, "in") || strings.HasSuffix(word, "ignoreset")
	}
	for database, names := range names {
		if database != "" && slices.Contains(w.profile.remote, database) {
			if !w.Allowed.Has("", database) {
				return "", engine.RefuseUnvouched("the database "+database, via, "reaches files or another server")
			}
			continue
		}
		conditions = append(conditions, "database = "+quote(database)+" AND name IN "+list(names))
	}
	return strings.Join(conditions, " OR "), nil
}

// quote spells a text for a query of our own.
func quote(text string) string {
	return "'" + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), "'", `\'`) + "'"
}

func list(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	slices.Sort(quoted)
	return "(" + strings.Join(slices.Compact(quoted), ", ") + ")"
}
