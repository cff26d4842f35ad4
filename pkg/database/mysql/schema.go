package mysql

import (
	"context"
	"strings"

	"mcpd/pkg/database/engine"
)

const (
	tables  = `SELECT table_name, IF(table_type = 'BASE TABLE', 'table', LOWER(table_type)) FROM information_schema.tables WHERE table_schema = DATABASE()`
	ofTable = ` WHERE table_schema = DATABASE() AND table_name = ? `
)

var description = engine.DescribeQueries{
	// MariaDB spells a default as SQL, and MySQL as a bare value.
	Columns: `SELECT column_name, column_type, is_nullable = 'YES', CONCAT_WS(' ', CONCAT('DEFAULT ', CASE
			WHEN @@version LIKE '%MariaDB%' THEN NULLIF(column_default, 'NULL')
			WHEN column_default IS NULL OR numeric_precision IS NOT NULL OR extra LIKE '%DEFAULT_GENERATED%' THEN column_default
			ELSE QUOTE(column_default) END), NULLIF(TRIM(REPLACE(extra, 'DEFAULT_GENERATED', '')), '')), column_comment
		FROM information_schema.columns` + ofTable + `ORDER BY ordinal_position`,
	PrimaryKey: `SELECT column_name FROM information_schema.statistics` + ofTable + `AND index_name = 'PRIMARY' ORDER BY seq_in_index`,
	ForeignKeys: `SELECT constraint_name, CONCAT('(', GROUP_CONCAT(column_name ORDER BY ordinal_position SEPARATOR ', '), ') REFERENCES ',
			MIN(referenced_table_schema), '.', MIN(referenced_table_name), '(', GROUP_CONCAT(referenced_column_name ORDER BY ordinal_position SEPARATOR ', '), ')')
		FROM information_schema.key_column_usage` + ofTable + `AND referenced_table_name IS NOT NULL GROUP BY constraint_name ORDER BY 1`,
	Indexes: `SELECT index_name, CONCAT(IF(MIN(non_unique), '', 'UNIQUE '), LOWER(MIN(index_type)), ' (',
			GROUP_CONCAT(COALESCE(column_name, 'an expression') ORDER BY seq_in_index SEPARATOR ', '), ')')
		FROM information_schema.statistics` + ofTable + `GROUP BY index_name ORDER BY 1`,
}

func (m *mysql) Databases(ctx context.Context) ([]string, error) {
	rows, err := m.rows(ctx, "", "SHOW DATABASES")
	return engine.First(rows), err
}

func (m *mysql) Tables(ctx context.Context, database string) ([]engine.Table, error) {
	rows, err := m.rows(ctx, database, tables+" ORDER BY 1")
	return engine.TablesFrom(rows), err
}

func (m *mysql) Describe(ctx context.Context, database, table string) (d *engine.Description, err error) {
	err = m.use(ctx, database, func(s *session) error {
		for _, name := range []string{table, strings.TrimPrefix(table, database+".")} {
			rows := func(sql string) ([][]string, error) { return s.rows(ctx, sql, name) }
			found, err := rows(tables + " AND table_name = ?")
			if len(found) > 0 {
				d, err = description.Describe(engine.TablesFrom(found)[0], rows)
			}
			if len(found) > 0 || err != nil {
				return err
			}
		}
		return nil
	})
	return d, err
}

func (m *mysql) WritePower(ctx context.Context) (string, error) {
	grants, err := m.rows(ctx, "", "SHOW GRANTS")
	return engine.BeyondReading(engine.First(grants)), err
}
