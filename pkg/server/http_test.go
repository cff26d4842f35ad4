package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"mcpd/internal/check"
	"mcpd/pkg/auth"
	"mcpd/pkg/config"
	"mcpd/pkg/tools"
)

const (
	initializeRequest = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	pingRequest       = `{"jsonrpc":"2.0","id":2,"method":"ping"}`
)

func httpParts(t *testing.T) (*tools.Toolbox, HTTP) {
	t.Helper()
	settings, err := config.Load([]string{"HOME=" + t.TempDir()}, "")
	check.OK(t, err)
	log := slog.New(slog.DiscardHandler)
	box := tools.New(settings, config.Authenticated, log, io.Discard)
	t.Cleanup(box.Close)
	return box, HTTP{Settings: settings.HTTP, Gate: auth.Gate{Token: "token"}, Log: log}
}

// sessionTable drives the sessions as callers who are already known.
type sessionTable struct{ *endpoint }

func newSessionTable(t *testing.T, limit int) sessionTable {
	t.Helper()
	e := newEndpoint(httpParts(t))
	e.tidy.Stop()
	e.sessions.limit = limit
	return sessionTable{e}
}

func (s sessionTable) post(identity, session, body string) *httptest.ResponseRecorder {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	recorder := httptest.NewRecorder()
	x, request := newExchange(recorder, httptest.NewRequestWithContext(ctx, http.MethodPost, "/mcp", strings.NewReader(body)))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"*/*"}, sessionHeader: {session}}
	x.identity = identity
	s.dispatch(x, request)
	time.Sleep(time.Second)
	return recorder
}

func (s sessionTable) start(identity string) string {
	return s.post(identity, "", initializeRequest).Header().Get(sessionHeader)
}

func (s sessionTable) has(identity, session string) bool {
	return s.post(identity, session, pingRequest).Code == http.StatusOK
}

func TestSessionsAreBoundedAndOneCallerCannotPushOutAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSessionTable(t, 4)
		quiet, used, unused := s.start("a"), s.start("b"), s.start("b")
		for range 20 {
			check.Equal(t, s.has("b", used), true)
			s.start("b")
		}
		check.Equal(t, []bool{s.has("a", quiet), s.has("b", quiet), s.has("b", used), s.has("b", unused)}, []bool{true, false, true, false})
		check.Equal(t, len(s.sessions.byID), 4)
	})
}

func TestABusySessionIsNotPushedOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSessionTable(t, 1)
		busy := s.start("a")
		defer s.sessions.enter(s.sessions.find(busy, "a"), &runningCall{})()
		time.Sleep(2 * sessionIdle)
		check.Has(t, s.post("a", "", initializeRequest).Body.String(), "all 1 sessions are busy")
		check.Equal(t, s.has("a", busy), true)
	})
}

func TestIdleSessionsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSessionTable(t, maxSessions)
		idle, used := s.start("a"), s.start("a")
		for range 3 {
			time.Sleep(sessionIdle / 2)
			check.Equal(t, s.has("a", used), true)
		}
		check.Equal(t, s.has("a", idle), false)
	})
}

// pipes is a listener that works on synctest's clock.
type pipes struct {
	conns chan net.Conn
	close func()
}

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { p.close(); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p.conns; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func TestSlowClientsAreCutOff(t *testing.T) {
	head := func(token string, length int) string {
		return fmt.Sprintf("POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nAccept: */*\r\n"+
			"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n", token, length)
	}
	synctest.Test(t, func(t *testing.T) {
		box, options := httpParts(t)
		listener := pipes{conns: make(chan net.Conn)}
		listener.close = sync.OnceFunc(func() { close(listener.conns) })
		go func() { check.Equal(t, ServeHTTP(t.Context(), box, listener, options), nil) }()
		send := func(text string) net.Conn {
			ours, theirs := net.Pipe()
			t.Cleanup(func() { ours.Close() })
			listener.conns <- theirs
			fmt.Fprint(ours, text)
			return ours
		}
		heldFor := func(conn net.Conn) time.Duration {
			began := time.Now()
			_, err := io.ReadAll(conn)
			check.OK(t, err)
			return time.Since(began).Truncate(time.Second)
		}
		check.Equal(t, heldFor(send("POST /mcp HTTP/1.1\r\n")), headerTimeout)
		check.Equal(t, heldFor(send(head("token", 100)+"{")), requestTimeout)
		check.Equal(t, heldFor(send("GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n")), idleTimeout)

		notReading := send(head("token", 1) + "{")
		time.Sleep(2 * writeTimeout)
		reply, err := io.ReadAll(notReading)
		check.OK(t, err)
		check.Equal(t, string(reply), "")

		// These are answered with no wait for the body.
		for request, want := range map[string]string{head("wrong", 100): "401", head("token", MaxRequestBytes+1): "413"} {
			began := time.Now()
			status, err := bufio.NewReader(send(request)).ReadString('\n')
			check.OK(t, err)
			check.Has(t, status, want)
			check.Equal(t, time.Since(began), 0)
		}
		time.Sleep(2 * writeTimeout)
	})
}
