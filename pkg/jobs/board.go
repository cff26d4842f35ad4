package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"mcpd/pkg/progress"
	"mcpd/pkg/store"
)

const (
	keepBytes = 256 << 20
	keepFor   = 7 * 24 * time.Hour
	// syncEvery is how often a job shows its progress to other processes, and looks for their cancel.
	syncEvery = 500 * time.Millisecond
)

// State is where a job stands.
type State string

// The states.
const (
	Running   State = "running"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
	// Interrupted means that the process that ran it ended first.
	Interrupted State = "interrupted"
)

// ErrCancelled is the cause when a job's owner cancels it.
var ErrCancelled = errors.New("the job was cancelled")

// Job is work whose result, of type R, is collected later.
type Job[R any] struct {
	ID       string          `json:"id"`
	Owner    string          `json:"owner"`
	Tool     string          `json:"tool"`
	Started  time.Time       `json:"started"`
	State    State           `json:"state"`
	Progress progress.Update `json:"progress"`
	// Result may be partial if the job was cancelled or interrupted. Error is set if there is none.
	Result *R     `json:"result,omitempty"`
	Error  string `json:"error,omitempty"`
	// Collected is set once the result has been handed over.
	Collected bool `json:"collected,omitempty"`
}

// Work is what a job does.
type Work[R any] func(context.Context, progress.Func) (R, error)

// Board runs work, and keeps it as a job once its caller stops waiting. Jobs are
// on disk, so they outlive the process and other processes can see them.
type Board[R any] struct {
	dir *store.Dir
	// life ends all work when it is done.
	life    context.Context //nolint:containedctx // Jobs outlive the calls that start them.
	workers sync.WaitGroup

	mu sync.Mutex
	// live holds the running jobs, and finished ones that the disk had no room for.
	live map[string]*run[R]
}

// run is a job in this process. Board.mu guards job and listener.
type run[R any] struct {
	job      Job[R]
	err      error
	listener progress.Func
	cancel   context.CancelCauseFunc
	done     chan struct{}
}

// NewBoard returns a board that keeps its jobs in dir.
func NewBoard[R any](life context.Context, dir string) *Board[R] {
	return &Board[R]{dir: store.New(dir, keepBytes, keepFor), life: life, live: map[string]*run[R]{}}
}

// Close waits until all work has ended and been stored. End the board's life first.
func (b *Board[R]) Close() { b.workers.Wait() }

// Start is what Run needs to know of the call.
type Start struct {
	Owner, Tool string
	// Wait is how long the caller waits. 0 is for ever.
	Wait     time.Duration
	Progress progress.Func
}

// Run does the work. If it ends in time, the job has its result and no ID, and
// nothing is stored. Otherwise the job is Running, and no longer ends with ctx.
func (b *Board[R]) Run(ctx context.Context, start Start, work Work[R]) (Job[R], error) {
	workCtx, cancel := context.WithCancelCause(b.life)
	r := &run[R]{
		job:      Job[R]{Owner: start.Owner, Tool: start.Tool, Started: time.Now(), State: Running},
		listener: start.Progress, cancel: cancel, done: make(chan struct{}),
	}
	b.workers.Go(func() { b.perform(workCtx, r, work) })
	var timeUp <-chan time.Time
	if start.Wait > 0 {
		timeUp = time.After(start.Wait)
	}
	select {
	case <-timeUp:
		return b.detach(r), nil
	case <-ctx.Done():
		cancel(context.Cause(ctx))
		<-r.done
	case <-r.done:
	}
	return r.job, r.err
}

func (b *Board[R]) perform(ctx context.Context, r *run[R], work Work[R]) {
	defer close(r.done)
	defer r.cancel(nil)
	result, err := guarded(ctx, work, func(update progress.Update) {
		b.mu.Lock()
		r.job.Progress = update
		listener := r.listener
		b.mu.Unlock()
		listener.Report(update)
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	if r.err, r.job.State = err, Done; err == nil {
		r.job.Result = &result
	} else {
		r.job.State, r.job.Error = Failed, err.Error()
	}
	if errors.Is(context.Cause(ctx), ErrCancelled) {
		r.job.State = Cancelled
	} else if ctx.Err() != nil {
		r.job.State = Interrupted
	}
}

// guarded keeps a panic in one job from ending the others.
func guarded[R any](ctx context.Context, work Work[R], report progress.Func) (result R, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack())
		}
	}()
	return work(ctx, report)
}

func (b *Board[R]) detach(r *run[R]) Job[R] {
	b.mu.Lock()
	r.job.ID, r.listener = newID(), nil
	b.live[r.job.ID] = r
	job := r.job
	b.mu.Unlock()

	// The lock tells other processes that the job is alive. Without a usable disk it stays in memory.
	_ = b.dir.Write(job.ID+lockSuffix, nil)
	lock := flock.New(b.dir.Path(job.ID + lockSuffix))
	_, _ = lock.TryLock()
	_ = b.save(job)
	b.workers.Go(func() {
		b.follow(r, job)
		lock.Close()
		b.dir.Remove(job.ID + lockSuffix)
		b.dir.Remove(job.ID + cancelSuffix)
	})
	// Even if it has just ended, the caller collects it like any other job.
	return Job[R]{ID: job.ID, Owner: job.Owner, Tool: job.Tool, Started: job.Started, State: Running, Progress: job.Progress}
}

// follow keeps the disk in step with a detached job until it ends.
func (b *Board[R]) follow(r *run[R], saved Job[R]) {
	for {
		select {
		case <-r.done:
			b.retire(r)
			return
		case <-time.After(syncEvery):
		}
		if _, err := b.dir.Read(saved.ID + cancelSuffix); err == nil {
			r.cancel(ErrCancelled)
		}
		if now := b.snapshot(r); now.Progress != saved.Progress && b.save(now) == nil {
			saved = now
			b.dir.Touch(saved.ID + lockSuffix)
		}
	}
}

// Keep stores a result that is already there, so that it can be read in pages.
func (b *Board[R]) Keep(owner, tool string, result R) (id string) {
	r := &run[R]{
		job:    Job[R]{ID: newID(), Owner: owner, Tool: tool, Started: time.Now(), State: Done, Result: &result, Collected: true},
		cancel: func(error) {}, done: make(chan struct{}),
	}
	close(r.done)
	b.retire(r)
	return r.job.ID
}

// retire moves a finished job to the disk. If that fails it stays in memory, with a bounded number of others.
func (b *Board[R]) retire(r *run[R]) {
	const mostInMemory = 64
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.save(r.job) == nil {
		delete(b.live, r.job.ID)
		return
	}
	b.live[r.job.ID] = r
	oldest, finished := r, 0
	for _, other := range b.live {
		if other.job.State != Running {
			if finished++; other.job.Started.Before(oldest.job.Started) {
				oldest = other
			}
		}
	}
	if finished > mostInMemory {
		delete(b.live, oldest.job.ID)
	}
}

func (b *Board[R]) snapshot(r *run[R]) Job[R] {
	b.mu.Lock()
	defer b.mu.Unlock()
	return r.job
}

// newID cannot be guessed: for an anonymous caller it is the only key to the result.
func newID() string { return strings.ToLower(rand.Text()[:idLength]) }
