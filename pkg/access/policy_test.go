package access

import (
	"encoding/json"
	"strings"
	"testing"

	"mcpd/internal/check"
)

func TestEveryRuleIsShown(t *testing.T) {
	app, err := parseApp("", json.RawMessage(`{"policies":[{"name":"Open","decision":"allow","include":[{"everyone":{}}]},
		{"decision":"allow","include":[{"email":{"email":"a@example.com"}},{"email_domain":{"domain":"example.org"}},{"odd": 1}],
		"require":[{"auth_method":{"auth_method":"mfa"}}],"exclude":[{"email":{"email":"b@example.org"}}]}]}`))
	check.OK(t, err)
	check.Equal(t, app.Policies[1].Rules(), `a@example.com, email_domain example.org, odd; only with auth_method mfa; except b@example.org`)
	check.Has(t, strings.Join(app.Warnings(), "\n"), `"Open" allows Everyone`)
	check.Equal(t, len(app.Warnings()), 1)
}
