package remote

import (
	"slices"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/access/accesstest"
)

func TestTheDoctorNamesCauseAndCure(t *testing.T) {
	t.Parallel()
	origin := func(settings ...string) accesstest.Tunnel {
		return accesstest.Tunnel{Origin: rig.NewUser(t).Set("ALLOWED_HOSTS=" + host).Set(settings...).StartHTTP().Address}
	}
	guarded, open := origin(), origin("HTTP_ALLOW_ANONYMOUS=true")
	withOAuth := func(old, replacement string) string {
		return application(`,"oauth_configuration":` + strings.Replace(defaultOAuth, old, replacement, 1))
	}
	good := withOAuth("", "")
	bypass := strings.Replace(good, `"decision":"allow"`, `"decision":"bypass"`, 1)
	for name, c := range map[string]struct {
		apps   []string
		tunnel accesstest.Tunnel
		want   []string
	}{
		"bots blocked":     {[]string{good}, accesstest.Tunnel{BlockedAgent: "Claude-User"}, []string{"ok    challenge:", "FAIL  challenge as Claude-User: 403", "Block AI bots", "ok    resource metadata"}},
		"all blocked":      {[]string{good}, accesstest.Tunnel{BlockedAgent: "e"}, []string{"FAIL  challenge: 403", "WAF"}},
		"OAuth off":        {[]string{application("")}, guarded, []string{"Managed OAuth is off", "accessctl enable"}},
		"registration off": {[]string{withOAuth(`{"enabled":true,"allow`, `{"enabled":false,"allow`)}, guarded, []string{"registration is off", "accessctl enable"}},
		"URI not allowed":  {[]string{withOAuth(claudeURIs, "")}, guarded, []string{"FAIL  claude.ai's redirect URI", "--client claude"}},
		"any URI allowed":  {[]string{withOAuth(claudeURIs, `"https://*"`)}, guarded, []string{"FAIL  a stranger's redirect URI", "--remove-uri"}},
		"two applications": {[]string{good, `{"domain":"mcp.example.com/mcp"}`}, guarded, []string{"a second application"}},
		"bypass":           {[]string{bypass}, guarded, []string{"mcpd itself answers 401", "Bypass", "give the public URL"}},
		"no tunnel rule":   {nil, accesstest.Tunnel{}, []string{"the tunnel has no rule for this host", "ingress"}},
		"tunnel down":      {nil, accesstest.Tunnel{Down: true}, []string{"Start cloudflared"}},
		"server down":      {nil, accesstest.Tunnel{Origin: rig.FreeAddress(t)}, []string{"502", "Start mcpd http"}},
		"wide open":        {[]string{bypass}, open, []string{"THE SERVER ANSWERS WITH NO AUTHENTICATION", "DANGER", "Stop the tunnel"}},
	} {
		t.Run(name, func(t *testing.T) {
			cf := newCloudflare(t)
			for _, app := range c.apps {
				cf.api.Add(app)
			}
			cf.edge.Route(c.tunnel)
			output := cf.accessctl(t, 1, "doctor --register "+cf.edge.URL+"/mcp")
			check.Has(t, output.Stdout+output.Stderr, c.want...)
		})
	}
}

func TestTheDoctorRegistersOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	c := newCloudflare(t)
	c.accessctl(t, 0, setUp)
	c.Set("CLOUDFLARE_API_TOKEN=")
	check.Has(t, c.accessctl(t, 0, "doctor "+c.edge.URL).Stdout, c.edge.URL+"/mcp\n", "ok    challenge as Claude-User", "ok    authorization server")
	check.Equal(t, slices.Contains(c.edge.Steps(), "registration"), false)
	check.Has(t, c.accessctl(t, 0, "doctor --register --json "+c.edge.URL).Stdout, "auth_callback is accepted", "stranger.invalid/callback is refused")
	check.Has(t, c.accessctl(t, 1, "doctor "+rig.FreeAddress(t)).Stdout, "cannot be reached: connection refused")
}
