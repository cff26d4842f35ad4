package access

import (
	"net/http"
	"net/url"
	"testing"

	"mcpd/internal/check"
)

// The end-to-end tests can have only a loopback host, which gets other advice.
func TestAPublicHostThatMcpdItselfAnswers(t *testing.T) {
	finding := judge(reply{status: http.StatusUnauthorized, body: "mcpd: a token is needed"}, &url.URL{Scheme: "https", Host: "mcp.example.com"})
	check.Has(t, finding.Cure, "Remove any Bypass policy", "accessctl setup --domain mcp.example.com")
}
