package ollama

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"mcpd/internal/check"
	"mcpd/pkg/jobs"
)

func TestWaitingBehindOurOwnRequestIsNotSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := NewClient(Options{Timeout: time.Minute, MaxDuration: time.Hour, Pulse: jobs.NewQueue("/dev/null/none", 2, 0)})
		watch := func() (context.Context, *watchdog) {
			ctx, stop := context.WithCancelCause(t.Context())
			return ctx, c.watch(stop)
		}
		served, servedDog := watch()
		stalled, stalledDog := watch()
		waiting, _ := watch()
		stalledDog.hear()
		for served.Err() == nil {
			servedDog.hear()
			time.Sleep(7 * time.Second)
		}
		check.Fails(t, context.Cause(served), "OLLAMA_MAX_DURATION")
		check.Fails(t, context.Cause(stalled), "OLLAMA_TIMEOUT")
		check.OK(t, waiting.Err())
		time.Sleep(time.Minute)
		check.Fails(t, context.Cause(waiting), "OLLAMA_TIMEOUT")
	})
}
