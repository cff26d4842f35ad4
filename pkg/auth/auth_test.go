package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"maps"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"mcpd/internal/check"
	"mcpd/pkg/access/accesstest"
)

type claims = accesstest.Object

var teamKey, nextKey = accesstest.NewKey(), accesstest.NewKey()

func published(keys ...accesstest.Key) keySet {
	set := keySet{}
	for _, key := range keys {
		set[key.ID] = &key.PublicKey
	}
	return set
}

func accessGate(fetch func() (keySet, error), allowed ...string) Gate {
	access := NewAccess("team.example.com", "aud1", allowed)
	access.keys.fetch = fetch
	return Gate{Access: access}
}

func oneKey() (keySet, error) { return published(teamKey), nil }

func goodClaims(changes claims) claims {
	now := time.Now().Unix()
	all := claims{"iss": "https://team.example.com", "aud": []string{"aud0", "aud1"}, "type": "app", "email": "kim@example.com", "iat": now, "exp": now + 900}
	maps.Copy(all, changes)
	return all
}

// outcome is the identity, or the status and the reason.
func outcome(gate Gate, assertion, authorization string) string {
	identity, denial := gate.Identify(&http.Request{Header: http.Header{AccessHeader: {assertion}, "Authorization": {authorization}}})
	if denial != nil {
		return http.StatusText(denial.Status) + ": " + denial.Reason
	}
	return identity
}

func TestClaims(t *testing.T) {
	gate, now := accessGate(oneKey, "Kim@Example.com", "robot.access"), time.Now().Unix()
	for _, c := range []struct {
		changes claims
		want    string
	}{
		{claims{"email": "KIM@example.COM", "iat": now - 30*86400}, "kim@example.com"},
		{claims{"email": nil, "common_name": "robot.access"}, "robot.access"},
		{claims{"iss": "https://other.example.com"}, "Forbidden: the Access JWT has another issuer"},
		{claims{"aud": []string{"aud11"}}, "Forbidden: the Access JWT is for another application"},
		{claims{"type": "org"}, "Forbidden: the Access JWT is not of the type app"},
		{claims{"exp": now - 120}, "Forbidden: the Access JWT has expired"},
		{claims{"exp": nil}, "Forbidden: the Access JWT has expired"},
		{claims{"nbf": now + 600}, "Forbidden: the Access JWT is not valid yet"},
		{claims{"email": nil}, "Forbidden: the Access JWT names no email"},
		{claims{"email": nil, "common_name": "stdio"}, "Forbidden: the Access JWT names no email"},
		{claims{"email": "other@example.com"}, "Forbidden: other@example.com is not in CF_ACCESS_ALLOWED_EMAILS"},
		{claims{"email": "\u212aim@example.com"}, "Forbidden: \u212aim@example.com is not in"},
	} {
		if got := outcome(gate, teamKey.Sign(goodClaims(c.changes)), ""); !strings.HasPrefix(got, c.want) {
			t.Errorf("%v: got %q, want %q", c.changes, got, c.want)
		}
	}
	check.Equal(t, outcome(accessGate(oneKey), teamKey.Sign(goodClaims(claims{"email": "other@example.com"})), ""), "other@example.com")
}

func TestSignatures(t *testing.T) {
	unsigned := func(algorithm string) string {
		return accesstest.Unsigned(claims{"alg": algorithm, "kid": teamKey.ID}, goodClaims(nil))
	}
	mac := hmac.New(sha256.New, x509.MarshalPKCS1PublicKey(&teamKey.PublicKey))
	mac.Write([]byte(unsigned("HS256")))
	good := teamKey.Sign(goodClaims(nil))
	for _, assertion := range []string{
		"nonsense", unsigned("none") + ".", unsigned("RS256") + ".",
		unsigned("HS256") + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil)),
		nextKey.Sign(goodClaims(nil)),
		accesstest.Key{ID: teamKey.ID, PrivateKey: nextKey.PrivateKey}.Sign(goodClaims(nil)),
		unsigned("RS256") + good[strings.LastIndex(good, "."):],
	} {
		check.Has(t, outcome(accessGate(oneKey), assertion, ""), "Forbidden: ", "signed")
	}
}

func TestEitherCredentialIsEnough(t *testing.T) {
	gate, good := accessGate(oneKey), teamKey.Sign(goodClaims(nil))
	check.Has(t, outcome(gate, "", "Bearer "), "Forbidden: the request did not come through Cloudflare Access")
	gate.Token = "the-token"
	check.Equal(t, outcome(gate, good, "Bearer wrong"), "kim@example.com")
	check.Equal(t, outcome(gate, "nonsense", "bearer  the-token"), "token")
	for _, wrong := range []string{"", "Bearer", "Bearer the-toke", "Bearer the-token2", "Basic the-token", "the-token", "Bearer " + good} {
		check.Has(t, outcome(gate, "", wrong), "Unauthorized: ")
	}
	check.Has(t, outcome(Gate{Token: "the-token"}, good, ""), "Unauthorized: ")
	check.Has(t, outcome(Gate{}, good, "Bearer "), "Forbidden: ")
}

func TestKeysAreCachedFollowRotationAndExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fetches atomic.Int32
		var current atomic.Pointer[keySet]
		gate := accessGate(func() (keySet, error) {
			fetches.Add(1)
			if keys := current.Load(); keys != nil {
				return *keys, nil
			}
			time.Sleep(fetchTimeout)
			return nil, errors.New("down")
		})
		with := func(key accesstest.Key) string { return outcome(gate, key.Sign(goodClaims(nil)), "") }
		const admitted = "kim@example.com"

		current.Store(new(published(teamKey)))
		var callers sync.WaitGroup
		for range 20 {
			callers.Go(func() {
				check.Has(t, with(nextKey), "not signed by this team")
				check.Equal(t, with(teamKey), admitted)
			})
		}
		callers.Wait()
		check.Equal(t, fetches.Load(), 1)

		current.Store(new(published(nextKey)))
		time.Sleep(fetchPause)
		check.Equal(t, with(teamKey), admitted)
		check.Equal(t, with(nextKey), admitted)
		check.Equal(t, fetches.Load(), 2)

		current.Store(new(published(teamKey)))
		time.Sleep(keysFresh)
		check.Has(t, with(nextKey), "not signed by this team")

		current.Store(nil)
		time.Sleep(keysFresh)
		check.Equal(t, with(teamKey), admitted)
		time.Sleep(fetchPause)
		asked := time.Now()
		check.Equal(t, with(teamKey), admitted)
		check.Equal(t, time.Since(asked), 0)

		time.Sleep(keysExpire)
		check.Has(t, with(teamKey), "Service Unavailable: the team's keys cannot be fetched (down)")
	})
}

func TestProcessesAgreeOnTheGeneratedToken(t *testing.T) {
	dir, tokens := t.TempDir(), make(chan string, 8)
	for range cap(tokens) {
		go func() {
			token, _ := GenerateToken(dir)
			tokens <- token
		}()
	}
	for range cap(tokens) {
		check.Equal(t, <-tokens+"\n", check.Read(t, TokenPath(dir)))
	}
	check.Write(t, dir, "token", "\n")
	_, err := GenerateToken(dir)
	check.Fails(t, err, "Delete the file")
}
