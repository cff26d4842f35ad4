package main

import (
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"mcpd/pkg/audit"
	"mcpd/pkg/cli"
	"mcpd/pkg/source"
	"mcpd/pkg/tools"
)

func statsCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "stats",
		Short: "Show calls, model time and tokens saved, from the audit log",
		Long: "Saved is what the server read for MCP callers, less what those callers wrote and read. It is an\n" +
			"estimate, and can be negative. Calls from mcpctl count as calls and time, and save nothing.",
		Example: "  mcpctl stats\n  mcpctl stats --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			settings, err := a.load()
			if err != nil {
				return err
			}
			stats, err := audit.Summarise(tools.AuditDir(settings))
			if err != nil {
				return err
			}
			if stats.Unreadable > 0 {
				a.screen.tell("note: left out " + source.Count(stats.Unreadable, "line") + " of the audit log that could not be read")
			}
			if a.json {
				return cli.PrintJSON(a.screen, stats)
			}
			table := tabwriter.NewWriter(a.screen, 0, 0, 2, ' ', 0)
			printSums(table, "TOOL", stats.ByTool)
			fmt.Fprintln(table, "\t\t\t\t\t\t")
			printSums(table, "DAY (UTC)", append(stats.ByDay, stats.Total))
			return table.Flush()
		},
	}
	a.addJSONFlag(command)
	return command
}

func printSums(table io.Writer, title string, sums []audit.Sum) {
	fmt.Fprintf(table, "%s\tCALLS\tFAILED\tMODEL TIME\tREAD\tSPENT\tSAVED TOKENS\n", title)
	for _, sum := range sums {
		modelTime := (time.Duration(sum.ModelMS) * time.Millisecond).Round(100 * time.Millisecond)
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%d\t%d\t%d\n",
			source.Printable(sum.Name), sum.Calls, sum.Failed, modelTime, sum.ReadTokens, sum.CallerTokens, sum.SavedTokens)
	}
}
