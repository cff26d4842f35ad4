package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// A token must stand up to guessing, since bad requests lock nobody out.
	leastTokenLength  = 16
	leastTokenVariety = 5
)

var hostName = regexp.MustCompile(`^[a-z0-9_][a-z0-9_.-]*$`)

// Way is how HTTP callers come in.
func (h HTTP) Way() Way {
	if h.AllowAnonymous {
		return Anonymous
	}
	return Authenticated
}

// Allows reports whether a Host header, or the host of an Origin, names this server. The port plays no part.
func (h HTTP) Allows(hostPort string) bool {
	return IsLoopback(hostPort) || slices.Contains(h.AllowedHosts, bareHost(hostPort))
}

// IsLoopback reports whether host or host:port can only be this machine.
func IsLoopback(hostPort string) bool {
	host := bareHost(hostPort)
	if host == "localhost" {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}

// bareHost drops what does not tell one host from another: the port, the letter case and a final dot.
func bareHost(hostPort string) string {
	if _, err := netip.ParseAddr(hostPort); err != nil {
		hostPort = (&url.URL{Host: hostPort}).Hostname()
	}
	return strings.TrimSuffix(strings.ToLower(hostPort), ".")
}

func isHost(hostPort string) bool {
	_, err := netip.ParseAddr(bareHost(hostPort))
	return err == nil || hostName.MatchString(bareHost(hostPort))
}

func listenAddress(into *string) parser {
	return func(value string) error {
		host, port, err := net.SplitHostPort(value)
		if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil || (host != "" && !isHost(host)) {
			return errors.New("want host:port, such as 127.0.0.1:3000")
		}
		*into = value
		return nil
	}
}

func hosts(into *[]string) parser {
	return func(value string) error {
		for _, host := range splitList(value, ",") {
			if !isHost(host) {
				return errors.New("want names joined by commas, such as mcp.example.com, with no scheme, path or wildcard")
			}
			*into = append(*into, bareHost(host))
		}
		return nil
	}
}

// teamDomain also takes the URL that Cloudflare's dashboard shows.
func teamDomain(into *string) parser {
	return func(value string) error {
		*into = strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(value), "https://"), "/")
		if !isHost(*into) || !strings.ContainsAny(*into, ".:") {
			return errors.New("want a host name, such as example.cloudflareaccess.com")
		}
		return nil
	}
}

// callers takes the exact names that a JWT can carry.
func callers(into *[]string) parser {
	return func(value string) error {
		*into = splitList(value, ",")
		odd := func(name string) bool { return name[0] == '@' || strings.ContainsAny(name, "*; \t") }
		if len(*into) == 0 || slices.ContainsFunc(*into, odd) {
			return errors.New("want whole addresses joined by commas. To admit a whole domain, unset this and let the Access policy decide")
		}
		return nil
	}
}

func bearerToken(into *string) parser {
	return func(value string) error {
		if *into = value; strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return errors.New("want the token alone, in ASCII with no spaces")
		}
		return nil
	}
}

// CheckToken refuses a bearer token that is easy to guess.
func CheckToken(token string) error {
	variety := len(slices.Compact(slices.Sorted(slices.Values([]byte(token)))))
	if len(token) < leastTokenLength || variety < leastTokenVariety {
		return fmt.Errorf("too easy to guess; want at least %d random characters, as from: openssl rand -hex 32", leastTokenLength)
	}
	return nil
}

// checkHTTP finds the HTTP settings that would leave the server more open, or less, than was meant.
func (s *Settings) checkHTTP() (problems []error) {
	h := s.HTTP
	if weak := CheckToken(h.Token); h.Token != "" && weak != nil {
		if behindTunnel := len(h.AllowedHosts) > 0 || h.AccessAudience != ""; behindTunnel || !IsLoopback(h.Listen) {
			problems = append(problems, fmt.Errorf("MCP_AUTH_TOKEN: %w", weak))
		} else {
			s.Warnings = append(s.Warnings, fmt.Sprint("MCP_AUTH_TOKEN is ", weak))
		}
	}
	type use struct {
		setting string
		isSet   bool
	}
	required := []use{{"CF_ACCESS_TEAM_DOMAIN", h.AccessTeamDomain != ""}, {"CF_ACCESS_AUD", h.AccessAudience != ""}}
	access := append(slices.Clone(required), use{"CF_ACCESS_ALLOWED_EMAILS", len(h.AccessEmails) > 0})
	for _, needed := range required {
		if at := slices.IndexFunc(access, func(u use) bool { return u.isSet }); at >= 0 && !needed.isSet {
			problems = append(problems, fmt.Errorf("%s: Access needs it, and %s is set. Set both; accessctl show prints them", needed.setting, access[at].setting))
		}
	}
	for _, guarded := range append(access,
		use{"MCP_AUTH_TOKEN", h.Token != ""}, use{"HTTP_ALLOW_FILES", h.AllowFiles}, use{"HTTP_FILE_ROOTS", len(s.Files.HTTPRoots) > 0},
		use{"HTTP_ALLOW_WRITES", h.AllowWrites}, use{"HTTP_DATABASES", len(h.Databases) > 0},
	) {
		if h.AllowAnonymous && guarded.isSet {
			problems = append(problems, fmt.Errorf("HTTP_ALLOW_ANONYMOUS=true turns authentication off, and %s needs it. Unset one of them", guarded.setting))
		}
	}
	for _, name := range h.Databases {
		if !slices.ContainsFunc(s.SQL.Connections, func(c Connection) bool { return strings.EqualFold(c.Name, name) }) {
			// What is no name may be a URL with its password.
			if !hostName.MatchString(strings.ToLower(name)) {
				return append(problems, errors.New("HTTP_DATABASES: want the names of connections, joined by commas, such as shop for MCPD_DB_SHOP"))
			}
			problems = append(problems, fmt.Errorf("HTTP_DATABASES: there is no connection %q. Set %s%s, or take the name out", name, connectionPrefix, strings.ToUpper(name)))
		}
	}
	return problems
}
