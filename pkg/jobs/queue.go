// Package jobs decides when generations run, and keeps those that outlast their call.
package jobs

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// Queue admits calls and gives out the slots that generations run in, in order of arrival.
type Queue struct {
	slots, maxWaiting int
	*machine

	mu       sync.Mutex
	admitted int
	running  int
	waiting  []*waiter
	turns    int
}

type waiter struct {
	turn int
	// ready is closed when it has a slot, and moved signals that its place has changed.
	ready, moved chan struct{}
}

// NewQueue returns a queue whose slots are shared with every process that uses lockDir.
func NewQueue(lockDir string, slots, maxWaiting int) *Queue {
	return &Queue{slots: slots, maxWaiting: maxWaiting, machine: newMachine(lockDir, slots)}
}

// Ticket is one call's place in the queue, however many generations it makes.
type Ticket struct {
	queue *Queue
	// turn is used by the first generation. Later ones go to the back, so that a short call gets in between.
	turn int
}

// Admit gives a call its ticket, or refuses at once if too many are waiting.
func (q *Queue) Admit() (*Ticket, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.admitted >= q.slots+q.maxWaiting {
		return nil, fmt.Errorf("the queue is full: %d calls are running or waiting (OLLAMA_MAX_CONCURRENCY=%d, OLLAMA_MAX_QUEUE=%d). "+
			"Try again when one has finished", q.admitted, q.slots, q.maxWaiting)
	}
	q.admitted++
	q.turns++
	return &Ticket{queue: q, turn: q.turns}, nil
}

// Close gives the ticket back.
func (t *Ticket) Close() {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	t.queue.admitted--
}

// Width is how many generations can run at once.
func (t *Ticket) Width() int { return t.queue.slots }

// Acquire waits for a slot. While it waits it reports its place, counted from 1.
func (t *Ticket) Acquire(ctx context.Context, onPlace func(int)) (release func(), err error) {
	q := t.queue
	if err := q.await(ctx, t.join(), onPlace); err != nil {
		return nil, err
	}
	unlock, err := q.lockSlot(ctx, onPlace)
	if err != nil {
		q.release()
		return nil, err
	}
	return func() {
		unlock()
		q.release()
	}, nil
}

func (t *Ticket) join() *waiter {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	w := &waiter{turn: t.turn, ready: make(chan struct{}), moved: make(chan struct{}, 1)}
	if t.turn == 0 {
		q.turns++
		w.turn = q.turns
	}
	t.turn = 0
	at, _ := slices.BinarySearchFunc(q.waiting, w.turn, func(other *waiter, turn int) int { return other.turn - turn })
	q.waiting = slices.Insert(q.waiting, at, w)
	q.dispatch()
	return w
}

func (q *Queue) await(ctx context.Context, w *waiter, onPlace func(int)) error {
	for reported := 0; ; {
		select {
		case <-w.ready:
			return nil
		case <-w.moved:
			q.mu.Lock()
			place := slices.Index(q.waiting, w) + 1
			q.mu.Unlock()
			if place > 0 && place != reported {
				reported = place
				onPlace(place)
			}
		case <-ctx.Done():
			q.leave(w)
			return context.Cause(ctx)
		}
	}
}

func (q *Queue) leave(w *waiter) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if at := slices.Index(q.waiting, w); at >= 0 {
		q.waiting = slices.Delete(q.waiting, at, at+1)
	} else {
		q.running-- // It got a slot just as it gave up.
	}
	q.dispatch()
}

func (q *Queue) release() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.running--
	q.dispatch()
}

// dispatch hands free slots to the front of the line. The caller holds mu.
func (q *Queue) dispatch() {
	for q.running < q.slots && len(q.waiting) > 0 {
		q.running++
		close(q.waiting[0].ready)
		q.waiting = q.waiting[1:]
	}
	for _, w := range q.waiting {
		select {
		case w.moved <- struct{}{}:
		default:
		}
	}
}

// Load is how busy the queue is, over all processes.
type Load struct {
	Running    int `json:"running"`
	Waiting    int `json:"waiting"`
	Slots      int `json:"max_concurrency"`
	MaxWaiting int `json:"max_queue"`
}

// Load reports how busy the queue is.
func (q *Queue) Load() Load {
	running, waiting := q.busySlots(), q.waitersBefore("")
	q.mu.Lock()
	defer q.mu.Unlock()
	return Load{Running: running, Waiting: waiting + len(q.waiting), Slots: q.slots, MaxWaiting: q.maxWaiting}
}
