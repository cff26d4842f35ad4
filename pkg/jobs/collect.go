package jobs

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"mcpd/pkg/progress"
)

const (
	idLength     = 20
	jobSuffix    = ".json"
	lockSuffix   = ".lock"
	cancelSuffix = ".cancel"
	// watchEvery is how often a waiting caller looks at its job.
	watchEvery = 100 * time.Millisecond
)

func (b *Board[R]) save(job Job[R]) error {
	data, err := json.Marshal(job)
	if err != nil {
		return err
	}
	return b.dir.Write(job.ID+jobSuffix, data)
}

// find returns a job, and its run if that is in this process. Another owner's job does not exist.
func (b *Board[R]) find(owner, id string) (Job[R], *run[R], error) {
	b.mu.Lock()
	r := b.live[id]
	b.mu.Unlock()
	var job Job[R]
	if r != nil {
		job = b.snapshot(r)
	} else {
		job = b.load(id)
	}
	if job.ID == "" || job.Owner != owner {
		return Job[R]{}, nil, fmt.Errorf("there is no job %q. Results are kept for a week; check the id, or make the call again", id)
	}
	return job, r, nil
}

// load returns the zero Job if there is none.
func (b *Board[R]) load(id string) (job Job[R]) {
	if len(id) != idLength || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz234567") != "" {
		return Job[R]{}
	}
	// The lock is let go only after the last save, so it is looked at first.
	alive := isHeld(flock.New(b.dir.Path(id + lockSuffix)))
	data, err := b.dir.Read(id + jobSuffix)
	if err != nil || json.Unmarshal(data, &job) != nil || (!alive && time.Since(job.Started) > keepFor+24*time.Hour) {
		return Job[R]{}
	}
	if job.State == Running && !alive {
		job.State = Interrupted
	}
	return job
}

// Await returns a job when it has ended or when the wait is over. A wait of 0 is
// for ever. first is set for the one caller that is first to get its result.
func (b *Board[R]) Await(ctx context.Context, id string, call Start) (job Job[R], first bool, err error) {
	deadline := time.Now().Add(call.Wait)
	for reported := (progress.Update{}); ; {
		job, r, err := b.find(call.Owner, id)
		switch {
		case err != nil:
			return job, false, err
		case job.State != Running:
			return job, b.collect(job, r), nil
		case call.Wait > 0 && time.Now().After(deadline):
			return job, false, nil
		case job.Progress != reported:
			reported = job.Progress
			call.Progress.Report(reported)
		}
		var done chan struct{}
		if r != nil {
			done = r.done
		}
		select {
		case <-done:
		case <-time.After(watchEvery):
		case <-ctx.Done():
			// A shutdown ends the job too, and its partial result is worth the moment.
			if r == nil || b.life.Err() == nil {
				return job, false, context.Cause(ctx)
			}
			<-done
		}
	}
}

func (b *Board[R]) collect(job Job[R], r *run[R]) (first bool) {
	if job.Collected || job.Result == nil {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if r != nil {
		if r.job.Collected {
			return false
		}
		r.job.Collected = true
	}
	job.Collected = true
	_ = b.save(job) // At worst its savings are counted twice.
	return true
}

// Cancel asks a job to stop, in whichever process it runs.
func (b *Board[R]) Cancel(owner, id string) error {
	job, r, err := b.find(owner, id)
	switch {
	case err != nil || job.State != Running:
		return err
	case r != nil:
		r.cancel(ErrCancelled)
		return nil
	}
	return b.dir.Write(id+cancelSuffix, nil)
}

// List returns an owner's newest jobs, without their results. more is set if there are older ones.
func (b *Board[R]) List(owner string, limit int) (jobs []Job[R], more bool) {
	var ids []string
	b.mu.Lock()
	for id := range b.live {
		ids = append(ids, id)
	}
	b.mu.Unlock()
	inMemory := len(ids)
	for _, info := range b.dir.List() {
		if id, ok := strings.CutSuffix(info.Name(), jobSuffix); ok && !slices.Contains(ids[:inMemory], id) {
			ids = append(ids, id)
		}
	}
	for _, id := range ids {
		job, _, err := b.find(owner, id)
		if err != nil {
			continue
		}
		if more = len(jobs) == limit; more {
			break
		}
		job.Result = nil
		jobs = append(jobs, job)
	}
	slices.SortFunc(jobs, func(a, b Job[R]) int { return b.Started.Compare(a.Started) })
	return jobs, more
}
