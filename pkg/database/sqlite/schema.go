package sqlite

import (
	"context"

	"github.com/ncruces/go-sqlite3"

	"mcpd/pkg/database/engine"
)

const tables = `SELECT name, type FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'`

// rows runs a query of our own, in which ?1 is the argument.
func rows(conn *sqlite3.Conn, sql string, args ...string) (found [][]string, err error) {
	statement, _, err := conn.Prepare(sql)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	for i, arg := range args {
		if err := statement.BindText(i+1, arg); err != nil {
			return nil, err
		}
	}
	for statement.Step() {
		row := make([]string, statement.ColumnCount())
		for i := range row {
			row[i] = statement.ColumnText(i)
		}
		found = append(found, row)
	}
	return found, statement.Err()
}

func (s *sqlite) Databases(ctx context.Context) ([]string, error) {
	_, err := s.Tables(ctx, "")
	return []string{onlyDatabase}, err
}

func (s *sqlite) Tables(ctx context.Context, database string) (found []engine.Table, err error) {
	err = s.use(ctx, database, func(conn *sqlite3.Conn) error {
		named, err := rows(conn, tables+" ORDER BY name")
		found = engine.TablesFrom(named)
		return err
	})
	return found, err
}

func (s *sqlite) Describe(ctx context.Context, database, table string) (d *engine.Description, err error) {
	err = s.use(ctx, database, func(conn *sqlite3.Conn) error {
		found, err := rows(conn, tables+" AND name = ?1 COLLATE NOCASE", table)
		if len(found) > 0 {
			d, err = description.Describe(engine.TablesFrom(found)[0], func(sql string) ([][]string, error) { return rows(conn, sql, table) })
		}
		return err
	})
	return d, err
}

var description = engine.DescribeQueries{
	Columns: `SELECT name, type, NOT ("notnull" OR pk AND upper(type) = 'INTEGER' AND max(pk) OVER () = 1),
				iif(hidden > 1, 'GENERATED', 'DEFAULT ' || dflt_value), '' FROM pragma_table_xinfo(?1) WHERE hidden <> 1 ORDER BY cid`,
	PrimaryKey: `SELECT name FROM pragma_table_info(?1) WHERE pk ORDER BY pk`,
	ForeignKeys: `SELECT '', '(' || group_concat("from", ', ' ORDER BY seq) || ') REFERENCES ' || "table"
				|| coalesce('(' || group_concat("to", ', ' ORDER BY seq) || ')', '') FROM pragma_foreign_key_list(?1) GROUP BY id`,
	Indexes: `SELECT l.name, iif(l."unique", 'UNIQUE ', '') || coalesce((SELECT substr(sql, instr(sql, '(')) FROM sqlite_schema WHERE name = l.name),
				(SELECT '(' || group_concat(name, ', ' ORDER BY seqno) || ')' FROM pragma_index_info(l.name))) FROM pragma_index_list(?1) l ORDER BY 1`,
}

// WritePower only checks that the file opens: it has no users, and is always opened read-only.
func (s *sqlite) WritePower(ctx context.Context) (string, error) {
	_, err := s.Tables(ctx, "")
	return "", err
}
