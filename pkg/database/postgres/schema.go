package postgres

import (
	"context"
	"fmt"
	"strings"

	"mcpd/pkg/database/engine"
)

// relations has each table and view under the name that a query can use: with
// its schema, unless the search path finds it first.
const relations = `
	SELECT c.oid, n.nspname, c.relname, c.relispartition, seen.visible,
		CASE WHEN seen.visible THEN '' ELSE quote_ident(n.nspname) || '.' END || quote_ident(c.relname) AS name,
		CASE c.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' WHEN 'f' THEN 'foreign table'
			ELSE CASE WHEN c.relispartition THEN 'partition' ELSE 'table' END END AS kind
	FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
	LATERAL (SELECT coalesce(n.nspname = (
		SELECT path.name FROM unnest(current_setting('mcpd.path')::name[]) WITH ORDINALITY path(name, position)
		JOIN pg_namespace pn ON pn.nspname = path.name JOIN pg_class pc ON pc.relnamespace = pn.oid AND pc.relname = c.relname
		ORDER BY path.position LIMIT 1), false) AS visible) seen
	WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'
		AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')`

func (p *postgres) Databases(ctx context.Context) ([]string, error) {
	rows, err := p.rows(ctx, "", `SELECT datname FROM pg_database
		WHERE datallowconn AND NOT datistemplate AND has_database_privilege(oid, 'CONNECT') ORDER BY 1`)
	return engine.First(rows), err
}

func (p *postgres) Tables(ctx context.Context, database string) ([]engine.Table, error) {
	rows, err := p.rows(ctx, database, `SELECT name, kind FROM (`+relations+`) r
		WHERE nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY relispartition, NOT visible, nspname, relname`)
	return engine.TablesFrom(rows), err
}

func (p *postgres) Describe(ctx context.Context, database, table string) (d *engine.Description, err error) {
	err = p.Use(ctx, database, func(s *session) error {
		// The name as listed comes first, then as it is without quotes, and then in any schema or case.
		found, err := s.rows(ctx, `SELECT name, kind, oid FROM (
			SELECT *, rank() OVER (ORDER BY name = $1::text DESC, $1 IN (relname::text, nspname || '.' || relname) DESC, visible DESC)
			FROM (`+relations+`) r
			WHERE $1 IN (name, quote_ident(nspname) || '.' || quote_ident(relname), format('"%s"."%s"', nspname, relname))
				OR lower($1) IN (lower(relname::text), lower(nspname || '.' || relname))) ranked WHERE rank = 1 ORDER BY 1`, table)
		if len(found) > 1 {
			return fmt.Errorf("%.200q could be any of: %s. Name one", table, strings.Join(engine.First(found), ", "))
		}
		if len(found) == 1 {
			d, err = description.Describe(engine.TablesFrom(found)[0], func(sql string) ([][]string, error) { return s.rows(ctx, sql, found[0][2]) })
		}
		return err
	})
	return d, err
}

var description = engine.DescribeQueries{
	Columns: `SELECT quote_ident(a.attname), format_type(a.atttypid, a.atttypmod) || coalesce(
				(SELECT ' ENUM (' || string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) || ')' FROM pg_enum WHERE enumtypid = a.atttypid), ''),
			(NOT a.attnotnull)::int,
			CASE WHEN a.attidentity <> '' THEN 'IDENTITY' WHEN a.attgenerated <> '' THEN 'GENERATED AS ' ELSE 'DEFAULT ' END
				|| CASE WHEN a.attidentity <> '' THEN '' ELSE pg_get_expr(d.adbin, d.adrelid) END, col_description(a.attrelid, a.attnum)
		FROM pg_attribute a LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
		WHERE a.attrelid = $1 AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`,
	PrimaryKey: `SELECT quote_ident(a.attname) FROM pg_constraint k, unnest(k.conkey) WITH ORDINALITY key(number, position), pg_attribute a
		WHERE k.conrelid = $1 AND k.contype = 'p' AND a.attrelid = k.conrelid AND a.attnum = key.number ORDER BY key.position`,
	ForeignKeys: `SELECT conname, replace(pg_get_constraintdef(oid), 'FOREIGN KEY ', '') FROM pg_constraint WHERE conrelid = $1 AND contype = 'f' ORDER BY 1`,
	Indexes: `SELECT c.relname, CASE WHEN i.indisunique THEN 'UNIQUE ' ELSE '' END || substring(pg_get_indexdef(c.oid) FROM ' USING (.*)')
		FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid WHERE i.indrelid = $1 ORDER BY 1`,
}

func (p *postgres) WritePower(ctx context.Context) (string, error) {
	rows, err := p.rows(ctx, "", `SELECT coalesce(
		(SELECT 'it is a superuser' FROM pg_roles WHERE rolsuper AND pg_has_role(oid, 'MEMBER') LIMIT 1),
		(SELECT 'it can create roles or databases' FROM pg_roles WHERE rolname = current_user AND (rolcreaterole OR rolcreatedb)),
		(SELECT 'it is a member of ' || rolname FROM pg_roles
			WHERE rolname IN ('pg_write_server_files', 'pg_execute_server_program') AND pg_has_role(oid, 'MEMBER') LIMIT 1),
		(SELECT 'it can change ' || oid::regclass::text FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'f')
			AND (has_table_privilege(oid, 'DELETE, TRUNCATE') OR has_any_column_privilege(oid, 'INSERT, UPDATE')) LIMIT 1),
		(SELECT 'it can create schemas' WHERE has_database_privilege(current_database(), 'CREATE')),
		(SELECT 'it can create tables in the schema ' || nspname FROM pg_namespace
			WHERE nspname !~ '^pg_' AND has_schema_privilege(oid, 'CREATE') LIMIT 1), '')`)
	return strings.Join(engine.First(rows), ""), err
}
