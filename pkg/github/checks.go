package github

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const readActions = "Actions: read"

// ciCheck is a check run, a job of a workflow, or a commit status.
type ciCheck struct {
	ID         int64  `json:"id"`
	Name       string `json:"name"`
	Status     string `json:"status"`
	Conclusion string `json:"conclusion"`
	URL        string `json:"html_url"`
	App        struct {
		Slug string `json:"slug"`
	} `json:"app"`
	Output struct {
		Title   string `json:"title"`
		Summary string `json:"summary"`
		Text    string `json:"text"`
	} `json:"output"`

	// isJob is set if GitHub Actions ran it, so that there is a log, and isRun if its annotations can be read.
	isJob, isRun bool
}

func (c ciCheck) state() string { return cmp.Or(c.Conclusion, c.Status) }

// outcome sorts GitHub's many states into four.
type outcome int

const (
	failed outcome = iota
	pending
	passed
	skipped
)

func (c ciCheck) outcome() outcome {
	switch c.Conclusion {
	case "", "pending":
		return pending
	case "success":
		return passed
	case "skipped", "neutral":
		return skipped
	}
	return failed
}

func (c ciCheck) String() string {
	line := oneLine(c.state() + " " + c.Name)
	if c.outcome() > pending {
		return line
	}
	if c.Output.Title != "" {
		line += ": " + oneLine(c.Output.Title)
	}
	return strings.TrimSpace(line + " " + oneLine(c.URL))
}

// Checks lists a pull request's check runs and statuses, the failures first.
func (r *Repo) Checks(ctx context.Context, number int) (string, error) {
	checks, summary, err := r.checks(ctx, number)
	if len(checks) == 0 {
		return summary, err
	}
	return summary + lines(checks, ""), err
}

func (r *Repo) checks(ctx context.Context, number int) (checks []ciCheck, summary string, err error) {
	p, err := r.pull(ctx, number)
	if err != nil {
		return nil, "", err
	}
	commit := url.PathEscape(p.Head.SHA)
	runs, err := r.checkRuns(ctx, commit)
	if denied(err) {
		r.miss("the checks of apps other than GitHub Actions, and annotations: the token may not read check runs, so the list is partial")
		runs, err = r.jobs(ctx, commit)
	}
	if err != nil {
		return nil, "", err
	}
	statuses, err := r.statuses(ctx, commit)
	if denied(err) {
		r.miss("commit statuses, so the list is partial. The token needs Commit statuses: read")
	} else if err != nil {
		return nil, "", err
	}
	checks = slices.Concat(runs, statuses)
	if len(checks) == 0 {
		return nil, fmt.Sprintf("No checks or statuses at %.7s.\n", commit), nil
	}
	slices.SortStableFunc(checks, func(a, b ciCheck) int { return cmp.Compare(a.outcome(), b.outcome()) })
	var counts [skipped + 1]int
	for _, c := range checks {
		counts[c.outcome()]++
	}
	var parts []string
	for i, word := range []string{"failed", "pending", "passed", "skipped"} {
		if counts[i] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[i], word))
		}
	}
	return checks, fmt.Sprintf("Checks at %.7s: %s.\n", commit, strings.Join(parts, ", ")), nil
}

func (r *Repo) checkRuns(ctx context.Context, commit string) ([]ciCheck, error) {
	type page struct {
		Runs []ciCheck `json:"check_runs"`
	}
	runs, err := whole(ctx, r, r.request("commits/"+commit+"/check-runs", "Checks: read"), "check runs", func(p page) []ciCheck { return p.Runs })
	for i, run := range runs {
		// A job has the number of its check run.
		runs[i].isRun, runs[i].isJob = true, run.App.Slug == "github-actions" || run.App.Slug == ""
	}
	return runs, err
}

// jobs is the way to the checks for a fine-grained token, which may not read check runs.
func (r *Repo) jobs(ctx context.Context, commit string) (checks []ciCheck, err error) {
	type page struct {
		Runs []ciCheck `json:"workflow_runs"`
		Jobs []ciCheck `json:"jobs"`
	}
	runs, err := whole(ctx, r, r.request("actions/runs?head_sha="+commit, readActions), "workflow runs", func(p page) []ciCheck { return p.Runs })
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		var jobs []ciCheck
		if run.outcome() < passed {
			q := r.request(fmt.Sprintf("actions/runs/%d/jobs", run.ID), readActions)
			if jobs, err = whole(ctx, r, q, "jobs", func(p page) []ciCheck { return p.Jobs }); err != nil {
				r.miss(fmt.Sprintf("the jobs of %s: %v", oneLine(run.Name), err))
			}
		}
		if len(jobs) == 0 {
			checks = append(checks, run)
		}
		for _, job := range jobs {
			job.Name, job.isJob = run.Name+" / "+job.Name, true
			checks = append(checks, job)
		}
	}
	return checks, context.Cause(ctx)
}

// statuses ignores the combined state, which is pending when there are none.
func (r *Repo) statuses(ctx context.Context, commit string) ([]ciCheck, error) {
	type page struct {
		Statuses []struct {
			Context     string `json:"context"`
			State       string `json:"state"`
			Description string `json:"description"`
			URL         string `json:"target_url"`
		} `json:"statuses"`
	}
	return whole(ctx, r, r.request("commits/"+commit+"/status", "Commit statuses: read"), "statuses", func(p page) (checks []ciCheck) {
		for _, status := range p.Statuses {
			c := ciCheck{Name: status.Context, Conclusion: status.State, URL: status.URL}
			c.Output.Title = status.Description
			checks = append(checks, c)
		}
		return checks
	})
}
