package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"mcpd/pkg/redact"
	"mcpd/pkg/source"
)

// mostFailures bounds the downloads for a matrix in which every job failed.
const mostFailures = 30

// failure is a check that failed, with what it left behind.
type failure struct {
	ciCheck
	annotations []annotation
	log         jobLog
}

type annotation struct {
	Path    string `json:"path"`
	Line    int    `json:"start_line"`
	Level   string `json:"annotation_level"`
	Title   string `json:"title"`
	Message string `json:"message"`
}

// output is what the check's own app wrote.
func (f failure) output() string { return strings.TrimSpace(f.Output.Summary + "\n" + f.Output.Text) }

// report is the failure without its log, given all or some of its output.
func (f failure) report(output string) string {
	var details strings.Builder
	details.WriteString(output + "\n")
	for _, a := range f.annotations {
		fmt.Fprintf(&details, "%s:%d: %s: %s\n", a.Path, a.Line, a.Level, strings.TrimSpace(a.Title+" "+a.Message))
	}
	return f.String() + "\n" + quoted(details.String())
}

// failures fetches what each failed check left. One that cannot be read does not hide the others.
func (r *Repo) failures(ctx context.Context, number int) (failures []failure, summary string, err error) {
	checks, summary, err := r.checks(ctx, number)
	checks = slices.DeleteFunc(checks, func(c ciCheck) bool { return c.outcome() != failed })
	// One failure often cancels the other jobs, whose logs say least.
	slices.SortStableFunc(checks, func(a, b ciCheck) int {
		return strings.Count(a.Conclusion, "cancelled") - strings.Count(b.Conclusion, "cancelled")
	})
	if len(checks) > mostFailures {
		r.miss(fmt.Sprintf("the logs of %s after the first %d; pr_checks lists them", source.Count(len(checks)-mostFailures, "failed check"), mostFailures))
		checks = checks[:mostFailures]
	}
	failures = make([]failure, len(checks))
	var reading errgroup.Group
	reading.SetLimit(atOnce)
	for i, c := range checks {
		reading.Go(func() error {
			failures[i] = r.failureOf(ctx, c)
			return context.Cause(ctx)
		})
	}
	return failures, summary, cmp.Or(err, reading.Wait())
}

func (r *Repo) failureOf(ctx context.Context, c ciCheck) (f failure) {
	var err error
	if f.ciCheck = c; c.isRun {
		q := r.request(fmt.Sprintf("check-runs/%d/annotations", c.ID), "Checks: read")
		if f.annotations, err = whole(ctx, r, q, "annotations", array[annotation]); err != nil {
			r.miss(fmt.Sprintf("the annotations of %s: %v", oneLine(c.Name), err))
		}
	}
	if !c.isJob {
		r.note(fmt.Sprintf("GitHub has no log of %s. See its address", oneLine(c.Name)))
	} else if f.log, err = r.download(ctx, c.ID); err != nil {
		r.miss(fmt.Sprintf("the log of %s: %v", oneLine(c.Name), err))
	}
	return f
}

// CheckLog gives each failed check's annotations and the last lines of its log.
func (r *Repo) CheckLog(ctx context.Context, number, lastLines int) (string, error) {
	// All must fit in one result, or the size cap would cut off the very ends that matter.
	const mostBytes = 36 << 10
	failures, text, err := r.failures(ctx, number)
	if len(failures) == 0 {
		return text + "No check has failed.\n", err
	}
	cut := false
	for _, f := range failures {
		room, output := mostBytes/len(failures), f.output()
		if len(output) > room/2 {
			// The whole text is redacted later, but no rule knows half a credential.
			output, cut = fmt.Sprintf("%.*s", room/2, redact.String(output)), true
		}
		text += "\n" + f.report(output)
		for _, end := range f.log.ends(lastLines, room) {
			rows := source.Rows(end.text)
			text += fmt.Sprintf("Log, lines %d-%d of %d:\n%s", end.first, end.first+rows-1, f.log.lines(), quoted(end.text))
			cut = cut || rows < f.log.lines()
		}
	}
	if cut {
		r.note(fmt.Sprintf("these are the ends of the logs. Raise limit, or have ollama_explain_error read them whole from ci:%s#%d", r.name, number))
	}
	return text, err
}

// AddLogs adds to the call's input a report on the failed checks, and each one's log.
func (r *Repo) AddLogs(ctx context.Context, number int) error {
	failures, report, err := r.failures(ctx, number)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%s#%d", r.name, number)
	if len(failures) == 0 {
		r.note(fmt.Sprintf("no check of %s has failed. %s", name, strings.TrimSpace(report)))
		return nil
	}
	for _, f := range failures {
		report += f.report(f.output())
	}
	if err := r.account.AddText("checks of "+name, []byte(Untrusted+report)); err != nil {
		return err
	}
	for _, f := range failures {
		if f.log.Name = "log of " + oneLine(f.Name); f.log.FirstLine > 1 {
			r.miss(fmt.Sprintf("the first %d lines of the %s, which is over %d MiB. See them on GitHub", f.log.FirstLine-1, f.log.Name, maxLogBytes>>20))
		}
		if f.log.Text == "" {
			continue
		}
		if err := r.account.Add(f.log.Document); err != nil {
			return err
		}
	}
	return nil
}
