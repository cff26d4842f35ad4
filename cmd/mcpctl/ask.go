package main

import (
	"context"

	"github.com/spf13/cobra"

	"mcpd/pkg/cli"
	"mcpd/pkg/config"
	"mcpd/pkg/tools"
)

// chatFlags are the flags of ask and save.
type chatFlags struct {
	*generationFlags
	args        tools.ChatArgs
	temperature float64
}

func addChatFlags(a *app, command *cobra.Command) *chatFlags {
	c := &chatFlags{generationFlags: addGenerationFlags(a, command)}
	flags := command.Flags()
	flags.StringVar(&c.args.System, "system", "", "the system `prompt`")
	flags.StringVar(&c.args.Profile, "profile", "", "a ready `role`, such as code_review, git, docker, php or translate")
	flags.StringVar(&c.args.Combine, "combine", "", "for large input: merge into one answer, or concat to translate or rewrite (`mode`)")
	flags.Float64Var(&c.temperature, "temperature", 0, "from 0 to 2 (default: the model's)")
	return c
}

func (c *chatFlags) request(ctx context.Context, prompt string) (tools.Request, error) {
	common, stdin, err := c.sources(ctx)
	c.args.Prompt, c.args.CommonArgs = prompt, common
	if c.command.Flags().Changed("temperature") {
		c.args.Temperature = &c.temperature
	}
	return c.with(requestFor("ollama_chat", c.args), stdin), err
}

func askCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "ask PROMPT",
		Short: "Ask the model about files of any size",
		Example: "  mcpctl ask 'Summarise this' -f notes.md\n  mcpctl ask 'Where is the retry logic?' -f 'src/**/*.go'\n" +
			"  mcpctl ask 'Translate into French' --combine concat < guide.md",
		Args: cli.Exactly(1, "a prompt"),
	}
	flags := addChatFlags(a, command)
	command.RunE = func(command *cobra.Command, args []string) error {
		request, err := flags.request(command.Context(), args[0])
		if err != nil {
			return err
		}
		return a.run(command.Context(), a.streamed(request))
	}
	return command
}

func saveCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "save NAME PROMPT",
		Short:   "Ask, save the answer as NAME.md, and print its path",
		Long:    "Saves into OUTPUT_DIR, or else the working directory. No file is ever overwritten.",
		Example: "  mcpctl save overview 'Describe this package' -f 'pkg/auth/*.go'",
		Args:    cli.Exactly(2, "a name and a prompt"),
	}
	flags := addChatFlags(a, command)
	command.RunE = func(command *cobra.Command, args []string) error {
		flags.common.SaveOutput, flags.common.OutputName = true, args[0]
		request, err := flags.request(command.Context(), args[1])
		if err != nil {
			return err
		}
		result, err := a.call(command.Context(), config.Shell, request)
		if err != nil {
			return err
		}
		saved, ok := result.Body.(tools.Saved)
		if ok && !a.json {
			result.Body = tools.Text(saved.Path)
		}
		// The answer is printed in that case, and a script must not take it for a path.
		result.Failed = !ok && !flags.dryRun
		return a.print(result)
	}
	return command
}
