package progress

import (
	"slices"
	"sync"
	"time"
)

// Thin returns a Func that never blocks, and passes updates on to show from one
// goroutine: the first of each stage at once, others at most once in every, and the
// last again after each silence of remind. Nothing is shown after stop returns.
func Thin(every, remind time.Duration, show func(Update)) (report Func, stop func()) {
	t := &thinner{wake: make(chan struct{}, 1), stopped: make(chan struct{})}
	var shower sync.WaitGroup
	shower.Go(func() { t.run(every, remind, show) })
	return t.add, sync.OnceFunc(func() {
		close(t.stopped)
		shower.Wait()
	})
}

type thinner struct {
	wake, stopped chan struct{}

	mu     sync.Mutex
	latest Update
	// urgent holds the first update of each stage that has not been seen before.
	urgent []Update
	stages []string
}

func (t *thinner) add(update Update) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.latest = update; slices.Contains(t.stages, update.Stage) {
		return
	}
	t.stages, t.urgent = append(t.stages, update.Stage), append(t.urgent, update)
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

func (t *thinner) run(every, remind time.Duration, show func(Update)) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	var last Update
	var shownAt time.Time
	for over := false; !over; {
		ticked := false
		select {
		case <-t.stopped:
			over = true
		case <-t.wake:
		case <-ticker.C:
			ticked = true
		}
		t.mu.Lock()
		due, latest := t.urgent, t.latest
		t.urgent = nil
		t.mu.Unlock()
		if ticked && len(due) == 0 && latest != (Update{}) && (latest != last || time.Since(shownAt) >= remind) {
			due = append(due, latest)
		}
		for _, last = range due {
			show(last)
			shownAt = time.Now()
		}
	}
}
