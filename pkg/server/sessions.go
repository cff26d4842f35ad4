package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxSessions = 1024
	// sessionIdle outlasts a night, since some clients do not start a new session by themselves.
	sessionIdle = 24 * time.Hour

	sessionHeader = "Mcp-Session-Id"
	// postHeader tells a handler which POST its call came in. The SDK passes on headers, but not the context.
	postHeader = "Mcpd-Post"
)

var (
	errSessionEnded = errors.New("the session was ended")
	errHungUp       = errors.New("the client hung up")
)

// sessions adds to the SDK's sessions, which the 2025 protocols have: each belongs
// to one identity, there are only so many, and calls stop when nobody waits for them.
type sessions struct {
	limit int

	mu   sync.Mutex
	byID map[string]*session
	// clock ticks with each request. It orders the sessions by use, and numbers the POSTs.
	clock int
}

// session's fields are guarded by sessions.mu.
type session struct {
	*mcp.ServerSession
	identity string
	lastUsed int
	// posts holds the requests in progress, by postHeader.
	posts map[string]post
}

// post is done when the calls in it should stop.
type post struct {
	ctx  context.Context //nolint:containedctx // This is how it gets from the request to the handler.
	stop context.CancelCauseFunc
}

func newSessions(limit int) *sessions { return &sessions{limit: limit, byID: map[string]*session{}} }

// serve passes a request on, unless it names a session that is not its caller's.
func (s *sessions) serve(x *exchange, request *http.Request, next http.Handler) {
	id := request.Header.Get(sessionHeader)
	if id == "" {
		next.ServeHTTP(x, request)
		return
	}
	leave := s.enter(id, x.identity, request)
	if leave == nil {
		x.refuse(http.StatusNotFound, "there is no such session: it has ended, or the server was restarted. Send initialize again")
		return
	}
	defer leave()
	next.ServeHTTP(x, request)
}

// enter notes a request in a session. It returns nil if that identity has no such session.
func (s *sessions) enter(id, identity string, request *http.Request) (leave func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entered := s.byID[id]
	if entered == nil || entered.identity != identity {
		return nil
	}
	if request.Method == http.MethodDelete {
		// The SDK would wait for the calls to finish.
		entered.stopCalls()
	}
	s.clock++
	number := strconv.Itoa(s.clock)
	request.Header.Set(postHeader, number)
	ctx, stop := context.WithCancelCause(context.Background())
	entered.lastUsed, entered.posts[number] = s.clock, post{ctx, stop}
	return func() {
		// Streams cannot be resumed, so a call that is still running has lost its reader for good.
		stop(errHungUp)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(entered.posts, number)
	}
}

func (s *session) stopCalls() {
	for _, p := range s.posts {
		p.stop(errSessionEnded)
	}
}

// track is the middleware that records new sessions, and ties each call to its POST.
func (s *sessions) track(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		current, _ := request.GetSession().(*mcp.ServerSession)
		if current == nil || current.ID() == "" {
			return next(ctx, method, request)
		}
		switch method {
		case "initialize":
			if err := s.add(current, exchangeOf(ctx).identity); err != nil {
				return nil, err
			}
		case "tools/call", "resources/read":
			p, open := s.find(current.ID(), request.GetExtra().Header.Get(postHeader))
			if !open {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the call has no session. Send initialize first, then its " + sessionHeader}
			}
			var cancel context.CancelCauseFunc
			ctx, cancel = context.WithCancelCause(ctx)
			defer cancel(nil)
			defer context.AfterFunc(p.ctx, func() { cancel(context.Cause(p.ctx)) })()
		}
		return next(ctx, method, request)
	}
}

func (s *sessions) find(id, number string) (p post, open bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.byID[id]; found != nil {
		p, open = found.posts[number]
	}
	return p, open
}

// add makes room if it must: many clients never end their sessions, and should not keep new ones out.
func (s *sessions) add(started *mcp.ServerSession, identity string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID[started.ID()] != nil {
		return nil
	}
	if len(s.byID) >= s.limit {
		spare := s.leastMissed()
		if spare == nil {
			return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: fmt.Sprintf("all %d sessions are busy. Try again shortly", s.limit)}
		}
		delete(s.byID, spare.ID())
		go spare.Close()
	}
	s.clock++
	s.byID[started.ID()] = &session{ServerSession: started, identity: identity, lastUsed: s.clock, posts: map[string]post{}}
	go func() {
		_ = started.Wait() // However it ended.
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.byID, started.ID())
	}()
	return nil
}

// leastMissed picks the longest idle session of the identity that has the most, so that one caller cannot push out another.
func (s *sessions) leastMissed() (spare *session) {
	held := map[string]int{}
	for _, each := range s.byID {
		held[each.identity]++
	}
	for _, each := range s.byID {
		if len(each.posts) > 0 {
			continue
		}
		if spare == nil || held[each.identity] > held[spare.identity] ||
			(held[each.identity] == held[spare.identity] && each.lastUsed < spare.lastUsed) {
			spare = each
		}
	}
	return spare
}

func (s *sessions) endAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, each := range s.byID {
		each.stopCalls()
		go each.Close()
	}
}
