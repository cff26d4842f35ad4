package accesstest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	oauthPath = "/cdn-cgi/access/oauth/"
	// PersonHeader stands in for the login page: it holds the email of the person at the browser.
	PersonHeader = "Stand-In-Person"
)

func (e *Edge) addOAuthRoutes() {
	e.team.routes.HandleFunc("GET /.well-known/oauth-authorization-server", e.describe)
	e.team.routes.HandleFunc("POST "+oauthPath+"registration", e.register)
	e.team.routes.HandleFunc("GET "+oauthPath+"authorization", e.authorize)
	e.team.routes.HandleFunc("POST "+oauthPath+"token", e.issue)
}

// registrations returns the settings of every application that allows registration.
func (e *Edge) registrations() (settings []any) {
	for _, app := range e.api.Apps() {
		if registration := At(app, "oauth_configuration", "dynamic_client_registration"); hasOAuth(app) && At(registration, "enabled") == true {
			settings = append(settings, registration)
		}
	}
	return settings
}

func (e *Edge) describe(w http.ResponseWriter, _ *http.Request) {
	e.took("server metadata")
	base := e.team.URL + oauthPath
	metadata := Object{
		"issuer": e.team.URL, "authorization_endpoint": base + "authorization", "token_endpoint": base + "token",
		"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		"token_endpoint_auth_methods_supported": []string{"none"},
	}
	if len(e.registrations()) > 0 {
		metadata["registration_endpoint"] = base + "registration"
	}
	reply(w, http.StatusOK, metadata)
}

func (e *Edge) allowsRedirect(uri string) bool {
	return slices.ContainsFunc(e.registrations(), func(settings any) bool {
		allowed, _ := At(settings, "allowed_uris").([]any)
		return (At(settings, "allow_any_on_localhost") == true && strings.HasPrefix(uri, "http://localhost:")) ||
			(At(settings, "allow_any_on_loopback") == true && strings.HasPrefix(uri, "http://127.0.0.1:")) ||
			slices.ContainsFunc(allowed, func(entry any) bool {
				prefix, wild := strings.CutSuffix(fmt.Sprint(entry), "*")
				return uri == prefix || (wild && strings.HasPrefix(uri, prefix))
			})
	})
}

func (e *Edge) register(w http.ResponseWriter, r *http.Request) {
	var client struct {
		URIs []string `json:"redirect_uris"`
	}
	err := json.NewDecoder(r.Body).Decode(&client)
	if err != nil || len(client.URIs) == 0 || slices.ContainsFunc(client.URIs, func(uri string) bool { return !e.allowsRedirect(uri) }) {
		reply(w, http.StatusBadRequest, Object{"error": "invalid_client_metadata", "error_description": "redirect_uri is not allowed"})
		return
	}
	e.took("registration")
	e.mu.Lock()
	defer e.mu.Unlock()
	id := rand.Text()
	e.clients[id] = client.URIs
	reply(w, http.StatusCreated, Object{"client_id": id, "redirect_uris": client.URIs, "token_endpoint_auth_method": "none"})
}

func (e *Edge) authorize(w http.ResponseWriter, r *http.Request) {
	login, person := r.URL.Query(), r.Header.Get(PersonHeader)
	admitted := slices.ContainsFunc(objects(e.covering(strings.TrimPrefix(login.Get("resource"), e.URL))["policies"]), func(policy Object) bool {
		return policy["decision"] == "allow" && slices.ContainsFunc(objects(policy["include"]), func(rule Object) bool {
			return strings.EqualFold(fmt.Sprint(At(rule, "email", "email")), person)
		})
	})
	e.took("authorization")
	e.mu.Lock()
	defer e.mu.Unlock()
	if !admitted || login.Get("code_challenge_method") != "S256" || !slices.Contains(e.clients[login.Get("client_id")], login.Get("redirect_uri")) {
		http.Error(w, "That account does not have access.", http.StatusForbidden)
		return
	}
	code := rand.Text()
	login.Set(PersonHeader, person)
	e.codes[code] = login
	http.Redirect(w, r, login.Get("redirect_uri")+"?"+url.Values{"code": {code}, "state": login["state"]}.Encode(), http.StatusFound)
}

func (e *Edge) issue(w http.ResponseWriter, r *http.Request) {
	code, proof := r.PostFormValue("code"), sha256.Sum256([]byte(r.PostFormValue("code_verifier")))
	e.took("token")
	e.mu.Lock()
	defer e.mu.Unlock()
	login := e.codes[code]
	delete(e.codes, code)
	if login.Get("code_challenge") != base64URL(proof[:]) || login.Get("redirect_uri") != r.PostFormValue("redirect_uri") {
		reply(w, http.StatusBadRequest, Object{"error": "invalid_grant"})
		return
	}
	token := "oauth:" + rand.Text()
	e.tokens[token] = login.Get(PersonHeader)
	reply(w, http.StatusOK, Object{"access_token": token, "token_type": "Bearer", "expires_in": 900})
}
