package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcpd/pkg/access"
)

func targetFlags(command *cobra.Command) *access.Target {
	target := &access.Target{}
	command.Flags().StringVar(&target.ID, "app", "", "the application's `ID`")
	command.Flags().StringVar(&target.Domain, "domain", "", "the application's exact `HOST[/PATH]`")
	command.MarkFlagsMutuallyExclusive("app", "domain")
	return target
}

const wishHelp = "A flag that is not given keeps the application's value, or takes the default if it has none."

func wishFlags(command *cobra.Command, wish *access.Wish) {
	flags, names := command.Flags(), access.ConnectorNames()
	flags.StringSliceVar(&wish.Clients, "client", nil, "add the redirect URIs of a `CLIENT`: "+strings.Join(names, ", ")+" (default claude)")
	flags.StringArrayVar(&wish.AllowURIs, "allow-uri", nil, "add a redirect `URI`, which may end in /*")
	flags.StringArrayVar(&wish.RemoveURIs, "remove-uri", nil, "remove a redirect `URI`")
	flags.VarPF(optionalBool{&wish.Localhost}, "allow-localhost", "", "allow any redirect URI on localhost, as Claude Code needs (default true)").NoOptDefVal = "true"
	flags.VarPF(optionalBool{&wish.Loopback}, "allow-loopback", "", "allow any redirect URI on 127.0.0.1 (default true)").NoOptDefVal = "true"
	flags.StringVar(&wish.TokenLifetime, "token-lifetime", "", "the `DURATION` of an access token (default "+access.DefaultTokenLifetime+")")
	flags.StringVar(&wish.SessionDuration, "session-duration", "", "the `DURATION` until the next login (default "+access.DefaultSessionDuration+")")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("client", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}

// optionalBool is a flag that stays nil unless it is given.
type optionalBool struct{ into **bool }

func (o optionalBool) Type() string   { return "bool" }
func (o optionalBool) String() string { return "" }

func (o optionalBool) Set(text string) error {
	value, err := strconv.ParseBool(text)
	*o.into = &value
	return err
}
