// Package github reads and writes pull requests, issues and checks through GitHub's REST API, as compact text.
package github

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/cli/go-gh/v2/pkg/api"

	"mcpd/pkg/git"
	"mcpd/pkg/source"
)

// Options say where GitHub is, and what may be asked of it.
type Options struct {
	// Host is host[:port]. Token may be empty.
	Host, Token, CAFile string
	Owners              git.Owners
	// Timeout is how long a request may take, and MaxDuration how long the download of a log.
	Timeout, MaxDuration time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	Options
	base *url.URL
	http func() (*http.Client, error)
}

// New returns a client. It opens nothing until it is used.
func New(options Options) *Client {
	c := &Client{Options: options, base: apiBase(options.Host)}
	c.http = sync.OnceValues(c.connect)
	return c
}

func apiBase(host string) *url.URL {
	if host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		return &url.URL{Scheme: "https", Host: "api." + host, Path: "/"}
	}
	return &url.URL{Scheme: "https", Host: host, Path: "/api/v3/"}
}

func (c *Client) connect() (*http.Client, error) {
	transport := &http.Transport{ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute, MaxIdleConnsPerHost: atOnce, ResponseHeaderTimeout: c.Timeout}
	if c.CAFile != "" {
		// Logs come from a storage host, which the system's authorities vouch for.
		pool, err := x509.SystemCertPool()
		if err != nil {
			pool = x509.NewCertPool()
		}
		if pem, err := os.ReadFile(c.CAFile); err != nil || !pool.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("GITHUB_CA_FILE=%s holds no certificate. It must be a readable PEM file", c.CAFile)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: pool}
	}
	// With any of these left out, go-gh would read gh's configuration or run gh. It is not given the
	// token, since it would send it to every subdomain, and to no host that has a port.
	return api.NewHTTPClient(api.ClientOptions{
		Host: c.Host, APIHost: "unused", AuthToken: "unused", LogIgnoreEnv: true, SkipDefaultHeaders: true,
		Headers:       map[string]string{"User-Agent": "mcpd", "X-GitHub-Api-Version": "2022-11-28", "Authorization": ""},
		Transport:     dropEmptyAuthorization{transport},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
}

// dropEmptyAuthorization makes a request anonymous, which go-gh cannot do.
type dropEmptyAuthorization struct{ next http.RoundTripper }

func (d dropEmptyAuthorization) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Header.Get("Authorization") == "" {
		request = request.Clone(request.Context())
		request.Header.Del("Authorization")
	}
	return d.next.RoundTrip(request)
}

// isAPI reports whether an address may be sent the token.
func (c *Client) isAPI(address *url.URL) bool {
	return address.Scheme == c.base.Scheme && strings.EqualFold(address.Host, c.base.Host) && strings.HasPrefix(address.Path, c.base.Path)
}

// Repo is one repository, as one call sees it.
type Repo struct {
	*Client
	name git.Name
	// mu guards account, which takes the notes on what was left out.
	mu      sync.Mutex
	account *source.Set
	// moved says once that the repository has moved, though every request finds it so.
	moved sync.Once
}

// Repo checks a caller's owner/repo.
func (c *Client) Repo(text string, account *source.Set) (*Repo, error) {
	name, err := c.Owners.Parse(text)
	return &Repo{Client: c, name: name, account: account}, err
}

// address returns the URL of a path below the repository.
func (r *Repo) address(path string) string {
	return strings.TrimSuffix(r.base.String()+"repos/"+r.name.String()+"/"+path, "/")
}

func (r *Repo) note(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.account.Note(text)
}

func (r *Repo) miss(what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.account.Miss(what)
}
