package jobs

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

const (
	pollEvery = 15 * time.Millisecond
	// A waiter that has not renewed its marker for this long was killed or suspended.
	markerLife   = 1500 * time.Millisecond
	markerPrefix = "wait-"
	pulseFile    = "pulse"
	pulseEvery   = 100 * time.Millisecond
)

// machine holds the limit across processes. A slot is a file lock, which the
// system frees when its holder dies. Waiters keep order by marker files named for their arrival.
type machine struct {
	dir   string
	slots int
	// lastBeat and lastShared are in Unix nanoseconds.
	lastBeat, lastShared atomic.Int64
}

func newMachine(dir string, slots int) *machine { return &machine{dir: dir, slots: slots} }

func (m *machine) lockSlot(ctx context.Context, onPlace func(int)) (unlock func(), err error) {
	name := fmt.Sprintf("%s%020d-%s", markerPrefix, time.Now().UnixNano(), rand.Text()[:8])
	for reported := 0; ; {
		ahead := m.waitersBefore(name)
		if ahead == 0 {
			if unlock = m.tryLock(); unlock != nil {
				return unlock, nil
			}
		}
		marker := filepath.Join(m.dir, name)
		if reported == 0 {
			defer os.Remove(marker)
		}
		touch(marker)
		if ahead+1 != reported {
			reported = ahead + 1
			onPlace(reported)
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pollEvery):
		}
	}
}

// tryLock returns nil if every slot is taken.
func (m *machine) tryLock() (unlock func()) {
	for i := range m.slots {
		slot := m.slot(i)
		locked, err := slot.TryLock()
		if err != nil && os.MkdirAll(m.dir, 0o700) == nil {
			locked, err = slot.TryLock()
		}
		// If the folder is unusable, work goes on under this process's own limit.
		if locked || err != nil {
			return func() { slot.Close() }
		}
	}
	return nil
}

func (m *machine) slot(i int) *flock.Flock {
	return flock.New(filepath.Join(m.dir, "slot-"+strconv.Itoa(i)))
}

func (m *machine) busySlots() (busy int) {
	for i := range m.slots {
		if isHeld(m.slot(i)) {
			busy++
		}
	}
	return busy
}

// isHeld reports whether a live process holds the lock.
func isHeld(lock *flock.Flock) bool {
	if _, err := os.Stat(lock.Path()); err != nil {
		return false
	}
	free, err := lock.TryRLock()
	lock.Close()
	return err == nil && !free
}

// waitersBefore counts the live waiters that came before the named one, or all if the name is empty.
func (m *machine) waitersBefore(name string) (count int) {
	entries, _ := os.ReadDir(m.dir) // No folder, no waiters.
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), markerPrefix) || (name != "" && entry.Name() >= name) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()).Abs() < markerLife {
			count++
		} else {
			_ = os.Remove(filepath.Join(m.dir, entry.Name())) // If it lives, it writes the marker again.
		}
	}
	return count
}

// Beat records that Ollama has just sent something.
func (m *machine) Beat() {
	now := time.Now().UnixNano()
	m.lastBeat.Store(now)
	if last := m.lastShared.Load(); now-last > int64(pulseEvery) && m.lastShared.CompareAndSwap(last, now) {
		touch(filepath.Join(m.dir, pulseFile))
	}
}

// LastBeat is when Ollama last sent something to any of our processes.
func (m *machine) LastBeat() time.Time {
	last := time.Unix(0, m.lastBeat.Load())
	if info, err := os.Stat(filepath.Join(m.dir, pulseFile)); err == nil && info.ModTime().After(last) {
		return info.ModTime()
	}
	return last
}

// touch makes an empty file or renews its time. A failure costs only order or patience, never the limit.
func touch(path string) {
	if now := time.Now(); os.Chtimes(path, now, now) != nil {
		_ = os.WriteFile(path, nil, 0o600)
	}
}
