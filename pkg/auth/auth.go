// Package auth tells who an HTTP request is from, by a bearer token or a Cloudflare Access JWT.
// It keeps no count of failures: behind a tunnel all callers have one address, so
// a lock-out would be a way to keep the owner out.
package auth

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
)

// The identities that do not come from a JWT.
const (
	TokenIdentity     = "token"
	AnonymousIdentity = "anonymous"
)

// Gate admits callers. Either a Token or Access is enough, and the zero Gate admits nobody.
type Gate struct {
	Token     string
	Access    *Access
	Anonymous bool
}

// Denial is a refusal. Its reason is for the caller and the log, and holds no credential or setting.
type Denial struct {
	Status int
	Reason string
}

func forbidden(reason string) *Denial { return &Denial{http.StatusForbidden, reason} }

// Identify names the caller, from the headers alone.
func (g Gate) Identify(request *http.Request) (identity string, denial *Denial) {
	if g.Anonymous {
		return AnonymousIdentity, nil
	}
	// The JWT goes first, since it names a person.
	if assertion := request.Header.Get(AccessHeader); assertion != "" && g.Access != nil {
		if identity, denial = g.Access.identify(request.Context(), assertion); denial == nil {
			return identity, nil
		}
	}
	scheme, given, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	isBearer := strings.EqualFold(scheme, "Bearer")
	switch {
	case g.Token != "" && isBearer && sameToken(strings.TrimSpace(given), g.Token):
		return TokenIdentity, nil
	case denial != nil:
		return "", denial
	case g.Token == "":
		// A 401 would send a connector to look for OAuth here. That is Access's to offer.
		return "", forbidden("the request did not come through Cloudflare Access. Use the public URL, and see that no Bypass policy covers it. " +
			"For mcpctl --url, set MCP_AUTH_TOKEN on both sides")
	case isBearer:
		return "", &Denial{http.StatusUnauthorized, "the bearer token is wrong. Use the server's MCP_AUTH_TOKEN, or the file token in its state folder"}
	}
	return "", &Denial{http.StatusUnauthorized, "a token is needed. Send the header Authorization: Bearer TOKEN"}
}

// sameToken compares digests, so that not even the token's length shows in the time taken.
func sameToken(given, want string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(want))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

// String says who is admitted, for the start-up log.
func (g Gate) String() string {
	if g.Anonymous {
		return "anyone who can reach it"
	}
	var admitted []string
	if g.Token != "" {
		admitted = append(admitted, "whoever has the bearer token")
	}
	if g.Access != nil {
		admitted = append(admitted, g.Access.String())
	}
	return strings.Join(admitted, "; ")
}
