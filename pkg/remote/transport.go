package remote

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"mcpd/pkg/netfault"
)

const maxReasonBytes = 300

// transport adds the token, and keeps the reason for an HTTP failure, which the SDK drops.
type transport struct {
	endpoint *url.URL
	token    string
	// failure is that of the last request.
	failure atomic.Pointer[error]
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.send(request)
	if err != nil {
		t.failure.Store(&err)
		return nil, err
	}
	t.failure.Store(nil)
	return response, nil
}

func (t *transport) send(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if t.token != "" {
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %s. Start mcpd http, or check the URL", t.endpoint, netfault.Describe(err))
	}
	isProtocolError := (response.StatusCode == http.StatusBadRequest || response.StatusCode == http.StatusNotFound) &&
		strings.HasPrefix(response.Header.Get("Content-Type"), "application/json")
	if response.StatusCode < http.StatusMultipleChoices || isProtocolError {
		return response, nil
	}
	// A redirect ends here too, since following it would hand the token on.
	defer response.Body.Close()
	return nil, fmt.Errorf("%s answered %d: %s", t.endpoint, response.StatusCode, t.reason(response))
}

func (t *transport) reason(response *http.Response) string {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxReasonBytes)) // The status is enough.
	said, isOurs := strings.CutPrefix(strings.TrimSpace(string(body)), "mcpd: ")
	switch location := response.Header.Get("Location"); {
	case isOurs && response.StatusCode == http.StatusUnauthorized && t.token == "":
		return "a token is needed. Set MCP_AUTH_TOKEN"
	case isOurs:
		return said
	case response.StatusCode == http.StatusUnauthorized || strings.Contains(location, "/cdn-cgi/access/"):
		return "a login is in the way, and mcpctl has only a bearer token. Run it on the server's machine, with the loopback URL"
	case location != "":
		return fmt.Sprintf("it leads on to %.200s. If that is right, give it as the URL", location)
	}
	return "that is not mcpd's answer. Check the URL, and that mcpd http is running"
}
