package postgres

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"mcpd/pkg/database/engine"
	"mcpd/pkg/database/sqltext"
)

var (
	//go:embed named.sql
	namedSQL string
	//go:embed reach.sql
	reachSQL string
)

// firstUserOID is above every object that PostgreSQL comes with.
const firstUserOID = 16384

// object is a row of the catalog. Its kind is one of those in reach.sql.
type object struct {
	kind string
	oid  uint64
}

// reached is an object with the view, table or domain that led to it, if one did.
type reached struct {
	object
	via string
}

// walk follows a statement's names through the catalog, to every function that it could call.
type walk struct {
	session *session
	allowed engine.Allowed
	seen    map[object]bool
	next    []reached
	// casts is set if the statement has a cast, and builds if it may make a value of a column's type.
	casts, builds bool
	// held are the types whose checks run only if it does.
	held []reached
}

// lookUp asks what a statement's names are.
func lookUp(tokens sqltext.Tokens) statement {
	var uses, schemas, names []string
	for _, m := range mentionsOf(tokens) {
		uses, schemas, names = append(uses, m.use), append(schemas, m.schema), append(names, m.name)
	}
	return statement{"mcpd_named", namedSQL, []string{array(uses), array(schemas), array(names), stableButActing}}
}

// guard refuses a statement that can reach a function which may act. named is the answer to lookUp.
func guard(ctx context.Context, s *session, tokens sqltext.Tokens, named [][]string, allowed engine.Allowed) (err error) {
	w := &walk{session: s, allowed: allowed, seen: map[object]bool{}, casts: tokens.Has("::", "cast", "treat"), builds: buildsValues(tokens)}
	for _, row := range named {
		w.reach(row[0], row[1], "")
	}
	for err == nil && len(w.next) > 0 {
		err = w.step(ctx)
	}
	return err
}

func (w *walk) reach(kind, oid, via string) {
	if kind == "cast" && w.casts {
		kind = "function"
	}
	id, _ := strconv.ParseUint(oid, 10, 32) // What is no oid is 0, and no object.
	found := object{kind, id}
	if kind == "cast" || id == 0 || w.seen[found] || (id < firstUserOID && kind != "function" && kind != "relation") {
		return
	}
	w.seen[found], w.next = true, append(w.next, reached{found, via})
	if kind == "held" {
		w.held = append(w.held, reached{found, via})
	}
}

func (w *walk) step(ctx context.Context) error {
	batch := w.next
	w.next = nil
	kinds, oids := make([]string, len(batch)), make([]string, len(batch))
	for i, from := range batch {
		kinds[i], oids[i] = from.kind, strconv.FormatUint(from.oid, 10)
	}
	rows, err := w.session.pipeline(ctx, statement{"mcpd_reach", reachSQL, []string{array(kinds), array(oids)}})
	if err != nil {
		return err
	}
	steps := make([][][]string, len(batch))
	for _, row := range rows {
		position, _ := strconv.Atoi(row[0])
		steps[position-1] = append(steps[position-1], row[1:])
	}
	for i, from := range batch {
		if err := w.follow(from, steps[i]); err != nil {
			return err
		}
	}
	if w.builds {
		for _, held := range w.held {
			w.reach("type", strconv.FormatUint(held.oid, 10), held.via)
		}
		w.held = nil
	}
	return nil
}

// follow judges an object by its facts, and then goes on to what it leads to.
func (w *walk) follow(from reached, rows [][]string) error {
	via := from.via
	if from.kind == "operator" {
		via = cmp.Or(via, "an operator")
	}
	var onward [][]string
	for _, row := range rows {
		switch fact, schema, name := row[0], row[2], row[3]; fact {
		case "stable", "stable C", "volatile", "volatile C":
			if err := w.judgeFunction(from, fact, schema, name); err != nil {
				return err
			}
		case "table", "view", "foreign":
			if from.oid >= firstUserOID && w.allowed.Has(schema, name) {
				w.session.ranUserCode = true
				return nil
			}
			if err := judgeRelation(from, fact, schema, name); err != nil {
				return err
			}
			via = cmp.Or(via, "the "+fact+" "+schema+"."+name)
		case "domain":
			via = cmp.Or(via, "the domain "+row[2])
		case "builds":
			w.builds = true
		default:
			onward = append(onward, row)
		}
	}
	for _, row := range onward {
		if row[0] == "tree" {
			w.reachTree(row[2], via)
		} else {
			w.reach(row[0], row[1], via)
		}
	}
	return nil
}

func (w *walk) judgeFunction(function reached, fact, schema, name string) error {
	volatility, compiled := strings.CutSuffix(fact, " C")
	volatile := volatility == "volatile"
	switch builtIn := function.oid < firstUserOID; {
	case builtIn && (actsThoughStable(name) || (volatile && !isHarmless(name))):
		return engine.RefuseBuiltIn(name, function.via)
	case builtIn || (compiled && isHarmless(name)):
	case w.allowed.Has(schema, name):
		w.session.ranUserCode = true
	case slices.Contains(runsSQLText, name):
		return engine.RefuseUnvouched(schema+"."+name+"()", function.via, "runs SQL that the guard cannot see")
	case volatile:
		return engine.RefuseUnvouched(schema+"."+name+"()", function.via, "is VOLATILE, so it may act")
	case !compiled:
		w.session.ranUserCode = true
	}
	return nil
}

func judgeRelation(relation reached, fact, schema, name string) error {
	switch {
	case fact == "foreign":
		return engine.RefuseUnvouched(schema+"."+name, relation.via, "is a foreign table, which reaches a file, a program or another server")
	case relation.oid < firstUserOID && slices.Contains(viewsOfFiles, name):
		return engine.Refuse("%s reads the server's configuration files. pg_settings has the values in force", name)
	}
	return nil
}

// treeFields are the fields of a stored expression that hold an oid, with the kind of object.
// pg_depend would be simpler, but it leaves out the built-in functions.
var treeFields = map[string]string{
	":funcid": "function", ":opfuncid": "function", ":aggfnoid": "function", ":winfnoid": "function",
	":opno": "operator", ":opnos": "operator", ":sortop": "operator", ":eqop": "operator", ":relid": "relation",
	":resulttype": "type", ":funccoltypes": "type", ":coltypes": "type", ":typid": "type",
	":vartype": "held", ":consttype": "held", ":funcresulttype": "held", ":row_typeid": "held",
}

func (w *walk) reachTree(tree, via string) {
	kind := ""
	for field := range strings.FieldsSeq(tree) {
		if field[0] == ':' {
			kind = treeFields[field]
		} else if kind != "" {
			w.reach(kind, strings.TrimRight(field, ")}"), via)
		}
	}
}

// array spells a PostgreSQL array.
func array(items []string) string {
	var out strings.Builder
	out.WriteByte('{')
	for i, item := range items {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString(`"` + strings.ReplaceAll(strings.ReplaceAll(item, `\`, `\\`), `"`, `\"`) + `"`)
	}
	return out.String() + "}"
}
