package engine

import (
	"fmt"
	"strings"
)

// Table is a table or a view. Describe takes its Name as it stands.
type Table struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
}

// Description is a table's structure.
type Description struct {
	Table
	Columns     []Column `json:"columns"`
	PrimaryKey  []string `json:"primary_key"`
	ForeignKeys []Key    `json:"foreign_keys"`
	Indexes     []Key    `json:"indexes"`
	// Storage is given where it changes how the table must be queried.
	Storage string `json:"storage,omitempty"`
}

// Column is one of a table's.
type Column struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Nullable bool   `json:"nullable"`
	// Default is the clause that fills it in, such as DEFAULT 0.
	Default string `json:"default,omitempty"`
	Comment string `json:"comment,omitempty"`
}

// Key is a foreign key or an index.
type Key struct {
	Name       string `json:"name,omitempty"`
	Definition string `json:"definition"`
}

// TablesFrom reads rows of a name and a kind.
func TablesFrom(rows [][]string) []Table {
	tables := make([]Table, len(rows))
	for i, row := range rows {
		tables[i] = Table{Name: row[0], Kind: row[1]}
	}
	return tables
}

// DescribeQueries are the queries, each in an engine's own SQL, that describe a table.
type DescribeQueries struct {
	// Columns gives a name, a type, 1 if it is nullable, a default and a comment.
	Columns string
	// PrimaryKey gives a name for each of its columns.
	PrimaryKey string
	// ForeignKeys and Indexes give a name and a definition.
	ForeignKeys, Indexes string
}

// Describe runs them.
func (q DescribeQueries) Describe(table Table, rows func(sql string) ([][]string, error)) (*Description, error) {
	var parts [4][][]string
	for i, sql := range []string{q.Columns, q.PrimaryKey, q.ForeignKeys, q.Indexes} {
		var err error
		if parts[i], err = rows(sql); err != nil {
			return nil, err
		}
	}
	return &Description{
		Table: table, Columns: ColumnsFrom(parts[0]), PrimaryKey: First(parts[1]), ForeignKeys: KeysFrom(parts[2]), Indexes: KeysFrom(parts[3]),
	}, nil
}

// ColumnsFrom reads rows of the form that DescribeQueries.Columns gives.
func ColumnsFrom(rows [][]string) []Column {
	columns := make([]Column, len(rows))
	for i, row := range rows {
		columns[i] = Column{Name: row[0], Type: row[1], Nullable: row[2] == "1", Default: row[3], Comment: row[4]}
	}
	return columns
}

// KeysFrom reads rows of a name and a definition.
func KeysFrom(rows [][]string) []Key {
	keys := make([]Key, len(rows))
	for i, row := range rows {
		keys[i] = Key{Name: row[0], Definition: row[1]}
	}
	return keys
}

// First returns the first value of each row.
func First(rows [][]string) []string {
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = row[0]
	}
	return values
}

func (d *Description) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s (%s)\n", oneLine(d.Name), d.Kind)
	for _, column := range d.Columns {
		line := strings.TrimSpace(column.Name + " " + column.Type)
		if !column.Nullable {
			line += " NOT NULL"
		}
		if column.Default != "" {
			line += " " + column.Default
		}
		if column.Comment != "" {
			line += " -- " + column.Comment
		}
		fmt.Fprintf(&out, "  %s\n", oneLine(line))
	}
	if len(d.PrimaryKey) > 0 {
		fmt.Fprintf(&out, "Primary key: %s\n", oneLine(strings.Join(d.PrimaryKey, ", ")))
	}
	writeKeys(&out, "Foreign keys", d.ForeignKeys)
	writeKeys(&out, "Indexes", d.Indexes)
	if d.Storage != "" {
		fmt.Fprintf(&out, "Storage: %s\n", oneLine(d.Storage))
	}
	return out.String()
}

func writeKeys(out *strings.Builder, title string, keys []Key) {
	if len(keys) > 0 {
		out.WriteString(title + ":\n")
	}
	for _, key := range keys {
		fmt.Fprintf(out, "  %s\n", oneLine(strings.TrimSpace(key.Name+" "+key.Definition)))
	}
}

func oneLine(text string) string { return strings.ReplaceAll(text, "\n", `\n`) }
