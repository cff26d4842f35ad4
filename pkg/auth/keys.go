package auth

import (
	"context"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"

	"mcpd/pkg/netfault"
)

const (
	// keysFresh is how long keys are trusted without asking, and so how long a withdrawn one works.
	keysFresh = time.Hour
	// keysExpire is how long they stay in use while Cloudflare cannot be reached.
	keysExpire = 24 * time.Hour
	// fetchPause is the least time between fetches, whatever tokens arrive.
	fetchPause   = 5 * time.Second
	fetchTimeout = 10 * time.Second
	maxKeyBytes  = 1 << 20
)

// keySet holds keys by their ID.
type keySet map[string]*rsa.PublicKey

// keyCache holds a team's signing keys, and follows their rotation.
type keyCache struct {
	fetch func() (keySet, error)

	mu             sync.Mutex
	keys           keySet
	fetched, tried time.Time
	// failure is the outcome of the last fetch.
	failure error
	// fetching is closed when the fetch in progress ends. It is nil if there is none.
	fetching chan struct{}
}

// find returns nil and no error if the team has no such key.
func (c *keyCache) find(ctx context.Context, id string) (*rsa.PublicKey, error) {
	if done := c.refresh(id); done != nil {
		select {
		case <-done:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if key := c.keys[id]; key != nil {
		return key, nil
	}
	return nil, c.failure
}

// refresh starts a fetch if one is due, and returns what the caller should wait for, if anything.
func (c *keyCache) refresh(id string) <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	age := time.Since(c.fetched)
	if age > keysExpire {
		c.keys = nil
	}
	known := c.keys[id] != nil
	if known && age < keysFresh {
		return nil
	}
	if c.fetching == nil && time.Since(c.tried) >= fetchPause {
		c.fetching = make(chan struct{})
		go c.update()
	}
	if known && c.failure != nil {
		// In an outage, each try would hold up every caller until it timed out.
		return nil
	}
	return c.fetching
}

func (c *keyCache) update() {
	keys, err := c.fetch()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tried, c.failure = time.Now(), err; err == nil {
		c.keys, c.fetched = keys, c.tried
	}
	close(c.fetching)
	c.fetching = nil
}

// keysAt returns the function that fetches a JWK set. Its errors reach callers who are not yet known, so they name no address.
func keysAt(url string) func() (keySet, error) {
	client := &http.Client{
		Timeout:       fetchTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return func() (keySet, error) {
		response, err := client.Get(url)
		if err != nil {
			return nil, errors.New(netfault.Describe(err))
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return nil, fmt.Errorf("the team domain answered %d", response.StatusCode)
		}
		return parseKeys(io.LimitReader(response.Body, maxKeyBytes))
	}
}

// parseKeys takes the keys one by one, so that one of a new kind does not spoil the rest.
func parseKeys(body io.Reader) (keySet, error) {
	var document struct {
		Keys []json.RawMessage `json:"keys"`
	}
	keys := keySet{}
	if json.NewDecoder(body).Decode(&document) == nil {
		for _, raw := range document.Keys {
			var key jose.JSONWebKey
			if key.UnmarshalJSON(raw) != nil {
				continue
			}
			if public, ok := key.Key.(*rsa.PublicKey); ok {
				keys[key.KeyID] = public
			}
		}
	}
	if len(keys) == 0 {
		return nil, errors.New("the team domain's answer holds no RSA key")
	}
	return keys, nil
}
