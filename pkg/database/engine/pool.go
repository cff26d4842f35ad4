package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxIdle = 4
	// idleLife is short, since an idle session keeps its database from being dropped.
	idleLife = time.Minute
)

// Session is an open connection to one database.
type Session interface {
	// Begin starts a read-only transaction. It fails if the server has dropped the session.
	Begin(ctx context.Context) error
	// End rolls back and resets, and reports whether the session is fit for another use.
	End(ctx context.Context) bool
	Close()
}

// Pool keeps a few clean sessions for the next call.
type Pool[S Session] struct {
	Connect func(ctx context.Context, database string) (S, error)

	mu   sync.Mutex
	idle []*idleSession[S]
}

type idleSession[S Session] struct {
	session  S
	database string
	expiry   *time.Timer
}

// Use runs work in a read-only transaction.
func (p *Pool[S]) Use(ctx context.Context, database string, work func(S) error) error {
	return p.UseAfter(ctx, database, S.Begin, work)
}

// UseAfter is Use with another way to begin, such as one that sends a first query in the same round trip.
func (p *Pool[S]) UseAfter(ctx context.Context, database string, begin func(S, context.Context) error, work func(S) error) error {
	// In a handshake it would end the name, and what follows would be read as settings.
	if strings.Contains(database, "\x00") {
		return errors.New("a database's name cannot hold a NUL character")
	}
	session, err := p.open(ctx, database, begin)
	if err != nil {
		return err
	}
	defer func() {
		if session.End(ctx) {
			p.keep(database, session)
		} else {
			session.Close()
		}
	}()
	return work(session)
}

func (p *Pool[S]) open(ctx context.Context, database string, begin func(S, context.Context) error) (session S, err error) {
	for {
		idle := p.take(func(idle *idleSession[S]) bool { return idle.database == database })
		if idle != nil {
			session = idle.session
		} else if session, err = p.Connect(ctx, database); err != nil {
			return session, err
		}
		if err = begin(session, ctx); err == nil {
			return session, nil
		}
		session.End(ctx)
		session.Close()
		if idle == nil || ctx.Err() != nil {
			return session, err
		}
	}
}

func (p *Pool[S]) take(wanted func(*idleSession[S]) bool) *idleSession[S] {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.idle, wanted)
	if at < 0 {
		return nil
	}
	idle := p.idle[at]
	idle.expiry.Stop()
	p.idle = slices.Delete(p.idle, at, at+1)
	return idle
}

func (p *Pool[S]) keep(database string, session S) {
	kept := &idleSession[S]{session: session, database: database}
	p.mu.Lock()
	kept.expiry = time.AfterFunc(idleLife, func() { p.drop(func(idle *idleSession[S]) bool { return idle == kept }) })
	p.idle = append(p.idle, kept)
	p.mu.Unlock()
	p.drop(func(*idleSession[S]) bool { return len(p.idle) > maxIdle })
}

func (p *Pool[S]) drop(unwanted func(*idleSession[S]) bool) {
	for idle := p.take(unwanted); idle != nil; idle = p.take(unwanted) {
		idle.session.Close()
	}
}

// Close closes the idle sessions.
func (p *Pool[S]) Close() { p.drop(func(*idleSession[S]) bool { return true }) }
