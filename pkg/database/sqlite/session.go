package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/ext/rtree"
)

// session is the open file. Each statement is its own transaction, and none that is authorized changes the session.
type session struct {
	conn   *sqlite3.Conn
	path   string
	opened os.FileInfo
	// used is set after a call, and failed if that went wrong.
	used, failed bool
}

func (s *sqlite) open(context.Context, string) (*session, error) {
	// Opening a pipe would never return.
	info, err := os.Stat(s.path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("there is no readable file %s. Check the path in the connection's URL", filepath.Base(s.path))
	}
	conn, err := sqlite3.OpenFlags(s.path, sqlite3.OPEN_READONLY)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(conn.BusyTimeout(s.Timeout), conn.SetAuthorizer(authorize)); err != nil {
		conn.Close()
		return nil, err
	}
	return &session{conn: conn, path: s.path, opened: info}, nil
}

// Begin fails if another file has taken the place of this one, which SQLite would not notice.
func (s *session) Begin(ctx context.Context) error {
	if s.conn.SetInterrupt(ctx); s.used {
		if now, err := os.Stat(s.path); err != nil || !os.SameFile(now, s.opened) || !now.ModTime().Equal(s.opened.ModTime()) {
			return errors.New("the file has changed")
		}
	}
	return nil
}

func (s *session) End(context.Context) bool { return !s.failed }

func (s *session) Close() { s.conn.Close() }

func (s *session) run(work func(*sqlite3.Conn) error) (err error) {
	defer func() {
		// The library panics when a query has used up its memory.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v. A query may use 256 MiB: ask for less", cause)
		}
		s.used, s.failed = true, err != nil
	}()
	err = work(s.conn)
	// Loading these costs more than most queries do, so it waits until one needs them.
	if err != nil && strings.Contains(err.Error(), "no such module") {
		if err = errors.Join(fts5.Register(s.conn), rtree.Register(s.conn)); err == nil {
			err = work(s.conn)
		}
	}
	return err
}
