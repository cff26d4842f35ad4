package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"mcpd/pkg/cli"
	"mcpd/pkg/config"
	"mcpd/pkg/database"
	"mcpd/pkg/database/engine"
	"mcpd/pkg/source"
	"mcpd/pkg/tools"
)

func sqlCommand(a *app) *cobra.Command {
	var query tools.RunQueryArgs
	var limit int
	command := &cobra.Command{
		Use:   "sql CONNECTION SQL",
		Short: "Run one read-only SQL statement",
		Long: "It prints the rows as a table on a terminal, and otherwise with tabs between the values\n" +
			"and \\N for NULL. With - for SQL it reads stdin. Put -- before a statement that starts with a comment.",
		Example: "  mcpctl sql shop 'SELECT status, count(*) FROM orders GROUP BY 1'\n  mcpctl sql shop - --json < report.sql",
		Args:    cli.Exactly(2, "a connection and one statement in quotes"),
		RunE: func(command *cobra.Command, args []string) error {
			if limit < 1 || limit > engine.MaxCount {
				return cli.UsageError(fmt.Sprintf("--limit must be from 1 to %d", engine.MaxCount))
			}
			sql, err := argumentsFrom(command.Context(), args[1])
			if err != nil {
				return err
			}
			query.Connection, query.SQL = args[0], string(sql)
			request := requestFor("run_query", query)
			request.MaxRows = limit
			result, err := a.call(command.Context(), config.Shell, request)
			if err != nil {
				return err
			}
			answer := result.Body.(database.Answer)
			if result.Notes = answer.Notes; !a.json {
				printRows(a.screen, answer)
			}
			return a.print(result)
		},
	}
	command.Flags().StringVarP(&query.Database, "database", "d", "", "the `name` of a database other than the URL's")
	command.Flags().IntVar(&limit, "limit", tools.QueryRows, fmt.Sprintf("how many `rows` to print, at most %d", engine.MaxCount))
	a.addJSONFlag(command)
	return command
}

// printRows leaves a failure to write for the screen to report.
func printRows(out *screen, answer database.Answer) {
	if !cli.IsTerminal(os.Stdout) {
		out.stream(answer.Lines(`\N`))
		return
	}
	out.stream(asTable(answer) + "(" + source.Count(len(answer.Rows), "row") + ")\n")
}
