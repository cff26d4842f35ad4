package tools

import "context"

// DescribeTableArgs are the arguments of describe_table.
type DescribeTableArgs struct {
	DatabaseArgs
	Table string `json:"table" audit:"keep" help:"A name from list_tables"`
}

func describeTableTool() *Tool {
	return define(Tool{
		Name: "describe_table", Description: "Show a table's columns, keys and indexes.", Needs: needsDatabases,
		narrow: "Query the catalog with run_query for the rest.",
	}, describeTable)
}

func describeTable(ctx context.Context, c *call, args DescribeTableArgs) (Result, error) {
	connection, err := c.connection(args.Connection)
	if err != nil {
		return Result{}, err
	}
	description, err := connection.Describe(ctx, args.Database, args.Table)
	if err != nil {
		return Result{}, err
	}
	return Result{Body: description}, nil
}
