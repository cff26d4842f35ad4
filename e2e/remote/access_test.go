package remote

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/access/accesstest"
)

const (
	host      = "mcp.example.com"
	owner     = "owner@example.com"
	jwtHeader = "Cf-Access-Jwt-Assertion"
)

// cloudflare is a user with an account on the stand-ins.
type cloudflare struct {
	*rig.User
	team *accesstest.Team
	api  *accesstest.API
	edge *accesstest.Edge
}

func newCloudflare(t *testing.T) *cloudflare {
	t.Helper()
	c := &cloudflare{User: rig.NewUser(t), team: accesstest.NewTeam()}
	c.api = accesstest.NewAPI(c.team.Domain)
	c.edge = accesstest.NewEdge(host, c.api, c.team)
	t.Cleanup(c.team.Close)
	t.Cleanup(c.api.Close)
	t.Cleanup(c.edge.Close)
	c.Set("CLOUDFLARE_BASE_URL="+c.api.URL, "CLOUDFLARE_API_TOKEN="+accesstest.Token, "CLOUDFLARE_ACCOUNT_ID="+accesstest.AccountID,
		"SSL_CERT_FILE="+check.Write(t, c.Home, "team.pem", c.team.CertificatePEM()))
	return c
}

// accessctl runs it with words for arguments, and wants an exit status.
func (c *cloudflare) accessctl(t *testing.T, status int, words string) rig.Output {
	t.Helper()
	output := c.Run("accessctl", strings.Fields(words)...).Want(t, status)
	check.Lacks(t, output.Stdout+output.Stderr, accesstest.Token)
	return output
}

func TestTheWholeWayFromNothingToAToolCall(t *testing.T) {
	t.Parallel()
	c := newCloudflare(t)
	settings := c.accessctl(t, 0, "setup --domain "+host+" --email Owner@Example.com").Stdout
	server := c.Set("MCPD_ENV_FILE=" + check.Write(t, c.Home, "mcpd.env", settings+"HTTP_ALLOW_FILES=true\n")).StartHTTP()
	c.edge.Route(accesstest.Tunnel{Origin: server.Address})
	check.Has(t, server.Err.String(), "through Access at "+c.team.URL+": "+owner)
	check.Equal(t, server.Token, "")

	browser := func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, args.URL, nil)
		check.OK(t, err)
		request.Header.Set(accesstest.PersonHeader, owner)
		response, err := c.team.Client().Transport.RoundTrip(request)
		check.OK(t, err)
		defer response.Body.Close()
		back, err := response.Location()
		check.OK(t, err)
		return &auth.AuthorizationResult{Code: back.Query().Get("code"), State: back.Query().Get("state")}, nil
	}
	oauth, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		Client: c.team.Client(), AuthorizationCodeFetcher: browser,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{RedirectURIs: []string{"https://claude.ai/api/mcp/auth_callback"}},
		},
	})
	check.OK(t, err)
	client := rig.NewClient(t, &mcp.StreamableClientTransport{Endpoint: c.edge.URL + "/mcp", OAuthHandler: oauth})
	c.Write("notes.txt", "the file's text")
	check.Has(t, client.Call("ollama_chat", `{"prompt":"Summarise","files":["notes.txt"]}`), "done_reason=stop")
	check.Has(t, c.Model.Chats()[0].Prompt, "the file's text")
	check.Equal(t, c.edge.Steps(), []string{"401", "resource metadata", "server metadata", "registration", "authorization", "token"})
	check.Equal(t, c.Audit()[0].Identity, owner)
	check.Lacks(t, server.Err.String(), "eyJ")

	check.Has(t, byHand(t, server).post(initialize).String(), "403 mcpd: the request did not come through Cloudflare Access")
	check.Has(t, c.Run("mcpctl", "tools", "--url", c.edge.URL).Want(t, 1).Stderr, "a login is in the way")
}

func behindAccess(t *testing.T) (c *cloudflare, jwtOf func(email string) string) {
	t.Helper()
	c = newCloudflare(t)
	c.Set("CF_ACCESS_TEAM_DOMAIN="+c.team.Domain, "CF_ACCESS_AUD=aud1")
	return c, func(email string) string { return c.team.Key().Sign(c.team.Claims("aud1", email)) }
}

func TestSessionsAndJobsBelongToTheirIdentity(t *testing.T) {
	t.Parallel()
	c, jwtOf := behindAccess(t)
	letGo := c.Stall()
	server := c.Set("MCP_AUTH_TOKEN=0123456789abcdef", "MCPD_CALL_WAIT=100").StartHTTP()
	const ping = `{"jsonrpc":"2.0","id":8,"method":"ping"}`
	session := byHand(t, server).with(jwtHeader, jwtOf(owner)).in(withSessions)
	for _, other := range []string{jwtOf("other@example.com"), ""} {
		check.Equal(t, session.with(jwtHeader, other).post(ping).status, http.StatusNotFound)
		check.Equal(t, session.with(jwtHeader, other).send(http.MethodDelete, "").status, http.StatusNotFound)
	}
	stream, _ := session.with(jwtHeader, jwtOf(strings.ToUpper(owner))).chat(withoutProgress)
	await(t, stream, "job=")
	check.Equal(t, session.send(http.MethodDelete, "").status, http.StatusNoContent)

	job := fmt.Sprintf(`{"id":%q`, regexp.MustCompile(`job=(\w+)`).FindStringSubmatch(stream.String())[1])
	for _, other := range []*rig.Client{server.Connect(), server.ConnectWith(http.Header{jwtHeader: {jwtOf("other@example.com")}})} {
		check.Equal(t, other.Call("ollama_job", "{}"), "No jobs.")
		check.Has(t, other.Refused("ollama_job", job+`,"cancel":true}`), "there is no job")
	}
	close(letGo)
	again := server.ConnectWith(http.Header{jwtHeader: {jwtOf(owner)}})
	check.Eventually(t, "the job ends", func() bool { return strings.Contains(again.Call("ollama_job", job+"}"), "so far and the rest") })
}

func TestBadRequestsLockNobodyOutAndKeysRotate(t *testing.T) {
	t.Parallel()
	c, jwtOf := behindAccess(t)
	w := byHand(t, c.StartHTTP())
	check.Equal(t, c.team.Fetches(), 0)
	good, stranger := w.with(jwtHeader, jwtOf(owner)), accesstest.NewKey()
	const callers, each = 4, 100
	var flood sync.WaitGroup
	for caller := range callers {
		flood.Go(func() {
			for i := range each {
				unknown := accesstest.Key{ID: fmt.Sprint(caller, "-", i), PrivateKey: stranger.PrivateKey}
				check.Equal(t, w.with(jwtHeader, unknown.Sign(c.team.Claims("aud1", owner))).post(initialize).status, http.StatusForbidden)
				if i%20 == 0 {
					check.Equal(t, good.post(initialize).status, http.StatusOK)
				}
			}
		})
	}
	flood.Wait()
	check.Equal(t, c.team.Fetches() < each/4, true)

	c.team.Rotate()
	rotated := w.with(jwtHeader, jwtOf(owner))
	check.Eventually(t, "the new key works", func() bool { return rotated.post(initialize).status == http.StatusOK })
	check.Equal(t, good.post(initialize).status, http.StatusOK)
}

func TestKeysThatCannotBeTrustedAdmitNobody(t *testing.T) {
	t.Parallel()
	c, jwtOf := behindAccess(t)
	answer := byHand(t, c.Set("SSL_CERT_FILE=").StartHTTP()).with(jwtHeader, jwtOf(owner)).post(initialize).String()
	check.Has(t, answer, "503", "its certificate is not trusted", "CF_ACCESS_TEAM_DOMAIN")
	check.Lacks(t, answer, c.team.Domain)
}
