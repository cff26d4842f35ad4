package access

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Cloudflare's error codes.
const (
	codeMalformedToken = 6003
	codeAccessOff      = 9999
	codeNoPermission   = 10000
	codeDomainTaken    = 11010
	codeUnknownApp     = 11021
)

type problem struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// APIError is a request that Cloudflare refused.
type APIError struct {
	Method, Path string
	Status       int
	problems     []problem
	retryAfter   *time.Duration
}

func (e *APIError) Error() string {
	path, _, _ := strings.Cut(e.Path, "?")
	return fmt.Sprintf("Cloudflare answered %s %s with %d%s. %s", e.Method, path, e.Status, e.said(), e.advice())
}

func (e *APIError) said() (text string) {
	for _, p := range e.problems {
		text += fmt.Sprintf(" (%d: %.300s)", p.Code, p.Message)
	}
	return text
}

func (e *APIError) has(code int) bool {
	return slices.ContainsFunc(e.problems, func(p problem) bool { return p.Code == code })
}

// mayPass leaves out a POST that failed on the server, since it may have created something all the same.
func (e *APIError) mayPass() bool {
	return e.Status == http.StatusTooManyRequests || (e.Status >= http.StatusInternalServerError && e.Method != http.MethodPost)
}

func (e *APIError) advice() string {
	denied := e.has(codeNoPermission) || e.Status == http.StatusForbidden || e.Status == http.StatusUnauthorized
	switch {
	case e.Status == http.StatusTooManyRequests:
		return "That is its rate limit, of 1,200 requests in 5 minutes. Wait, then run this again"
	case e.Status >= http.StatusInternalServerError:
		return "The fault is on its side. Run this again later"
	case len(e.problems) == 0:
		return "That is not how its API answers. Check CLOUDFLARE_BASE_URL"
	case e.has(codeMalformedToken):
		return "CLOUDFLARE_API_TOKEN is malformed. It must be an API token alone: no quotes, no Bearer, and not the Global API Key"
	case e.has(codeAccessOff):
		return "Access is not enabled for this account. Open Zero Trust in the dashboard, and choose a team name and a plan"
	case denied && strings.HasSuffix(e.Path, "/organizations"):
		return `Give the token the permission "Access: Organizations, Identity Providers, and Groups" Read`
	case denied:
		return `Give the token the permission "Access: Apps and Policies" Edit, and check CLOUDFLARE_ACCOUNT_ID or CLOUDFLARE_ZONE_ID`
	case e.has(codeUnknownApp):
		return "There is no such application. Check --app, which is its ID and not its AUD tag, or find it with --domain"
	case e.has(codeDomainTaken):
		return "That domain already has an application. Run this again to use it; if a zone owns it, set CLOUDFLARE_ZONE_ID"
	case strings.Contains(e.said(), "can not have a path"):
		return "This account allows Managed OAuth only on a whole host. Give mcpd a host of its own, and use --domain with no path"
	case e.Method == http.MethodGet:
		return "Check --app, CLOUDFLARE_ACCOUNT_ID and CLOUDFLARE_ZONE_ID"
	}
	return "It takes the request as invalid, and changed nothing. Check the URIs, durations and --idp; enable --dry-run shows the change"
}
