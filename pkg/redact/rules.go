package redact

import (
	"strings"

	"mcpd/internal/lazy"
)

// A rule knows one kind of credential.
type rule struct {
	kind string
	// prefixes are what it starts with, three bytes or more each.
	prefixes []string
	// wholeWord is for prefixes that also turn up inside words and base64.
	wholeWord bool
	// span finds the secret in a text that starts with a prefix.
	span func(text string) (from, to int)
}

var rules = []rule{
	{kind: "private key", prefixes: []string{"-----BEGIN ", "---- BEGIN "}, span: privateKeySpan},
	{kind: "password", prefixes: []string{"://"}, span: unlessStandIn(urlPasswordSpan)},
	{kind: "password", prefixes: []string{"?password=", "&password=", "?pwd=", "&pwd=", ";Password=", ";Pwd="}, span: unlessStandIn(parameterValue)},
	{kind: "GitHub token", prefixes: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, span: matching(`gh._[A-Za-z0-9]{30,}`)},
	{kind: "GitHub token", prefixes: []string{"github_pat_"}, span: matching(`github_pat_\w{30,}`)},
	{kind: "Anthropic key", prefixes: []string{"sk-ant-"}, span: matching(`sk-ant-[\w-]{20,}`)},
	{kind: "Slack token", prefixes: []string{"xox", "xapp-"}, span: matching(`(?:xox[abeoprs]|xapp)-\d[\w-]{10,}`)},
	{kind: "Slack webhook", prefixes: []string{"hooks.slack.com/"}, span: matching(`hooks\.slack\.com/services/(T\w+/B\w+/\w{16,})`)},
	{
		kind:     "AWS secret key",
		prefixes: []string{"secret_access_key", "SECRET_ACCESS_KEY", "SecretAccessKey", "secretAccessKey"},
		span:     matching(`\w+["']?[ \t]*[:=][ \t]*["']?([A-Za-z0-9/+]{40})(?:[^A-Za-z0-9/+]|$)`),
	},
	word("AWS key", `A[KS]IA[0-9A-Z]{16}\b`, "AKIA", "ASIA"),
	word("OpenAI key", `sk-(?:(?:proj|svcacct|admin)-[\w-]{32,}|[A-Za-z0-9]{40,})`, "sk-"),
	word("Stripe key", `[sr]k_live_[A-Za-z0-9]{16,}`, "sk_live_", "rk_live_"),
	word("Google key", `AIza[\w-]{35}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{40,}`, "AIza", "GOCSPX-", "ya29."),
	word("GitLab token", `glpat-[\w-]{20,}`, "glpat-"),
	word("npm token", `npm_[A-Za-z0-9]{36,}`, "npm_"),
	word("PyPI token", `pypi-AgE[\w-]{40,}`, "pypi-AgE"),
	word("Hugging Face token", `hf_[A-Za-z0-9]{34,}`, "hf_"),
	word("SendGrid key", `SG\.[\w-]{22}\.[\w-]{43}`, "SG."),
	word("DigitalOcean token", `do[por]_v1_[0-9a-f]{64}`, "dop_v1_", "doo_v1_", "dor_v1_"),
	word("Tailscale key", `tskey-[a-z]+-\w+-\w{20,}`, "tskey-"),
	word("age key", `AGE-SECRET-KEY-1[0-9A-Z]{50,}`, "AGE-SECRET-KEY-1"),
	word("JWT", `eyJ[A-Za-z0-9]{7}[\w-]*\.eyJ[\w-]{10,}\.[\w-]{16,}`, "eyJ"),
}

func word(kind, pattern string, prefixes ...string) rule {
	return rule{kind: kind, prefixes: prefixes, wholeWord: true, span: matching(pattern)}
}

// longestToken bounds the work that one prefix can cause.
const longestToken = 8 << 10

// matching finds the pattern at the start of a text. If it has a group, the group is the secret.
func matching(pattern string) func(string) (from, to int) {
	compiled := lazy.Regexp(`^(?:` + pattern + `)`)
	return func(text string) (from, to int) {
		found := compiled().FindStringSubmatchIndex(text[:min(len(text), longestToken)])
		if found == nil {
			return 0, 0
		}
		return found[len(found)-2], found[len(found)-1]
	}
}

var (
	urlPassword = matching("://[^\\s/:\"'`<>]*:([^\\s/\"`<>]+)@")
	// A generated password may have a slash. One that starts as a port or a path does is none.
	slashedPassword = matching(`://[\w.-]*:(\d{0,5}[A-Za-z+][\w+-]*/[\w+/-]*[\w+=-]=*)@\w`)
	parameterValue  = matching(`.\w+=([^\s&;#="'\x60<>\\][^\s&;"'\x60<>\\]*)`)
	// A template's variable, a mask, or a port followed by a query that holds an address.
	notAPassword = lazy.Regexp(`^(?:\[redacted|[$#]?\{.*\}|[$#]?\{\{?|\$\(.*\)|\$[A-Z_]+|\$[a-z_]+|%[sv]|%\(\w+\)s|\*+|\d{1,5}[?#,].*[=:].*)$`)
)

func urlPasswordSpan(text string) (from, to int) {
	if from, to = urlPassword(text); from < to {
		return from, to
	}
	// Words alone are a path, as in host:port/user@host.
	if from, to = slashedPassword(text); strings.Trim(text[from:to], "abcdefghijklmnopqrstuvwxyz/_-") == "" {
		return 0, 0
	}
	return from, to
}

// unlessStandIn passes over what only holds a password's place.
func unlessStandIn(span func(string) (from, to int)) func(string) (from, to int) {
	return func(text string) (from, to int) {
		if from, to = span(text); from == to || notAPassword().MatchString(text[from:to]) {
			return 0, 0
		}
		return from, to
	}
}
