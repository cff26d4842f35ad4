package remote

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/access/accesstest"
)

const setUp = "setup" + onHost + " --email " + owner

func (c *cloudflare) refuse(request string, refusal accesstest.Refusal) {
	c.api.Interfere(func(made string, _ object) *accesstest.Refusal {
		if made == request {
			return &refusal
		}
		return nil
	})
}

func TestSetupCanBeRunAgainAtAnyPoint(t *testing.T) {
	t.Parallel()
	c := newCloudflare(t)
	c.refuse("POST apps", accesstest.Refusal{Status: http.StatusConflict, Code: 11010})
	check.Has(t, c.accessctl(t, 1, setUp).Stderr, "created the policy", "Run this again")
	check.Equal(t, c.api.Writes(), []string{"POST policies", "POST apps"})

	c.refuse("GET organizations", accesstest.Refusal{Status: http.StatusForbidden, Code: 10000})
	half := c.accessctl(t, 3, setUp+" --idp idp1")
	check.Has(t, half.Stderr, "Organizations, Identity Providers, and Groups")
	check.Equal(t, c.api.Writes(), []string{"POST apps"})
	check.Equal(t, c.oauth(), accesstest.Text(accesstest.Parse(defaultOAuth)))
	check.Has(t, accesstest.Text(c.app()), `"allowed_idps":["idp1"]`, `"auto_redirect_to_identity":true`, `"reusable":true`, owner)

	// The half-set lines stop mcpd, but not accessctl.
	c.Set(strings.Fields(half.Stdout)...)
	c.api.Interfere(nil)
	check.Equal(t, c.accessctl(t, 0, setUp).Stdout,
		fmt.Sprintf("CF_ACCESS_TEAM_DOMAIN=%s\nCF_ACCESS_AUD=%s\nCF_ACCESS_ALLOWED_EMAILS=%s\nALLOWED_HOSTS=%s\n", c.team.Domain, c.app()["aud"], owner, host))
	check.Equal(t, c.api.Writes(), []string{})

	check.Has(t, c.accessctl(t, 0, "setup --email second@example.com --json"+onHost).Stdout, `"CF_ACCESS_ALLOWED_EMAILS": "owner@example.com,second@example.com"`)
	check.Equal(t, c.api.Writes(), []string{"PUT policies/policy1"})
	check.Has(t, accesstest.Text(c.app()["policies"]), owner, "second@example.com")
	check.Has(t, c.accessctl(t, 0, setUp+" third@example.com").Stdout, "=owner@example.com,second@example.com,third@example.com\n")
}

func TestSetupAddsToAnApplicationThatIsThere(t *testing.T) {
	t.Parallel()
	c := newCloudflare(t)
	c.api.Add(application(""))
	c.accessctl(t, 0, setUp)
	check.Equal(t, c.api.Writes(), []string{"PUT apps/mine"})
	check.Has(t, c.accessctl(t, 0, "setup --email second@example.com"+onHost).Stderr, "other policies also admit "+owner)
	check.Equal(t, c.api.Writes(), []string{"POST policies", "PUT apps/mine"})
	policies := c.app()["policies"].([]any)
	check.Equal(t, accesstest.Text(policies[0]), accesstest.Text(accesstest.Parse(ownersPolicy)))
	check.Has(t, accesstest.Text(policies[1]), "second@example.com", `"precedence":3`)
	check.Equal(t, slices.ContainsFunc(policies, func(policy any) bool { return accesstest.At(policy, "reusable") != true }), false)
}

func TestSetupAddsToAFileThatDoesNotEndItsLine(t *testing.T) {
	t.Parallel()
	c := newCloudflare(t)
	file := check.Write(t, c.Home, "mcpd.env", "DEFAULT_MODEL=m")
	c.Run("/bin/sh", "-c", `"$0" `+setUp+` >>"$1"`, rig.Binary(t, "accessctl"), file).Want(t, 0)
	check.Has(t, check.Read(t, file), "DEFAULT_MODEL=m\nCF_ACCESS_TEAM_DOMAIN=")
	check.Has(t, c.Run("mcpd", "check", "--env-file", file).Want(t, 0).Stdout, "Admits: ", owner, "Hosts: localhost, "+host)
}
