package access

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpd/pkg/config"
)

const (
	botCure = `Turn off "Block AI bots" for this host, or allow Claude-User in AI Crawl Control and in the WAF rules. ` +
		"Security Events in the dashboard names the rule"
	// statusTunnelDown is Cloudflare's own, with the error 1033.
	statusTunnelDown = 530
)

func enableCure(endpoint *url.URL) string {
	return "Run: accessctl enable --domain " + endpoint.Hostname()
}

// judge reads the answer to a request that had no token. Only Access's OAuth challenge is right.
func judge(r reply, endpoint *url.URL) Finding {
	protect := fmt.Sprintf("Remove any Bypass policy on it, and run: accessctl setup --domain %s --email ADDRESS", endpoint.Hostname())
	// Access answers before the tunnel is tried, so whatever comes from beyond it shows that it is not in the way.
	const unguarded = ". Access did not answer first: no application covers the URL, or a Bypass policy does"
	location := r.header.Get("Location")
	switch {
	case r.metadataURL() != "":
		return passed("401, with an OAuth challenge")
	case r.speaksMCP():
		return Finding{
			Exposed: true, Saw: "THE SERVER ANSWERS WITH NO AUTHENTICATION. Anyone who can reach this URL can use it",
			Cure: "Stop the tunnel now, and unset HTTP_ALLOW_ANONYMOUS. " + protect,
		}
	case r.hasScheme("cloudflare-access") || strings.Contains(location, "/cdn-cgi/access/login"):
		return failed(fmt.Sprintf("%d to Access's login page, which a connector cannot use: Managed OAuth is off", r.status), enableCure(endpoint))
	case location != "":
		return failed(fmt.Sprintf("%d to %.200s, and connectors do not follow a redirect", r.status, location), "Give the connector the final URL")
	case strings.HasPrefix(r.body, "mcpd: "):
		if config.IsLoopback(endpoint.Host) {
			protect = "This address is local: give the public URL that the connector uses. To try this one: mcpctl tools --url " + endpoint.String()
		}
		return failed(fmt.Sprintf("mcpd itself answers %d (%s)%s", r.status, r.excerpt(), unguarded), protect)
	case r.status == http.StatusUnauthorized:
		return failed("401 with no resource_metadata, so a connector cannot find where to sign in"+unguarded, protect)
	case r.isBlock():
		return failed(fmt.Sprintf("%d before any login: a WAF rule, Bot Fight Mode or an Access policy that admits only service tokens", r.status),
			"Find the rule under Security Events in the dashboard, and skip it for this host. Then: accessctl show --domain "+endpoint.Hostname())
	case r.status == http.StatusNotFound:
		return failed("404: the tunnel has no rule for this host, or the path is not /mcp"+unguarded,
			fmt.Sprintf("Route %s to http://127.0.0.1:3000 in the tunnel's ingress rules. %s", endpoint.Hostname(), protect))
	case r.status == statusTunnelDown:
		return failed("530: the tunnel is not connected"+unguarded, "Start cloudflared, and check that the DNS record names its tunnel. "+protect)
	case r.status >= http.StatusInternalServerError:
		return failed(fmt.Sprintf("%d: the tunnel cannot reach the server%s", r.status, unguarded),
			"Start mcpd http, and point the tunnel's rule at http:// and MCPD_LISTEN. "+protect)
	}
	return failed(fmt.Sprintf("%d with no authentication, from something that is not an MCP server: %s", r.status, r.excerpt()),
		"Check that the tunnel's rule for this host leads to mcpd. "+protect)
}

func (r reply) challenges() []oauthex.Challenge {
	challenges, _ := oauthex.ParseWWWAuthenticate(r.header.Values("WWW-Authenticate")) // A malformed one is as good as none.
	return challenges
}

func (r reply) hasScheme(scheme string) bool {
	return slices.ContainsFunc(r.challenges(), func(c oauthex.Challenge) bool { return c.Scheme == scheme })
}

// metadataURL is empty unless the reply is an OAuth challenge.
func (r reply) metadataURL() string {
	for _, challenge := range r.challenges() {
		if r.status == http.StatusUnauthorized && challenge.Scheme == "bearer" {
			return challenge.Params["resource_metadata"]
		}
	}
	return ""
}

// speaksMCP also counts a protocol error, which shows that the request got as far as the server.
func (r reply) speaksMCP() bool {
	isStream := strings.HasPrefix(r.header.Get("Content-Type"), "text/event-stream")
	return r.status <= http.StatusBadRequest && (isStream || strings.Contains(r.body, `"jsonrpc"`))
}

// isBlock reports whether a firewall could have given the reply.
func (r reply) isBlock() bool {
	return slices.Contains([]int{http.StatusPaymentRequired, http.StatusForbidden, http.StatusTooManyRequests}, r.status) || r.header.Get("Cf-Mitigated") != ""
}

func (r reply) excerpt() string {
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(r.body), " "))
}
