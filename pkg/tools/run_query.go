package tools

import (
	"cmp"
	"context"

	"mcpd/pkg/database"
	"mcpd/pkg/database/engine"
)

const (
	runQueryName = "run_query"
	// QueryRows is how many rows of a result are kept.
	QueryRows = 200
)

// RunQueryArgs are the arguments of run_query.
type RunQueryArgs struct {
	ConnectionArg
	SQL      string `json:"sql" audit:"keep" help:"One statement that reads, in the connection's own dialect"`
	Database string `json:"database,omitempty" audit:"keep" help:"By default, the one in the connection's URL"`
}

func runQueryTool() *Tool {
	return define(Tool{
		Name: runQueryName,
		Description: "Run one read-only SQL statement. Gives at most 200 rows, values as exact strings. " +
			"To digest more, pass a sql: source to ollama_chat.",
		Needs: needsDatabases,
	}, runQuery)
}

func runQuery(ctx context.Context, c *call, args RunQueryArgs) (Result, error) {
	limits := engine.Limits{Rows: cmp.Or(c.MaxRows, QueryRows), CellBytes: 16 << 20, TotalBytes: 32 << 20}
	if c.grants.Way.IsMCP() {
		limits.CellBytes, limits.TotalBytes = 64<<10, 2<<20
	}
	rows, err := c.query(ctx, args, limits)
	if err != nil {
		return Result{}, err
	}
	var answer database.Answer
	// The size cap cuts text, which would leave broken JSON.
	if c.grants.Way.IsMCP() {
		answer, err = database.FitAnswer(rows, MaxResultTokens)
	} else {
		answer = database.NewAnswer(rows)
	}
	return Result{Body: answer, Incomplete: answer.Truncated}, err
}

func (c *call) query(ctx context.Context, args RunQueryArgs, limits engine.Limits) (*engine.Rows, error) {
	connection, err := c.connection(args.Connection)
	if err != nil {
		return nil, err
	}
	return connection.Query(ctx, args.Database, args.SQL, limits)
}
