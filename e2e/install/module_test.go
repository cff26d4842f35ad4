package install

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

type rendered struct {
	Unit, Tmpfiles string
	Failures       []string
}

// render gives the module's output for the fields of services.mcpd, written as JSON.
func (n nix) render(pkg, fields string) (r rendered) {
	n.t.Helper()
	services := fmt.Sprintf(`{"ollama":{"enable":true,"host":"::","port":11500},"mcpd":{"enable":true,"package":%q,%s}}`, pkg, fields)
	output := in(n.t, rig.Repository(), n.env, n.program+"-instantiate", "--eval", "--strict", "--json", "nix/test/render.nix", "--argstr", "services", services)
	check.OK(n.t, json.Unmarshal([]byte(output), &r))
	return r
}

func TestTheUnitIsValidAndConfined(t *testing.T) {
	u := rig.NewUser(t)
	pkg := filepath.Join(u.Home, "package")
	check.OK(t, os.Mkdir(pkg, 0o755))
	check.OK(t, os.Symlink(filepath.Dir(rig.Binary(t, "mcpd")), pkg+"/bin"))
	u.Write("my 100% code/a.txt", "")
	r := newNix(t).render(pkg, fmt.Sprintf(`"user":"me","fileRoots":[%q],"outputDir":"/srv/out","cloneRoot":"/srv/clones",
		"allowedHosts":["mcp.example.com"],"access":{"teamDomain":"team.example.com","audience":"abc","allowedEmails":["me@example.com"]},
		"settings":{"GIT_ALLOWED_OWNERS":["a","b"],"OLLAMA_NUM_CTX":8192,"OLLAMA_ALLOW_CLOUD":false},"secretFiles":{"MCP_AUTH_TOKEN":"/keys/token"}`,
		u.Root+"/my 100% code"))
	check.Equal(t, r.Failures, []string{})
	check.Has(t, r.Unit, "Type=notify", "After=ollama.service", "LoadCredential=MCP_AUTH_TOKEN:/keys/token", `BindReadOnlyPaths="`+u.Root+`/my 100%% code"`)

	unit, analyze := check.Write(t, u.Home, "mcpd.service", r.Unit+"\n"), rig.Need(t, "systemd-analyze")
	check.Equal(t, rig.Run(t, exec.Command(analyze, "verify", "--recursive-errors=no", unit)).Want(t, 0).Stderr, "")
	t.Log(regexp.MustCompile(`Overall.*`).FindString(in(t, ".", nil, analyze, "security", "--offline=true", "--threshold=15", unit)))

	// mcpd itself must accept the settings that the unit gives it.
	check.Write(t, u.Home, "MCP_AUTH_TOKEN", "0123456789abcdef0123456789abcdef")
	u.Set("OLLAMA_URL=")
	for _, found := range regexp.MustCompile(`(?m)^Environment="(.*)"$`).FindAllStringSubmatch(r.Unit, -1) {
		u.Set(strings.NewReplacer("%%", "%", "%d", u.Home).Replace(found[1]))
	}
	report := u.Run("mcpd", "check").Want(t, 0).Stdout
	check.Has(t, report, "Ollama: http://[::1]:11500")
	_, overHTTP, _ := strings.Cut(report, "Over HTTP")
	check.Has(t, overHTTP, "on   reading files", "on   saving", "on   cloning")
}

func TestAssertions(t *testing.T) {
	n := newNix(t)
	check.Equal(t, n.render("/p", `"port":1`).Failures, []string{})
	for fields, want := range map[string]string{
		`"user":"root"`:                                                    "root",
		`"openFirewall":true`:                                              "loopback",
		`"cloneRoot":"/srv/c"`:                                             "GIT_ALLOWED_OWNERS",
		`"fileRoots":["/"]`:                                                "folders inside",
		`"fileRoots":["/home/me/src"]`:                                     "owner",
		`"fileRoots":["/srv/a:b"]`:                                         "colon",
		`"outputDir":"/var/lib/mcpd/o"`:                                    "state folder",
		`"allowedHosts":["h"],"access":{"audience":"a"}`:                   "both",
		`"access":{"audience":"a","teamDomain":"t"}`:                       "allowedHosts",
		`"address":"0.0.0.0","settings":{"HTTP_ALLOW_ANONYMOUS":true}`:     "network",
		`"fileRoots":["/srv/a"],"settings":{"HTTP_ALLOW_ANONYMOUS":"Yes"}`: "turns authentication off",
		`"settings":{"GITHUB_MCP_TOKEN":"x"}`:                              "secretFiles",
		`"settings":{"MCPD_DB_A":"postgres://u:p@h/d"}`:                    "secretFiles",
		`"settings":{"MCP_AUTH_TOKEN_FILE":"/k"}`:                          "secretFiles",
		`"settings":{"FILE_ROOTS":"/srv"}`:                                 "its own option",
		`"secretFiles":{"MCP_AUTH_TOKEN":"` + n.store + `/k"}`:             "Nix store",
	} {
		failures := n.render("/p", fields).Failures
		check.Equal(t, len(failures), 1)
		check.Has(t, strings.Join(failures, "\n"), want)
	}
}
