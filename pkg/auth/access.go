package auth

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

const (
	// AccessHeader is where Access puts its JWT. The cookie of the same content is not read: a browser sends that unasked.
	AccessHeader = "Cf-Access-Jwt-Assertion"
	clockSkew    = 30 * time.Second
)

// Access checks the JWTs of one Cloudflare Access application.
type Access struct {
	issuer, audience string
	// allowed is empty if the Access policy alone decides.
	allowed []string
	keys    *keyCache
}

// NewAccess returns a checker. It fetches the team's keys when it first needs them.
func NewAccess(teamDomain, audience string, allowed []string) *Access {
	issuer := "https://" + teamDomain
	a := &Access{issuer: issuer, audience: audience, keys: &keyCache{fetch: keysAt(issuer + "/cdn-cgi/access/certs")}}
	for _, name := range allowed {
		a.allowed = append(a.allowed, foldASCII(name))
	}
	return a
}

type accessClaims struct {
	jwt.Claims
	// Type is "app", or "org" for the team-wide login, which no application's policy has seen.
	Type  string `json:"type"`
	Email string `json:"email"`
	// CommonName is the client ID of a service token, which has no email.
	CommonName string `json:"common_name"`
}

func (a *Access) identify(ctx context.Context, assertion string) (string, *Denial) {
	token, err := jwt.ParseSigned(assertion, []jose.SignatureAlgorithm{jose.RS256})
	if err != nil {
		return "", forbidden("the Access JWT is malformed, or not signed with RS256")
	}
	key, err := a.keys.find(ctx, token.Headers[0].KeyID)
	if err != nil {
		return "", &Denial{http.StatusServiceUnavailable, "the team's keys cannot be fetched (" + err.Error() + "). Check CF_ACCESS_TEAM_DOMAIN and the server's network"}
	}
	var claims accessClaims
	if key == nil || token.Claims(key, &claims) != nil {
		return "", forbidden("the Access JWT is not signed by this team. Check CF_ACCESS_TEAM_DOMAIN")
	}
	identity := foldASCII(cmp.Or(claims.Email, claims.CommonName))
	if fault := a.fault(claims, identity); fault != "" {
		return "", forbidden(fault)
	}
	return identity, nil
}

// fault says what is wrong with the claims of a JWT whose signature is good.
func (a *Access) fault(claims accessClaims, identity string) string {
	now := time.Now()
	switch soon := now.Add(clockSkew); {
	case claims.Issuer != a.issuer:
		return "the Access JWT has another issuer. Check CF_ACCESS_TEAM_DOMAIN"
	case !claims.Audience.Contains(a.audience):
		return "the Access JWT is for another application. Check CF_ACCESS_AUD, and that no second application covers this URL"
	case claims.Type != "app":
		return "the Access JWT is not of the type app. Sign in to the application itself"
	case claims.Expiry == nil || now.Add(-clockSkew).After(claims.Expiry.Time()):
		return "the Access JWT has expired. Sign in again, and check the server's clock"
	case claims.NotBefore.Time().After(soon) || claims.IssuedAt.Time().After(soon):
		return "the Access JWT is not valid yet. Check the server's clock"
	// Jobs belong to identities, and the server's own, such as stdio, are bare words.
	case !strings.ContainsAny(identity, "@.-"):
		return "the Access JWT names no email or service token. Give the application an Allow or Service Auth policy"
	case len(a.allowed) > 0 && !slices.Contains(a.allowed, identity):
		return fmt.Sprintf("%.200s is not in CF_ACCESS_ALLOWED_EMAILS. Add it there, or sign in as someone else", identity)
	}
	return ""
}

// foldASCII leaves other letters alone: Unicode folding would turn the Kelvin sign into another person's k.
func foldASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, name)
}

func (a *Access) String() string {
	return fmt.Sprintf("through Access at %s: %s", a.issuer, cmp.Or(strings.Join(a.allowed, ", "), "whoever its policy admits"))
}
