package cli

import (
	"net/url"
	"strings"

	"mcpd/pkg/config"
)

// Endpoint reads the URL of an mcpd http from the command line. A bare host means its /mcp.
func Endpoint(text string) (*url.URL, error) {
	if host, _, _ := strings.Cut(text, "/"); !strings.Contains(text, "://") {
		scheme := "https://"
		if config.IsLoopback(host) {
			scheme = "http://"
		}
		text = scheme + text
	}
	endpoint, err := url.Parse(text)
	if err != nil || endpoint.Hostname() == "" || endpoint.User != nil || (endpoint.Scheme != "https" && endpoint.Scheme != "http") {
		return nil, UsageError("want the server's URL, with no user or password, such as https://mcp.example.com/mcp or http://127.0.0.1:3000/mcp")
	}
	if endpoint.Path == "" || endpoint.Path == "/" {
		endpoint.Path = "/mcp"
	}
	return endpoint, nil
}
