package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// comment is any of the three kinds: on the conversation, a review, or on a line.
type comment struct {
	ID      int64     `json:"id"`
	User    user      `json:"user"`
	Body    string    `json:"body"`
	Created time.Time `json:"created_at"`

	Verdict   string    `json:"state"`
	Submitted time.Time `json:"submitted_at"`

	Path         string `json:"path"`
	Line         int    `json:"line"`
	OriginalLine int    `json:"original_line"`
	Side         string `json:"side"`
	ReplyTo      int64  `json:"in_reply_to_id"`
}

func (c comment) time() time.Time { return cmp.Or(c.Created, c.Submitted) }

func (c comment) String() string {
	did := "commented"
	switch {
	case c.Verdict != "":
		did = "reviewed (" + strings.ToLower(strings.ReplaceAll(oneLine(c.Verdict), "_", " ")) + ")"
	case c.ReplyTo != 0:
		did = "replied on " + c.place()
	case c.Path != "":
		did = "commented on " + c.place()
	}
	if c.time().IsZero() {
		return fmt.Sprintf("%s %s:\n%s", c.User, did, quoted(c.Body))
	}
	return fmt.Sprintf("%s %s %s:\n%s", day(c.time()), c.User, did, quoted(c.Body))
}

func (c comment) place() string {
	switch path := oneLine(c.Path); {
	case c.Line == 0 && c.OriginalLine == 0:
		return path
	case c.Line == 0:
		return fmt.Sprintf("%s:%d (outdated)", path, c.OriginalLine)
	case c.Side == "LEFT":
		return fmt.Sprintf("%s:%d (old file)", path, c.Line)
	default:
		return fmt.Sprintf("%s:%d", path, c.Line)
	}
}

// Comments gives all that was said on a pull request in order of time, with each reply after what it answers.
// If last is not 0, it gives only that many, from the end.
func (r *Repo) Comments(ctx context.Context, number, last int) (string, error) {
	var kinds [3][]comment
	var reading errgroup.Group
	for i, below := range []string{"issues/%d/comments", "pulls/%d/reviews", "pulls/%d/comments"} {
		reading.Go(func() (err error) {
			kinds[i], err = whole(ctx, r, r.about(number, below, readPulls), "comments", array[comment])
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return "", err
	}
	// GitHub wraps each comment on a line in a review that says nothing.
	reviews := slices.DeleteFunc(kinds[1], func(c comment) bool { return c.Verdict == "COMMENTED" && c.Body == "" })
	began := map[int64]time.Time{}
	for _, c := range kinds[2] {
		began[c.ID] = c.Created
	}
	all := slices.Concat(kinds[0], reviews, kinds[2])
	slices.SortStableFunc(all, func(a, b comment) int {
		return cmp.Or(cmp.Or(began[a.ReplyTo], a.time()).Compare(cmp.Or(began[b.ReplyTo], b.time())), cmp.Compare(a.thread(), b.thread()))
	})
	return r.lastComments(all, last), nil
}

func (r *Repo) lastComments(all []comment, last int) string {
	if last > 0 && last < len(all) {
		r.note(fmt.Sprintf("these are the last %d of %d comments. Raise limit, or leave it out", last, len(all)))
		all = all[len(all)-last:]
	}
	return lines(all, "No comments.")
}

// thread tells apart the threads that one review began in the same second.
func (c comment) thread() int64 {
	if c.Path == "" {
		return 0
	}
	return cmp.Or(c.ReplyTo, c.ID)
}
