package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"mcpd/pkg/audit"
	"mcpd/pkg/config"
	"mcpd/pkg/delegate"
	"mcpd/pkg/jobs"
)

const listedJobs = 50

// JobArgs are the arguments of ollama_job.
type JobArgs struct {
	ID     string `json:"id,omitempty" doc:"None lists your jobs"`
	Cancel bool   `json:"cancel,omitempty" audit:"keep" help:"Stops the job, and returns what it had"`
	Offset int    `json:"offset,omitempty" audit:"keep" range:"0," doc:"Where the last page ended"`
}

func jobTool() *Tool {
	return define(Tool{
		Name:        "ollama_job",
		Description: "Wait for, read or cancel a generation that returned a job id. Use it in place of repeating the call.",
		Effects:     Effects{Writes: true, Repeatable: true},
	}, job)
}

func job(ctx context.Context, c *call, args JobArgs) (Result, error) {
	id := strings.TrimSpace(args.ID)
	switch {
	case id == "" && (args.Cancel || args.Offset > 0):
		return Result{}, &RefusalError{Err: errors.New("cancel and offset need a job's id")}
	case id == "" && c.grants.Way == config.Anonymous:
		return Result{}, &RefusalError{Err: errors.New("give a job's id: without authentication there is no list")}
	case id == "":
		return c.listJobs(), nil
	case args.Cancel:
		if err := c.jobs.Cancel(c.Identity, id); err != nil {
			return Result{}, err
		}
	}
	found, first, err := c.jobs.Await(ctx, id, c.waiting())
	switch {
	case err != nil:
		return Result{}, err
	case found.State == jobs.Running:
		return stillRunning(found), nil
	case found.Result != nil:
		return page(found, args.Offset, first)
	case found.State == jobs.Cancelled:
		return Result{Body: Text(fmt.Sprintf("Job %s was cancelled before it had any result.", id))}, nil
	case found.State == jobs.Interrupted:
		return Result{}, fmt.Errorf("job %s was interrupted: its server stopped first. %s", id, resumeAdvice)
	}
	return Result{}, fmt.Errorf("job %s failed: %s", id, found.Error)
}

const resumeAdvice = "Make the call again; the notes and findings of finished parts are cached"

func stillRunning(job jobs.Job[storedResult]) Result {
	usage := delegate.Usage{Model: cmp.Or(job.Progress.Model, "pending"), Reason: "running"}
	return Result{
		Body: Text(fmt.Sprintf("Still running as job %s (%s). Call ollama_job with this id to wait for the result. Do not repeat the call.",
			job.ID, cmp.Or(job.Progress.String(), "reading the input"))),
		Footer: usage.Line(time.Since(job.Started)) + " job=" + job.ID,
		Next:   &JobArgs{ID: job.ID},
	}
}

// page returns a job's result from an offset on. Its savings count once, when it is first read.
func page(job jobs.Job[storedResult], offset int, first bool) (Result, error) {
	text, result := job.Result.Text, job.Result.Result
	if offset > len(text) || (offset < len(text) && !utf8.RuneStart(text[offset])) {
		return Result{}, fmt.Errorf("offset %d is not a place in this result of %d bytes. Use the one that the last page gave", offset, len(text))
	}
	if !first {
		result.Usage = audit.Usage{}
	}
	switch cancelled := jobs.ErrCancelled.Error(); {
	case job.State == jobs.Interrupted:
		result.Notes = append(slices.Clip(result.Notes), "the job was interrupted: its server stopped first. "+resumeAdvice)
	case job.State == jobs.Cancelled && !strings.Contains(strings.Join(result.Notes, "\n"), cancelled):
		result.Notes = append(slices.Clip(result.Notes), cancelled)
	}
	result.Body, result.Usage.For = Text(text[offset:]), job.Tool
	result.nextPage = func(shown string) JobArgs { return JobArgs{ID: job.ID, Offset: offset + len(shown)} }
	return result, nil
}

func (c *call) listJobs() Result {
	found, more := c.jobs.List(c.Identity, listedJobs)
	var lines []string
	for _, job := range found {
		line := fmt.Sprintf("%s  %s  %s  started %s", job.ID, job.Tool, job.State, job.Started.UTC().Format(time.RFC3339))
		if job.State == jobs.Running {
			line += "  " + job.Progress.String()
		}
		lines = append(lines, line)
	}
	result := Result{Body: Text(cmp.Or(strings.Join(lines, "\n"), "No jobs."))}
	if more {
		result.Notes = []string{fmt.Sprintf("only the newest %d jobs are listed; older ones still open by id", listedJobs)}
	}
	return result
}
