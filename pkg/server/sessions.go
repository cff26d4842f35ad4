package server

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	maxSessions = 4096
	// sessionIdle outlasts a night, since some clients do not start a new session by themselves.
	sessionIdle = 24 * time.Hour
)

var (
	errSessionEnded = errors.New("the session was ended")
	errCancelled    = errors.New("the client cancelled the call")
)

// sessions are those of the 2025 protocols. The SDK's own hold a goroutine each, have no
// bound, and let a call run on after a DELETE. Here one is only a name for a caller's calls.
type sessions struct {
	limit int

	mu   sync.Mutex
	byID map[string]*session
}

// session's fields are guarded by sessions.mu.
type session struct {
	id, identity string
	lastUsed     time.Time
	calls        map[*runningCall]bool
}

type runningCall struct {
	id   jsonrpc.ID
	stop context.CancelCauseFunc
}

func newSessions(limit int) *sessions { return &sessions{limit: limit, byID: map[string]*session{}} }

// start makes room if it must: many clients never end their sessions, and should not keep
// new ones out. It returns nil if every session has a call running.
func (s *sessions) start(identity string) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.byID) >= s.limit {
		spare := s.leastMissed()
		if spare == nil {
			return nil
		}
		delete(s.byID, spare.id)
	}
	started := &session{id: rand.Text(), identity: identity, lastUsed: time.Now(), calls: map[*runningCall]bool{}}
	s.byID[started.id] = started
	return started
}

// leastMissed picks an expired session, or else the longest idle one of the identity
// that has the most, so that one caller cannot push out another.
func (s *sessions) leastMissed() (spare *session) {
	held := map[string]int{}
	for _, each := range s.byID {
		held[each.identity]++
	}
	for _, each := range s.byID {
		switch {
		case each.hasExpired():
			return each
		case len(each.calls) > 0:
		case spare == nil || held[each.identity] > held[spare.identity],
			held[each.identity] == held[spare.identity] && each.lastUsed.Before(spare.lastUsed):
			spare = each
		}
	}
	return spare
}

func (s *session) hasExpired() bool { return len(s.calls) == 0 && time.Since(s.lastUsed) > sessionIdle }

// find returns nil unless that identity has such a session.
func (s *sessions) find(id, identity string) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.byID[id]
	if found == nil || found.identity != identity || found.hasExpired() {
		return nil
	}
	found.lastUsed = time.Now()
	return found
}

// enter notes a running call.
func (s *sessions) enter(in *session, call *runningCall) (leave func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if in.calls[call] = true; s.byID[in.id] != in {
		call.stop(errSessionEnded)
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(in.calls, call)
		in.lastUsed = time.Now()
	}
}

func (s *sessions) cancel(in *session, id jsonrpc.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for call := range in.calls {
		if call.id == id {
			call.stop(errCancelled)
		}
	}
}

func (s *sessions) end(ended *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byID, ended.id)
	for call := range ended.calls {
		call.stop(errSessionEnded)
	}
}
