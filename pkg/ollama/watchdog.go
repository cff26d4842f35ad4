package ollama

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// Pulse tells a waiting request that Ollama is at work on another of ours. Ollama
// says nothing before the first token, and by default serves one request at a time.
type Pulse interface {
	Beat()
	LastBeat() time.Time
}

// timeoutError is the cause when a watchdog stops a request.
type timeoutError struct{ error }

// A watchdog stops a generation that is silent or runs for too long.
type watchdog struct {
	client *Client
	stop   context.CancelCauseFunc

	mu    sync.Mutex
	timer *time.Timer
	// began is when the request was sent, and then when its first token came.
	began, heard time.Time
	streaming    bool
}

func (c *Client) watch(stop context.CancelCauseFunc) *watchdog {
	now := time.Now()
	w := &watchdog{client: c, stop: stop, began: now, heard: now}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(min(c.Timeout, c.MaxDuration), w.check)
	return w
}

func (w *watchdog) hear() {
	w.client.Pulse.Beat()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.heard = time.Now(); !w.streaming {
		w.began, w.streaming = w.heard, true
	}
}

func (w *watchdog) check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer == nil {
		return
	}
	c := w.client
	if beat := c.Pulse.LastBeat(); !w.streaming && beat.After(w.heard) {
		w.began, w.heard = beat, beat
	}
	silenceLeft, timeLeft := c.Timeout-time.Since(w.heard), c.MaxDuration-time.Since(w.began)
	switch {
	case silenceLeft <= 0:
		w.stop(timeoutError{fmt.Errorf("timed out: Ollama was silent for %s. Raise OLLAMA_TIMEOUT, or use a smaller model", c.Timeout)})
	case timeLeft <= 0:
		w.stop(timeoutError{fmt.Errorf("timed out: the generation ran for %s. Raise OLLAMA_MAX_DURATION, or ask for less", c.MaxDuration)})
	default:
		w.timer.Reset(min(silenceLeft, timeLeft))
	}
}

func (w *watchdog) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer.Stop()
	w.timer = nil
}
