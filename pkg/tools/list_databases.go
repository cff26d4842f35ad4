package tools

import (
	"context"
	"strings"

	"mcpd/pkg/source"
)

// Databases are the names of a connection's.
type Databases []string

func (d Databases) String() string {
	var out strings.Builder
	for _, name := range d {
		out.WriteString(source.Printable(name) + "\n")
	}
	return out.String()
}

func listDatabasesTool() *Tool {
	return define(Tool{
		Name: "list_databases", Description: "List a connection's databases.", Needs: needsDatabases,
		narrow: "Query the catalog with run_query for the rest.",
	}, listDatabases)
}

func listDatabases(ctx context.Context, c *call, args ConnectionArg) (Result, error) {
	connection, err := c.connection(args.Connection)
	if err != nil {
		return Result{}, err
	}
	names, err := connection.Databases(ctx)
	return Result{Body: Databases(names)}, err
}
