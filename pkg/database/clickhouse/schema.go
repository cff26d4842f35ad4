package clickhouse

import (
	"context"
	"errors"
	"strings"

	"mcpd/pkg/database/engine"
)

const (
	nameAndKind = "SELECT name, multiIf(engine = 'View', 'view', engine = 'MaterializedView', 'materialized view', 'table')"
	storage     = "concat(engine, if(partition_key = '', '', concat(' PARTITION BY ', partition_key)))"
	fromTables  = " FROM system.tables WHERE database = currentDatabase()"
)

func (c *clickhouse) Databases(ctx context.Context) ([]string, error) {
	rows, err := c.rows(ctx, "", "SELECT name FROM system.databases ORDER BY name")
	return engine.First(rows), err
}

func (c *clickhouse) Tables(ctx context.Context, database string) ([]engine.Table, error) {
	rows, err := c.rows(ctx, database, nameAndKind+fromTables+" ORDER BY name")
	return engine.TablesFrom(rows), err
}

func (c *clickhouse) Describe(ctx context.Context, database, table string) (*engine.Description, error) {
	names := list([]string{table, strings.TrimPrefix(table, database+".")})
	found, err := c.rows(ctx, database, nameAndKind+", primary_key, create_table_query, "+storage+fromTables+" AND name IN "+names+" ORDER BY length(name) DESC")
	if len(found) == 0 {
		return nil, err
	}
	ofTable := " WHERE database = currentDatabase() AND table = " + quote(found[0][0])
	columns, err := c.rows(ctx, database, `SELECT name, type, type LIKE 'Nullable(%' OR type LIKE 'LowCardinality(Nullable(%',
		if(default_kind = '', '', concat(default_kind, ' ', default_expression)), comment FROM system.columns`+ofTable)
	var indexes [][]string
	// Servers that have no such indexes have no table of them either.
	if err == nil && strings.Contains(found[0][3], "INDEX ") {
		indexes, err = c.rows(ctx, database, "SELECT name, concat(type, ' (', expr, ')') FROM system.data_skipping_indices"+ofTable)
		if _, unlisted := errors.AsType[serverError](err); unlisted {
			indexes, err = [][]string{{"", "not listed: grant SELECT on system.data_skipping_indices, or use SHOW CREATE TABLE"}}, nil
		}
	}
	return &engine.Description{
		Table: engine.TablesFrom(found)[0], Columns: engine.ColumnsFrom(columns), PrimaryKey: splitKey(found[0][2]),
		ForeignKeys: []engine.Key{}, Indexes: engine.KeysFrom(indexes), Storage: found[0][4],
	}, err
}

// splitKey parts a key's expressions.
func splitKey(key string) []string {
	parts := []string{}
	for part := range strings.SplitSeq(key, ", ") {
		if last := len(parts) - 1; last >= 0 && strings.Count(parts[last], "(") > strings.Count(parts[last], ")") {
			parts[last] += ", " + part
		} else if part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

func (c *clickhouse) WritePower(ctx context.Context) (string, error) {
	user, err := c.askProfile(ctx, "")
	if err != nil || user.readonly != "0" {
		return "", err
	}
	// FINAL adds those of its roles. Old servers do not know it.
	grants, err := c.rows(ctx, "", "SHOW GRANTS FINAL")
	if _, unknown := errors.AsType[serverError](err); unknown {
		return "its setting readonly is 0", nil
	}
	return engine.BeyondReading(engine.First(grants)), err
}
