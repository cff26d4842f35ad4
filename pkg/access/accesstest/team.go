package accesstest

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

var base64URL = base64.RawURLEncoding.EncodeToString

// Key signs JWTs.
type Key struct {
	ID string
	*rsa.PrivateKey
}

// NewKey makes a key that no team has published.
func NewKey() Key {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return Key{rand.Text(), private}
}

// Sign returns a JWT with RS256.
func (k Key) Sign(claims Object) string {
	signed := Unsigned(Object{"alg": "RS256", "kid": k.ID, "typ": "JWT"}, claims)
	digest := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, k.PrivateKey, crypto.SHA256, digest[:])
	if err != nil {
		panic(err)
	}
	return signed + "." + base64URL(signature)
}

// Unsigned returns the first two parts of a JWT.
func Unsigned(header, claims Object) string {
	return base64URL([]byte(Text(header))) + "." + base64URL([]byte(Text(claims)))
}

// Team is a team domain. It speaks TLS, so a program must trust its Certificate, as through SSL_CERT_FILE.
type Team struct {
	*httptest.Server
	Domain string
	routes *http.ServeMux

	mu      sync.Mutex
	keys    []Key
	fetches int
}

// NewTeam starts a team domain with one key.
func NewTeam() *Team {
	t := &Team{routes: http.NewServeMux(), keys: []Key{NewKey()}}
	t.routes.HandleFunc("GET /cdn-cgi/access/certs", t.serveKeys)
	t.Server = httptest.NewTLSServer(t.routes)
	t.Domain = t.Listener.Addr().String()
	return t
}

// CertificatePEM is the content for SSL_CERT_FILE.
func (t *Team) CertificatePEM() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: t.Certificate().Raw}))
}

// Key is the key that signs now.
func (t *Team) Key() Key {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.keys[0]
}

// Rotate takes a new key, and keeps the last one published.
func (t *Team) Rotate() {
	key := NewKey()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.keys = []Key{key, t.keys[0]}
}

// Fetches counts the requests for the keys.
func (t *Team) Fetches() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.fetches
}

// Claims are those of a person who has just signed in to an application.
func (t *Team) Claims(audience, email string) Object {
	now := time.Now().Unix()
	return Object{"iss": t.URL, "aud": []string{audience}, "type": "app", "email": email, "sub": "user1", "iat": now, "nbf": now, "exp": now + 900}
}

func (t *Team) serveKeys(w http.ResponseWriter, _ *http.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fetches++
	var keys []Object
	for _, key := range t.keys {
		keys = append(keys, Object{"kid": key.ID, "kty": "RSA", "alg": "RS256", "use": "sig", "e": "AQAB", "n": base64URL(key.N.Bytes())})
	}
	reply(w, http.StatusOK, Object{"keys": keys, "public_cert": Object{"kid": t.keys[0].ID}})
}

func reply(w http.ResponseWriter, status int, body Object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, Text(body))
}
