// Package ollama talks to an Ollama server: it chooses a model and its window,
// and runs generations that never truncate their input and never lose their output.
package ollama

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ollama/ollama/api"

	"mcpd/pkg/netfault"
	"mcpd/pkg/store"
)

const (
	dialTimeout = 5 * time.Second
	// askTimeout bounds a request that generates nothing.
	askTimeout    = 30 * time.Second
	maxErrorBytes = 1024
)

// Options configures a Client.
type Options struct {
	URL                     *url.URL
	DefaultModel, DeepModel string
	// NumCtx is the window. 0 leaves it to the Modelfile.
	NumCtx               int
	Timeout, MaxDuration time.Duration
	AllowCloud           bool
	// HideAddress keeps the server's address out of errors, for callers on other machines.
	HideAddress bool
	// Memory keeps the automatic choice of model, and what was measured of each.
	Memory *store.Dir
	// Pulse is shared by all our requests to this Ollama.
	Pulse Pulse
}

// Client is a connection to one Ollama. It has its own stream reader: the official
// one allocates 8 MB a call, and reports a broken stream as a success.
type Client struct {
	Options
	transport *http.Transport

	// strict is set once the server is known to refuse overlong prompts.
	strict atomic.Bool

	mu sync.Mutex
	// facts holds what /api/show said, by digest.
	facts map[string]facts
}

// NewClient returns a Client. It connects on first use.
func NewClient(options Options) *Client {
	// No proxy, and no redirects: files go to the named server and nowhere else.
	transport := &http.Transport{
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSHandshakeTimeout: 2 * dialTimeout,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     time.Minute,
		DisableCompression:  true,
	}
	return &Client{Options: options, transport: transport, facts: map[string]facts{}}
}

// Close drops the idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Address is the server's URL, without a password.
func (c *Client) Address() string {
	if c.HideAddress {
		return "the server's OLLAMA_URL"
	}
	return c.URL.Redacted()
}

// explain words a network error, which may hold an address.
func (c *Client) explain(err error) string {
	if c.HideAddress {
		return netfault.Describe(err)
	}
	return err.Error()
}

// ErrUnavailable marks a failure of the server or the connection, which another try may get past.
var ErrUnavailable = errors.New("ollama is unavailable")

type unavailableError struct{ error }

func (unavailableError) Is(target error) bool { return target == ErrUnavailable }

func unavailable(message string) error { return unavailableError{errors.New(message)} }

// send makes a request, a POST if it has a body, and returns the body of a good response.
func (c *Client) send(ctx context.Context, path string, body []byte) (io.ReadCloser, error) {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	// This lets net/http send it again if an idle connection turns out to be dead. It is not sent.
	request.Header["Idempotency-Key"] = nil
	if user := c.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := c.transport.RoundTrip(request)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, unavailable(fmt.Sprintf("cannot reach Ollama at %s (%s). Start it with: ollama serve, or set OLLAMA_URL", c.Address(), c.explain(err)))
	case response.StatusCode != http.StatusOK:
		defer response.Body.Close()
		return nil, c.refusal(response)
	}
	return response.Body, nil
}

func (c *Client) refusal(response *http.Response) error {
	data, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // The status is enough.
	var status api.StatusError
	if json.Unmarshal(data, &status) != nil {
		status.ErrorMessage = strings.Join(strings.Fields(string(data[:min(len(data), 200)])), " ")
	}
	said := cmp.Or(status.ErrorMessage, "no reason given")
	if overflow := parseOverflow(said); overflow != nil {
		return overflow
	}
	message := fmt.Sprintf("the Ollama at %s answered %d (%s)", c.Address(), response.StatusCode, said)
	switch {
	case response.StatusCode == http.StatusServiceUnavailable:
		return unavailable(message + ". It is busy: try again shortly, or lower OLLAMA_MAX_CONCURRENCY")
	case response.StatusCode >= http.StatusInternalServerError:
		return unavailable(message + ". See its log; if memory is short, lower OLLAMA_NUM_CTX or use a smaller model")
	}
	return errors.New(message + ". Check OLLAMA_URL, and the model with: ollama list")
}

// ask makes a request that generates nothing, and decodes its answer.
func ask[Answer any](ctx context.Context, c *Client, path string, request []byte) (answer Answer, err error) {
	limit := min(askTimeout, c.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, noAnswerError{c, limit})
	defer cancel()
	body, err := c.send(ctx, path, request)
	if err != nil {
		return answer, err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err == nil {
		err = json.Unmarshal(data, &answer)
	}
	if err != nil {
		return answer, cmp.Or(context.Cause(ctx), fmt.Errorf("%s does not answer as Ollama does (%s). Check OLLAMA_URL", c.Address(), c.explain(err)))
	}
	return answer, nil
}

type noAnswerError struct {
	client *Client
	limit  time.Duration
}

func (e noAnswerError) Error() string {
	return fmt.Sprintf("the Ollama at %s did not answer within %s. Restart it, or check OLLAMA_URL", e.client.Address(), e.limit)
}

// Version returns the server's version.
func (c *Client) Version(ctx context.Context) (string, error) {
	answer, err := ask[struct {
		Version string `json:"version"`
	}](ctx, c, "/api/version", nil)
	return answer.Version, err
}

// Loaded lists the models that are in memory.
func (c *Client) Loaded(ctx context.Context) ([]api.ProcessModelResponse, error) {
	answer, err := ask[api.ProcessResponse](ctx, c, "/api/ps", nil)
	return answer.Models, err
}
