package access

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpd/pkg/config"
	"mcpd/pkg/netfault"
)

const (
	plainAgent     = "accessctl"
	connectorAgent = "Claude-User"
	// strangerRedirect is under a name that can never be registered.
	strangerRedirect = "https://stranger.invalid/callback"
	maxProbeBytes    = 256 << 10

	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
		`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"accessctl","version":"1"}}}`
)

// Finding is the outcome of one step of the doctor's.
type Finding struct {
	Step string `json:"step"`
	OK   bool   `json:"ok"`
	// Saw is what happened and, if the step failed, why. Cure is what to do about it.
	Saw  string `json:"saw"`
	Cure string `json:"cure,omitempty"`
	// Exposed is set if anyone at all can use the server.
	Exposed bool `json:"exposed,omitempty"`
}

func passed(saw string) Finding       { return Finding{OK: true, Saw: saw} }
func failed(saw, cure string) Finding { return Finding{Saw: saw, Cure: cure} }

type doctor struct {
	endpoint *url.URL
	findings []Finding
}

// Diagnose walks the discovery chain as a connector does, for as far as it leads. It sends no
// credential. With register it also tries two client registrations, which Cloudflare keeps.
func Diagnose(ctx context.Context, endpoint *url.URL, register bool) []Finding {
	d := &doctor{endpoint: endpoint}
	metadataURL := d.challenge(ctx)
	if metadataURL == "" {
		return d.findings
	}
	resource, finding := d.resource(ctx, metadataURL)
	if !d.note("resource metadata", finding) {
		return d.findings
	}
	server, finding := d.authorizationServer(ctx, resource.AuthorizationServers[0])
	if d.note("authorization server", finding) && register {
		d.note("claude.ai's redirect URI", d.registration(ctx, server.RegistrationEndpoint, claudeRedirect))
		d.note("a stranger's redirect URI", d.registration(ctx, server.RegistrationEndpoint, strangerRedirect))
	}
	return d.findings
}

func (d *doctor) note(step string, finding Finding) (ok bool) {
	finding.Step = step
	d.findings = append(d.findings, finding)
	return finding.OK
}

// reply is an answer to a probe.
type reply struct {
	status int
	header http.Header
	body   string
}

// probe makes a request, a POST if it has a body.
func (d *doctor) probe(ctx context.Context, agent, address, body string) (reply, error) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return reply{}, errors.New("it is not a URL")
	}
	// The server names the next address, and one on the internet has no business naming this machine.
	if local := config.IsLoopback(request.URL.Host); (local && !config.IsLoopback(d.endpoint.Host)) || (!local && request.URL.Scheme != "https") {
		return reply{}, errors.New("a connector goes only to public https:// addresses")
	}
	request.Header = http.Header{"User-Agent": {agent}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := newHTTPClient().Do(request)
	if err != nil {
		return reply{}, errors.New(netfault.Describe(err))
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(io.LimitReader(response.Body, maxProbeBytes)) // What came is enough to judge by.
	return reply{response.StatusCode, response.Header, string(content)}, nil
}

// challenge knocks without a token, as two user agents, and returns the metadata URL that either was given.
func (d *doctor) challenge(ctx context.Context) (metadataURL string) {
	const step, connectorStep = "challenge", "challenge as " + connectorAgent
	plain, err := d.probe(ctx, plainAgent, d.endpoint.String(), initialize)
	if err != nil {
		d.note(step, failed(fmt.Sprintf("%s cannot be reached: %v", d.endpoint, err),
			"Check the URL, and that the host has a proxied DNS record: cloudflared tunnel route dns TUNNEL "+d.endpoint.Hostname()))
		return ""
	}
	finding := judge(plain, d.endpoint)
	if !finding.OK && d.hostHasOAuth(ctx) {
		finding.Cure = fmt.Sprintf("The rest of the host has Managed OAuth, so a second application, a Bypass or a rule covers %s. "+
			"Remove it. To see it: accessctl show --domain %s", d.endpoint.Path, d.endpoint.Hostname())
	}
	d.note(step, finding)

	bot, err := d.probe(ctx, connectorAgent, d.endpoint.String(), initialize)
	switch {
	case err != nil:
		d.note(connectorStep, failed(fmt.Sprintf("the request failed for this user agent alone: %v", err), botCure))
	case bot.status != plain.status && bot.isBlock():
		d.note(connectorStep, failed(fmt.Sprintf("%d for this user agent alone, so claude.ai is blocked as a bot", bot.status), botCure))
	case bot.status != plain.status || finding.OK:
		d.note(connectorStep, judge(bot, d.endpoint))
	}
	return cmp.Or(bot.metadataURL(), plain.metadataURL())
}

func (d *doctor) hostHasOAuth(ctx context.Context) bool {
	root, err := d.probe(ctx, plainAgent, d.endpoint.ResolveReference(&url.URL{Path: "/"}).String(), initialize)
	return err == nil && root.metadataURL() != ""
}

// document fetches a discovery document. The finding says why if it cannot be had.
func document[T any](ctx context.Context, d *doctor, address string) (content T, finding Finding) {
	const cure = "Access serves it when Managed OAuth is on. See that no other application, Worker or rule takes /.well-known"
	answer, err := d.probe(ctx, connectorAgent, address, "")
	switch {
	case err != nil:
		return content, failed(fmt.Sprintf("%s cannot be reached: %v", address, err), cure)
	case answer.isBlock():
		return content, failed(fmt.Sprintf("%s answers %d to %s", address, answer.status, connectorAgent), botCure)
	case answer.status != http.StatusOK || json.Unmarshal([]byte(answer.body), &content) != nil:
		return content, failed(fmt.Sprintf("%s answers %d, and not with the document", address, answer.status), cure)
	}
	return content, passed(address)
}

func (d *doctor) resource(ctx context.Context, address string) (oauthex.ProtectedResourceMetadata, Finding) {
	resource, finding := document[oauthex.ProtectedResourceMetadata](ctx, d, address)
	switch {
	case !finding.OK:
	case !strings.HasPrefix(d.endpoint.String()+"/", strings.TrimSuffix(resource.Resource, "/")+"/"):
		finding = failed(fmt.Sprintf("the document is for the resource %q, and connectors refuse one that is not their URL", resource.Resource),
			"Give the connector that URL, or correct the application's domain")
	case len(resource.AuthorizationServers) == 0:
		finding = failed("the document names no authorization server", enableCure(d.endpoint))
	}
	return resource, finding
}

func (d *doctor) authorizationServer(ctx context.Context, issuer string) (oauthex.AuthServerMeta, Finding) {
	const notAccess = "Access would not answer so. See that its application is what covers this URL"
	address, err := url.Parse(issuer)
	if err != nil {
		return oauthex.AuthServerMeta{}, failed(fmt.Sprintf("the authorization server %q is not a URL", issuer), notAccess)
	}
	address.Path = "/.well-known/oauth-authorization-server" + strings.TrimSuffix(address.Path, "/")
	server, finding := document[oauthex.AuthServerMeta](ctx, d, address.String())
	switch {
	case !finding.OK:
	case strings.TrimSuffix(server.Issuer, "/") != strings.TrimSuffix(issuer, "/"):
		finding = failed(fmt.Sprintf("%s calls itself %q, and connectors refuse another issuer", issuer, server.Issuer), notAccess)
	case server.AuthorizationEndpoint == "" || server.TokenEndpoint == "":
		finding = failed(issuer+" lacks an authorization or a token endpoint", notAccess)
	case !slices.Contains(server.CodeChallengeMethodsSupported, "S256"):
		finding = failed(issuer+" does not offer PKCE with S256, which connectors require", notAccess)
	case server.RegistrationEndpoint == "":
		finding = failed("there is no registration endpoint, so dynamic client registration is off", enableCure(d.endpoint))
	default:
		finding = passed(issuer + " offers registration, and PKCE with S256")
	}
	return server, finding
}

// registration wants claude.ai's redirect URI accepted, and any other refused.
func (d *doctor) registration(ctx context.Context, address, redirect string) Finding {
	answer, err := d.probe(ctx, connectorAgent, address, string(encode(&oauthex.ClientRegistrationMetadata{
		ClientName: "accessctl doctor", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
	})))
	if err != nil {
		return failed(fmt.Sprintf("%s cannot be reached: %v", address, err), "Run this again later")
	}
	result, _ := decode[struct { // The status is judged below.
		ClientID string `json:"client_id"`
	}]([]byte(answer.body))
	accepted, refused := answer.status < http.StatusMultipleChoices && result.ClientID != "", answer.status == http.StatusBadRequest
	switch wanted := redirect == claudeRedirect; {
	case accepted && wanted:
		return passed(redirect + " is accepted. Any application of the account can cause that; accessctl check looks at this one")
	case accepted:
		return failed(redirect+" is accepted, so any site can ask your users for a token",
			"Find the wide entry with accessctl show, in each application of the account, and remove it: accessctl enable --remove-uri URI")
	case refused && wanted:
		return failed(fmt.Sprintf("the redirect URI %s is not allowed: %s", redirect, answer.excerpt()), enableCure(d.endpoint)+" --client claude")
	case refused:
		return passed(redirect + " is refused")
	}
	return failed(fmt.Sprintf("registration answers %d: %s", answer.status, answer.excerpt()), "Run this again later. If it lasts: "+enableCure(d.endpoint))
}
