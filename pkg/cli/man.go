package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// manCommand prints the program's help as one manual page, for packagers. cobra's own
// generator would link a Markdown renderer into every program.
func manCommand() *cobra.Command {
	return &cobra.Command{
		Use: "man", Short: "Print the manual page", Hidden: true, Args: cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			root, out := command.Root(), command.OutOrStdout()
			fmt.Fprintf(out, ".TH %s 1 \"\" \"mcpd %s\"\n.SH NAME\n%s \\- %s\n", strings.ToUpper(root.Name()), Version(), root.Name(), roff(root.Short))
			describe(out, ".SH DESCRIPTION", root)
			fmt.Fprintln(out, ".SH COMMANDS")
			for _, sub := range root.Commands() {
				if sub.IsAvailableCommand() {
					describe(out, ".SS "+roff(sub.UseLine()), sub)
				}
			}
		},
	}
}

func describe(out io.Writer, heading string, command *cobra.Command) {
	fmt.Fprintf(out, "%s\n%s.\n.PP\n%s\n", heading, roff(command.Short), roff(command.Long))
	for _, block := range []string{command.LocalFlags().FlagUsagesWrapped(72), command.Example} {
		if block != "" {
			fmt.Fprintf(out, ".PP\n.nf\n%s\n.fi\n", roff(strings.TrimRight(block, "\n")))
		}
	}
}

func roff(text string) string {
	return strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n.", "\n\\&.").Replace(text)
}
