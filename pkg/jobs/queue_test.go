package jobs

import (
	"context"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"mcpd/internal/check"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func admit(t *testing.T, q *Queue) *Ticket {
	t.Helper()
	ticket, err := q.Admit()
	check.OK(t, err)
	return ticket
}

// line has tickets wait behind a held slot, one after another, and returns the order in which they then ran.
func line(t *testing.T, holder *Ticket, waiters ...*Ticket) (order []int) {
	t.Helper()
	release, err := holder.Acquire(t.Context(), nil)
	check.OK(t, err)
	var running sync.WaitGroup
	var mu sync.Mutex
	for i, ticket := range waiters {
		waits := make(chan struct{})
		waiting := sync.OnceFunc(func() { close(waits) })
		running.Go(func() {
			release, err := ticket.Acquire(t.Context(), func(int) { waiting() })
			if err != nil {
				t.Error(err)
				return
			}
			defer release()
			mu.Lock()
			defer mu.Unlock()
			order = append(order, i)
		})
		<-waits
	}
	release()
	running.Wait()
	return order
}

func TestCallsRunInOrderOfAdmission(t *testing.T) {
	q := NewQueue(t.TempDir(), 1, 3)
	holder, first, second, third := admit(t, q), admit(t, q), admit(t, q), admit(t, q)
	_, err := q.Admit()
	check.Fails(t, err, "queue is full", "OLLAMA_MAX_QUEUE=3")
	// The holder's next part goes behind the calls that were waiting.
	check.Equal(t, line(t, holder, holder, third, first, second), []int{2, 3, 1, 0})
	holder.Close()
	admit(t, q)
}

func TestQueuesThatShareAFolderShareTheLimitInOrder(t *testing.T) {
	dir := t.TempDir()
	other := func() *Ticket { return admit(t, NewQueue(dir, 1, 0)) }
	check.Equal(t, line(t, other(), other(), other(), other()), []int{0, 1, 2})
}

func TestAWaiterThatGivesUpLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	q := NewQueue(dir, 1, 1)
	release, err := admit(t, q).Acquire(t.Context(), nil)
	check.OK(t, err)
	for _, queue := range []*Queue{q, NewQueue(dir, 1, 0)} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err = admit(t, queue).Acquire(ctx, func(int) { cancel() })
		check.Equal(t, err, context.Canceled)
		check.Equal(t, q.Load(), Load{Running: 1, Slots: 1, MaxWaiting: 1})
	}
	release()
	check.Equal(t, q.Load().Running, 0)
}
