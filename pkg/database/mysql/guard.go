package mysql

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"mcpd/pkg/database/engine"
	"mcpd/pkg/database/sqltext"
)

const storedFunction = "is a stored or loadable function, and the server does not hold those to what they declare"

var (
	// remoteEngines keep their rows in a file of any name or on another server.
	remoteEngines = []string{"FEDERATED", "CONNECT", "SPIDER", "SPHINX"}
	systemSchemas = []string{"information_schema", "INFORMATION_SCHEMA", "performance_schema", "mysql", "sys"}
)

// object is a table or a function.
type object struct{ schema, name string }

func (o object) String() string { return strings.TrimPrefix(o.schema+"."+o.name, ".") }

// walk follows a statement through the views that it reads.
type walk struct {
	session *session
	allowed engine.Allowed
	seen    map[object]bool
}

// check refuses a text that reaches a function of the user's. schema is the one that its bare names are in.
func (w *walk) check(ctx context.Context, tokens sqltext.Tokens, schema, via string) error {
	if err := w.checkCalls(ctx, tokens, schema, via); err != nil || tokens.OnlyDescribes() {
		return err
	}
	named := slices.DeleteFunc(tablesOf(tokens, schema), func(table object) bool { return slices.Contains(systemSchemas, table.schema) })
	found, err := w.lookUp(ctx, "table", "table_type, engine", named)
	if err == nil && via != "" {
		err = w.checkAllVisible(tokens, named, found, via)
	}
	for _, row := range found {
		table, isView := object{row[0], row[1]}, row[2] == "VIEW"
		switch {
		case err != nil || w.seen[table] || (!isView && !slices.Contains(remoteEngines, strings.ToUpper(row[3]))) || w.admits(table):
		case isView:
			w.seen[table] = true
			err = w.checkView(ctx, table, via)
		default:
			err = engine.RefuseUnvouched(table.String(), via, "is a "+row[3]+" table, which reaches a file or another server")
		}
	}
	return err
}

func (w *walk) admits(o object) bool {
	allowed := w.allowed.Has(o.schema, o.name)
	w.session.ranUserCode = w.session.ranUserCode || allowed
	return allowed
}

func (w *walk) checkView(ctx context.Context, view object, via string) error {
	rows, err := w.session.rows(ctx, "SELECT view_definition FROM information_schema.views WHERE table_schema = ? AND table_name = ?", view.schema, view.name)
	if err != nil {
		return err
	}
	name := "the view " + view.String()
	if len(rows) == 0 || rows[0][0] == "" {
		return engine.RefuseUnvouched(name, via, "cannot be checked until the connection's user is granted SHOW VIEW on it")
	}
	// A definition is stored in the default mode, whichever it was written in.
	tokens, err := mode{}.lexer().Lex(rows[0][0])
	if err != nil {
		return engine.RefuseUnvouched(name, via, "has a definition that the guard cannot read")
	}
	via = cmp.Or(via, name)
	if err := checkBuiltIns(tokens, via); err != nil {
		return err
	}
	return w.check(ctx, tokens, view.schema, via)
}

// checkAllVisible refuses a view that, with its definer's rights, reads something that the user cannot see.
func (w *walk) checkAllVisible(definition sqltext.Tokens, named []object, found [][]string, via string) error {
	var selecting [sqltext.MaxDepth + 2]bool
	for i, token := range definition {
		if token.Is("(") {
			selecting[token.Depth+1] = false
		}
		// The FROM of EXTRACT and TRIM has no SELECT beside it.
		selecting[token.Depth] = selecting[token.Depth] || token.Is("select")
		if !token.Is("join", "straight_join") && (!token.Is("from") || !selecting[token.Depth]) {
			continue
		}
		for i++; definition.At(i).Is("("); {
			i++
		}
		table := object{definition.At(i).Text, definition.At(i + 2).Text}
		visible := slices.ContainsFunc(found, func(row []string) bool { return strings.EqualFold(table.String(), row[0]+"."+row[1]) })
		if definition.At(i+1).Is(".") && slices.Contains(named, table) && !visible && !w.admits(table) {
			return engine.RefuseUnvouched(table.String(), via, "cannot be checked, since the connection's user has no grant on it")
		}
	}
	return nil
}

func (w *walk) checkCalls(ctx context.Context, tokens sqltext.Tokens, schema, via string) error {
	var unknown []object
	for i, token := range tokens {
		if !tokens.IsCall(i) || isCommon(token, tokens[i+1]) || definesColumns(tokens, i) {
			continue
		}
		function := object{schema, token.Text}
		qualifier, qualified := tokens.Qualifier(i)
		if qualified {
			function.schema = qualifier.Text
		}
		// In a stored definition, only a stored function's name is quoted.
		surelyStored := qualified || !isPlain(token.Text) || (via != "" && token.Kind == sqltext.QuotedName)
		switch {
		case function.schema == "sys" && strings.HasPrefix(function.name, "format_"), w.admits(function):
		case surelyStored:
			return engine.RefuseUnvouched(function.String()+"()", via, storedFunction)
		default:
			unknown = append(unknown, function)
		}
	}
	found, err := w.lookUpFunctions(ctx, unknown)
	if err == nil && len(found) > 0 {
		return engine.RefuseUnvouched(object{found[0][0], found[0][1]}.String()+"()", via, storedFunction)
	}
	return err
}

// definesColumns is true for the name in WITH name (a, b) AS (…), and for a derived table's.
func definesColumns(tokens sqltext.Tokens, i int) bool {
	after := i + len(tokens.Inside(i+1)) + 3
	return tokens.Follows(after, "as", "(") || tokens.Follows(i-2, ")", "as")
}

func (w *walk) lookUpFunctions(ctx context.Context, functions []object) ([][]string, error) {
	if len(functions) == 0 {
		return nil, nil
	}
	found, err := w.lookUp(ctx, "routine", "routine_type", functions)
	if found = slices.DeleteFunc(found, func(row []string) bool { return row[2] != "FUNCTION" }); err != nil || len(found) > 0 {
		return found, err
	}
	found, err = w.session.rows(ctx, "SELECT '', name FROM mysql.func")
	if failure, ok := errors.AsType[*driver.MySQLError](err); ok && (failure.Number == tableAccessDenied || failure.Number == noSuchTable) {
		return nil, nil
	}
	return slices.DeleteFunc(found, func(row []string) bool {
		return !slices.ContainsFunc(functions, func(f object) bool { return strings.EqualFold(f.name, row[1]) })
	}), err
}

// lookUp returns the schema, the name and more columns of each table or routine that exists.
func (w *walk) lookUp(ctx context.Context, kind, more string, objects []object) (found [][]string, err error) {
	names := map[string][]string{}
	for _, o := range objects {
		// The catalog cannot hold, or compare with, a character beyond 16 bits.
		if o.schema != "" && !strings.ContainsFunc(o.String(), func(r rune) bool { return r > 0xFFFF }) {
			names[o.schema] = append(names[o.schema], o.name)
		}
	}
	sql := strings.ReplaceAll("SELECT %_schema, %_name, "+more+" FROM information_schema.%s WHERE %_schema = ? AND %_name IN ", "%", kind)
	// With one schema to a query, the server looks in that alone.
	for schema, names := range names {
		slices.Sort(names)
		names = slices.Compact(names)
		rows, err := w.session.rows(ctx, sql+"(?"+strings.Repeat(", ?", len(names)-1)+")", append([]string{schema}, names...)...)
		if err != nil {
			return nil, err
		}
		found = append(found, rows...)
	}
	return found, nil
}

// tablesOf lists the names that stand where a table can. It errs towards too many.
func tablesOf(tokens sqltext.Tokens, schema string) (tables []object) {
	firstFrom := slices.IndexFunc(tokens, func(t sqltext.Token) bool { return t.Is("from") })
	startsTable := func(i int) bool {
		before := tokens.At(i - 1)
		return before.Is("from", "join", "straight_join", "table") || tokens.At(i-2).Is("{") || (before.Is(",", "(") && firstFrom >= 0 && i > firstFrom)
	}
	for i, token := range tokens {
		if !token.IsName() {
			continue
		}
		if qualifier, ok := tokens.Qualifier(i); ok && startsTable(i-2) {
			tables = append(tables, object{qualifier.Text, token.Text})
		}
		// FROM .name is an old spelling of FROM name.
		if (startsTable(i) && !tokens.At(i+1).Is(".")) || (tokens.At(i-1).Is(".") && startsTable(i-1)) {
			tables = append(tables, object{schema, token.Text})
		}
	}
	return tables
}
