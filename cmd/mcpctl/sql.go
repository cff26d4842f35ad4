package main

import (
	"io"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"mcpd/pkg/cli"
	"mcpd/pkg/config"
	"mcpd/pkg/database"
	"mcpd/pkg/source"
	"mcpd/pkg/tools"
)

func sqlCommand(a *app) *cobra.Command {
	var query tools.RunQueryArgs
	command := &cobra.Command{
		Use:   "sql CONNECTION SQL",
		Short: "Run one read-only SQL statement",
		Long: "It prints at most 200 rows: as a table on a terminal, and otherwise with tabs between the values\n" +
			"and \\N for NULL. With - for SQL it reads stdin. Put -- before a statement that starts with a comment.",
		Example: "  mcpctl sql shop 'SELECT status, count(*) FROM orders GROUP BY 1'\n  mcpctl sql shop - --json < report.sql",
		Args:    exactly(2, "a connection and one statement in quotes"),
		RunE: func(command *cobra.Command, args []string) error {
			sql, err := argumentsFrom(command.Context(), args[1])
			if err != nil {
				return err
			}
			query.Connection, query.SQL = args[0], string(sql)
			result, err := a.call(command.Context(), config.Shell, requestFor("run_query", query))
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
	a.addJSONFlag(command)
	return command
}

// printRows leaves a failure to write for the screen to report.
func printRows(out *screen, answer database.Answer) {
	if !cli.IsTerminal(os.Stdout) {
		out.stream(answer.Lines(`\N`))
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = io.WriteString(table, answer.Lines("NULL"))
	table.Flush()
	out.stream("(" + source.Count(len(answer.Rows), "row") + ")\n")
}
