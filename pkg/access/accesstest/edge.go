package accesstest

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
)

const metadataPath = "/.well-known/cloudflare-access-protected-resource"

// Tunnel is what lies around Access on one public host.
type Tunnel struct {
	// Origin is the address that the host's rule leads to. It is empty if there is no rule.
	Origin string
	// Down is a tunnel with no connection.
	Down bool
	// BlockedAgent is refused everywhere but under /.well-known, as "Block AI bots" does.
	BlockedAgent string
}

// Edge is Access and a tunnel on one public host. It obeys the applications that the API holds at the moment.
type Edge struct {
	*httptest.Server
	host string
	api  *API
	team *Team

	mu     sync.Mutex
	tunnel Tunnel
	// clients has each one's redirect URIs, codes each pending login, and tokens each signed-in email.
	clients map[string][]string
	codes   map[string]url.Values
	tokens  map[string]string
	steps   []string
}

// NewEdge starts an edge, and adds its OAuth endpoints to the team domain.
func NewEdge(host string, api *API, team *Team) *Edge {
	e := &Edge{host: host, api: api, team: team, clients: map[string][]string{}, codes: map[string]url.Values{}, tokens: map[string]string{}}
	e.addOAuthRoutes()
	e.Server = httptest.NewServer(http.HandlerFunc(e.serve))
	return e
}

// Route sets the tunnel.
func (e *Edge) Route(tunnel Tunnel) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.tunnel = tunnel
}

// Steps lists the steps of signing in that clients have taken, in order, with no repeats in a row.
func (e *Edge) Steps() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Compact(slices.Clone(e.steps))
}

func (e *Edge) took(step string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.steps = append(e.steps, step)
}

// covering returns the application with the most specific path, or nil.
func (e *Edge) covering(path string) (found Object) {
	for _, app := range e.api.Apps() {
		domain := fmt.Sprint(app["domain"])
		if strings.HasPrefix(e.host+path+"/", domain+"/") && (found == nil || len(domain) > len(fmt.Sprint(found["domain"]))) {
			found = app
		}
	}
	return found
}

func hasOAuth(app Object) bool { return At(app, "oauth_configuration", "enabled") == true }

func (e *Edge) serve(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	tunnel, email := e.tunnel, e.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	e.mu.Unlock()
	path, isMetadata := strings.CutPrefix(r.URL.Path, metadataPath)
	app := e.covering(path)
	bypassed := slices.ContainsFunc(objects(app["policies"]), func(policy Object) bool { return policy["decision"] == "bypass" })
	switch {
	case isMetadata && hasOAuth(app):
		e.took("resource metadata")
		reply(w, http.StatusOK, Object{"resource": e.URL + path, "authorization_servers": []string{e.team.URL}})
	case tunnel.BlockedAgent != "" && strings.Contains(r.UserAgent(), tunnel.BlockedAgent):
		http.Error(w, "Your request was blocked.", http.StatusForbidden)
	case app == nil || bypassed:
		e.forward(w, r, tunnel)
	case !hasOAuth(app):
		w.Header().Set("WWW-Authenticate", "Cloudflare-Access")
		http.Redirect(w, r, e.team.URL+"/cdn-cgi/access/login/"+e.host, http.StatusFound)
	case email == "":
		e.took("401")
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="OAuth", error="invalid_token", resource_metadata=%q`, e.URL+metadataPath+path))
		reply(w, http.StatusUnauthorized, Object{"error": "invalid_token"})
	default:
		r.Header.Del("Authorization")
		r.Header.Set("Cf-Access-Jwt-Assertion", e.team.Key().Sign(e.team.Claims(fmt.Sprint(app["aud"]), email)))
		e.forward(w, r, tunnel)
	}
}

func (e *Edge) forward(w http.ResponseWriter, r *http.Request, tunnel Tunnel) {
	switch {
	case tunnel.Down:
		http.Error(w, "error code: 1033", 530)
	case tunnel.Origin == "":
		w.WriteHeader(http.StatusNotFound)
	default:
		proxy := httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: tunnel.Origin})
			r.Out.Host = e.host
		}}
		proxy.ServeHTTP(w, r)
	}
}
