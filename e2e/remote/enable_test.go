package remote

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"mcpd/internal/check"
	"mcpd/pkg/access/accesstest"
)

type object = accesstest.Object

const (
	onHost = " --domain " + host

	claudeURIs   = `"https://claude.ai/api/mcp/auth_callback","https://claude.com/api/mcp/auth_callback"`
	defaultOAuth = `{"enabled":true,"grant":{"access_token_lifetime":"15m0s","session_duration":"720h0m0s"},"dynamic_client_registration":
		{"enabled":true,"allow_any_on_localhost":true,"allow_any_on_loopback":true,"allowed_uris":[` + claudeURIs + `]}}`
	ownersPolicy = `{"id":"P1","name":"me","decision":"allow","precedence":2,"reusable":true,"include":[{"email":{"email":"owner@example.com"}}]}`
)

// application is one on the host, with more fields or other ones.
func application(more string) string {
	return `{"id":"mine","type":"self_hosted","name":"mcp","domain":"mcp.example.com","policies":[` + ownersPolicy + `]` + more + "}"
}

// app returns the newest application, less what changes by itself.
func (c *cloudflare) app() object {
	apps := c.api.Apps()
	delete(apps[len(apps)-1], "updated_at")
	return apps[len(apps)-1]
}

func (c *cloudflare) oauth(path ...string) string {
	return accesstest.Text(accesstest.At(c.app()["oauth_configuration"], path...))
}

func TestEnableChangesNothingElse(t *testing.T) {
	t.Parallel()
	c := newCloudflare(t)
	for i := range 11 {
		c.api.Add(fmt.Sprintf(`{"type":"self_hosted","name":"other","domain":"%d.mcp.example.com"}`, i))
	}
	c.api.Add(`{"type":"self_hosted","name":"admin","domain":"mcp.example.com/admin"}`)
	c.api.Add(application(`,"of_the_future":{"big":9007199254740993,"text":"<&>","none":null,"list":[]},"allowed_idps":[],"skip_interstitial":false,
		"destinations":[{"type":"public","uri":"mcp.example.com","overrides":[{"path":"/public"}]}],
		"policies":[{"id":"P2","name":"block","decision":"deny","precedence":1,"reusable":false,"include":[{"geo":{"country_code":"AQ"}}]},` + ownersPolicy + `]`))
	want := c.app()

	check.Has(t, c.accessctl(t, 0, "enable --dry-run"+onHost).Stdout, "Would change", "+ oauth_configuration.enabled: true",
		`+ oauth_configuration.dynamic_client_registration.allowed_uris: "https://claude.ai/api/mcp/auth_callback"`)
	check.Has(t, c.accessctl(t, 3, "check"+onHost).Stderr, "drifted")
	c.accessctl(t, 0, "disable"+onHost)
	check.Equal(t, c.api.Writes(), []string{})

	enabled := c.accessctl(t, 0, "enable --domain https://MCP.example.com/")
	check.Has(t, enabled.Stdout, "Changed and verified")
	check.Has(t, enabled.Stderr, "overrides that make paths public")
	want["oauth_configuration"] = accesstest.Parse(defaultOAuth)
	check.Equal(t, accesstest.Text(c.app()), accesstest.Text(want))
	check.Equal(t, c.api.Writes(), []string{"PUT apps/mine"})

	check.Has(t, c.accessctl(t, 0, "enable --app mine --token-lifetime 900s").Stdout, "Nothing to change")
	check.Equal(t, accesstest.Text(accesstest.Parse(c.accessctl(t, 0, "check --json"+onHost).Stdout)["changes"]), "[]")
	check.Equal(t, c.api.Writes(), []string{})
	check.Has(t, c.accessctl(t, 0, "show --app mine").Stdout, "Managed OAuth: on", `Policy: "me", allow: `+owner,
		"Redirect URI: https://claude.ai/", "CF_ACCESS_TEAM_DOMAIN="+c.team.Domain, fmt.Sprint("CF_ACCESS_AUD=", want["aud"]))

	c.accessctl(t, 0, "disable"+onHost)
	want["oauth_configuration"].(object)["enabled"] = false
	check.Equal(t, accesstest.Text(c.app()), accesstest.Text(want))
	c.accessctl(t, 3, "check"+onHost)
}

func TestAFlagThatIsNotGivenKeepsTheValue(t *testing.T) {
	t.Parallel()
	c := newCloudflare(t)
	c.api.Add(application(`,"oauth_configuration":{"device_authorization":{"enabled":true},"grant":{"session_duration":"48h","later":1},
		"dynamic_client_registration":{"allow_any_on_localhost":false,"allowed_uris":["https://app.example.com/cb?a=1,2"]}}`))
	c.accessctl(t, 0, "enable"+onHost)
	check.Equal(t, c.oauth(), accesstest.Text(accesstest.Parse(`{"enabled":true,"device_authorization":{"enabled":true},
		"grant":{"access_token_lifetime":"15m0s","session_duration":"48h0m0s","later":1},"dynamic_client_registration":
		{"enabled":true,"allow_any_on_localhost":false,"allow_any_on_loopback":true,"allowed_uris":["https://app.example.com/cb?a=1,2",`+claudeURIs+`]}}`)))

	flags := onHost + " --client cursor,vscode --client chatgpt --allow-uri https://new.example.com/* --allow-loopback=false --token-lifetime 5m" +
		" --session-duration 24h --remove-uri https://app.example.com/cb?a=1,2 --remove-uri https://claude.com/api/mcp/auth_callback"
	c.accessctl(t, 3, "check"+flags)
	check.Has(t, c.accessctl(t, 0, "enable"+flags).Stderr, "cursor cannot sign in without --allow-localhost", "vscode cannot sign in without --allow-loopback")
	check.Has(t, c.oauth(), "claude.ai", "cursor.com", "vscode.dev", "chatgpt.com/connector/oauth/*", "new.example.com/*", `"allow_any_on_loopback":false`, `"5m0s"`, `"24h0m0s"`)
	check.Lacks(t, c.oauth(), "app.example.com", "claude.com")
	c.accessctl(t, 0, "check"+flags)
	c.accessctl(t, 0, "check"+onHost)
	c.accessctl(t, 0, "enable --allow-localhost"+onHost)
	check.Equal(t, c.oauth("dynamic_client_registration", "allow_any_on_localhost"), "true")
}

func TestFindingTheApplication(t *testing.T) {
	t.Parallel()
	c := newCloudflare(t)
	c.api.Add(`{"id":"wide","type":"self_hosted","domain":"*.example.com"}`)
	c.api.Add(`{"id":"narrow","type":"self_hosted","domain":"x.example.com","self_hosted_domains":["mcp.example.com/mcp"]}`)
	check.Has(t, c.accessctl(t, 1, "enable"+onHost).Stderr, "no application has exactly", "accessctl setup", "(wide)", "(narrow)")
	check.Has(t, c.accessctl(t, 0, "show"+onHost+"/mcp").Stdout, "(narrow)")
	c.api.Add(application(""))
	check.Has(t, c.accessctl(t, 0, "show"+onHost).Stderr, "(narrow)", "more specific")
	c.api.Add(`{"id":"twin","type":"self_hosted","domain":"y.example.com","destinations":[{"type":"public","uri":"mcp.example.com"}]}`)
	check.Has(t, c.accessctl(t, 1, "enable"+onHost).Stderr, "2 applications", "(mine)", "(twin)", "--app")

	c.api.Add(`{"id":"ssh","type":"ssh","domain":"ssh.example.com"}`)
	check.Has(t, c.accessctl(t, 1, "enable --app ssh").Stderr, "only self_hosted")
	c.api.Add(application(`,"scim_config":{"authentication":{"scheme":"oauthbearertoken","token":"***"}}`))
	check.Has(t, c.accessctl(t, 1, "enable --app mine").Stderr, "SCIM secrets")
	check.Equal(t, c.api.Writes(), []string{})

	c.api.AddTo("zones/"+accesstest.ZoneID, `{"id":"zoned","type":"self_hosted","domain":"z.example.com"}`)
	c.Set("CLOUDFLARE_ZONE_ID=" + accesstest.ZoneID)
	c.accessctl(t, 0, "enable --domain z.example.com")
	c.Set("CLOUDFLARE_ACCOUNT_ID=")
	c.accessctl(t, 0, "check --app zoned")
}

func TestEnableVerifies(t *testing.T) {
	t.Parallel()
	c := newCloudflare(t)
	for field, want := range map[string]string{"policies": `- policies: {`, "oauth_configuration": "- oauth_configuration.enabled: true", "tags": `- tags: "a"`} {
		c.api.Add(application(`,"tags":["a"]`))
		c.api.Interfere(func(_ string, body object) *accesstest.Refusal {
			delete(body, field)
			return nil
		})
		check.Has(t, c.accessctl(t, 1, "enable"+onHost).Stderr, "not as it was sent", want)
	}
}

func TestARateLimitIsWaitedOutWithNoChangeLost(t *testing.T) {
	t.Parallel()
	c := newCloudflare(t)
	c.api.Add(application(""))
	var requests, puts atomic.Int32
	c.api.Interfere(func(request string, _ object) *accesstest.Refusal {
		if strings.HasPrefix(request, "PUT") && puts.Add(1) == 1 {
			c.api.Add(application(`,"name":"renamed meanwhile"`))
		} else if requests.Add(1) > 1 {
			return nil
		}
		return &accesstest.Refusal{Status: http.StatusTooManyRequests, Code: 971, RetryAfter: "1"}
	})
	check.Has(t, c.accessctl(t, 0, "enable"+onHost).Stderr, "429; trying again in 1s")
	check.Equal(t, []string{c.oauth("enabled"), fmt.Sprint(c.app()["name"])}, []string{"true", "renamed meanwhile"})
}

func TestEachErrorHasItsAdvice(t *testing.T) {
	t.Parallel()
	c := newCloudflare(t)
	c.api.Add(application(""))
	for refusal, advice := range map[accesstest.Refusal]string{
		{Status: 403, Code: 9999}:                                                                "Access is not enabled",
		{Status: 400, Code: 12130, Message: "bad " + accesstest.Token}:                           "--dry-run",
		{Status: 400, Code: 12130, Message: "domain can not have a path if oauth is configured"}: "a host of its own",
		{Status: 429, RetryAfter: "0"}:                                                           "rate limit",
		{Status: 429, RetryAfter: "86400"}:                                                       "rate limit",
		{Status: 502, RetryAfter: "0"}:                                                           "on its side",
	} {
		c.api.Interfere(func(request string, _ object) *accesstest.Refusal {
			if strings.HasPrefix(request, "PUT") {
				return &refusal
			}
			return nil
		})
		check.Has(t, c.accessctl(t, 1, "enable"+onHost).Stderr, advice)
	}
	check.Has(t, c.accessctl(t, 1, "show --app unknown").Stderr, "11021", "--domain")
	for _, words := range []string{
		"enable", "enable --app a" + onHost, "enable --app ../policies", "enable --client other" + onHost, "enable --session-duration 30d" + onHost,
		"enable --allow-uri http://example.com/cb" + onHost, "enable --allow-uri https://*/cb" + onHost, "enable --allow-localhost false" + onHost,
		"setup" + onHost, "setup --email nobody" + onHost, "setup --email " + owner, "doctor ftp://example.com",
	} {
		c.accessctl(t, 2, words)
	}
	c.Set("CLOUDFLARE_ACCOUNT_ID=other")
	check.Has(t, c.accessctl(t, 1, "show"+onHost).Stderr, "10000", `"Access: Apps and Policies" Edit`)
	c.Set("CLOUDFLARE_API_TOKEN=", "CLOUDFLARE_API_TOKEN_FILE="+check.Write(t, c.Home, "api-token", "Bearer "+accesstest.Token))
	check.Has(t, c.accessctl(t, 1, "show"+onHost).Stderr, "6003", "CLOUDFLARE_API_TOKEN is malformed")
	c.Set("CLOUDFLARE_API_TOKEN_FILE=")
	check.Has(t, c.accessctl(t, 2, "show"+onHost).Stderr, "set CLOUDFLARE_API_TOKEN")
}
