package tools

import "context"

func listConnectionsTool() *Tool {
	return define(Tool{Name: "list_connections", Description: "List the SQL connections.", Needs: needsDatabases}, listConnections)
}

func listConnections(_ context.Context, c *call, _ struct{}) (Result, error) {
	return Result{Body: c.databases}, nil
}
