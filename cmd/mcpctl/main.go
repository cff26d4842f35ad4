// Command mcpctl runs mcpd's tools from a shell.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"mcpd/pkg/cli"
)

func main() { os.Exit(cli.Run(rootCommand())) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mcpctl",
		Short: "Hand work on your files to a local Ollama model",
		Long: "mcpctl runs mcpd's tools in its own process. The answer goes to stdout, and progress and notes to stderr.\n\n" +
			"Exit status: 0 done, 1 failed, 2 wrong usage or settings, 3 incomplete, 4 findings, 130 interrupted.",
		Example: "  mcpctl ask 'What does this do?' -f main.go\n  mcpctl review src --fail-on high\n  make 2>&1 | mcpctl explain",
	}
	a := &app{load: cli.Settings(root), screen: newScreen()}
	// These belong to some commands only. Knowing that they take no value lets them stand before the command too.
	for _, name := range []string{"dry-run", "no-cache", "no-stdin", "json"} {
		root.Flags().Bool(name, false, "")
		root.Flags().Lookup(name).Hidden = true
	}
	root.AddCommand(
		askCommand(a),
		saveCommand(a),
		reviewCommand(a),
		explainCommand(a),
		modelsCommand(a),
		healthCommand(a),
		lsCommand(a),
		readCommand(a),
		cloneCommand(a),
		postsCommand(a),
		sqlCommand(a),
		toolsCommand(a),
		callCommand(a),
		statsCommand(a),
		connectCommand(a),
	)
	return root
}
