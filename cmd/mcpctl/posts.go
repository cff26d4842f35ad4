package main

import (
	"strings"

	"github.com/spf13/cobra"

	"mcpd/pkg/cli"
	"mcpd/pkg/tools"
)

func postsCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "posts [QUERY...]",
		Short: "Search, list or read the published posts in POSTS_DIR",
		Example: "  mcpctl posts 'sqlite \"full text\"'\n  mcpctl posts --from 2026-10 --to 2026-10\n" +
			"  mcpctl posts --get hello-world --section 2",
	}
	var list tools.ListPostsArgs
	var get tools.GetPostArgs
	flags := command.Flags()
	flags.IntVar(&list.Limit, "limit", 0, "how many `posts` to show")
	flags.StringVar(&list.From, "from", "", "list from this year, month or day (`date`)")
	flags.StringVar(&list.To, "to", "", "list up to and including this one (`date`)")
	flags.StringVar(&list.Category, "category", "", "list this category (`name`)")
	flags.StringVar(&list.Tag, "tag", "", "list this tag (`name`)")
	flags.StringVar(&list.Series, "series", "", "list this series (`name`)")
	flags.StringVar(&get.Slug, "get", "", "print the post with this `slug`")
	flags.StringVar(&get.Section, "section", "*", "with --get, print only this `heading` or number")
	a.addJSONFlag(command)
	command.RunE = func(command *cobra.Command, words []string) error {
		searches, gets, filters := len(words) > 0, get.Slug != "", list != tools.ListPostsArgs{Limit: list.Limit}
		request := requestFor("list_posts", list)
		switch {
		case (searches && gets) || (filters && (searches || gets)):
			return cli.UsageError("give a query, or --get, or filters for a list, but only one of the three")
		case !gets && flags.Changed("section"):
			return cli.UsageError("--section needs --get SLUG")
		case searches:
			request = requestFor("search_posts", tools.SearchPostsArgs{Query: strings.Join(words, " "), Limit: list.Limit})
		case gets:
			request = requestFor("get_post", get)
		}
		return a.run(command.Context(), request)
	}
	return command
}
