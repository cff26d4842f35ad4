package tools

import (
	"context"
	"strings"

	"mcpd/pkg/database/engine"
	"mcpd/pkg/source"
)

// Tables are a database's tables and views.
type Tables []engine.Table

func (t Tables) String() string {
	var out strings.Builder
	for _, table := range t {
		if out.WriteString(source.Printable(table.Name)); table.Kind != "table" {
			out.WriteString("\t" + table.Kind)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func listTablesTool() *Tool {
	return define(Tool{
		Name: "list_tables", Description: "List a database's tables and views.", Needs: needsDatabases,
		narrow: "Query the catalog with run_query for the rest.",
	}, listTables)
}

func listTables(ctx context.Context, c *call, args DatabaseArgs) (Result, error) {
	connection, err := c.connection(args.Connection)
	if err != nil {
		return Result{}, err
	}
	tables, err := connection.Tables(ctx, args.Database)
	result := Result{Body: Tables(tables)}
	if len(tables) == 0 {
		result.Notes = []string{"it has no table that the connection's user may read"}
	}
	return result, err
}
