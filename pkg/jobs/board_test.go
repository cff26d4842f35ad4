package jobs

import (
	"context"
	"testing"
	"time"

	"mcpd/internal/check"
	"mcpd/pkg/progress"
)

var impatient = Start{Owner: "me", Wait: time.Millisecond}

func untilStopped(ctx context.Context, _ progress.Func) (string, error) {
	<-ctx.Done()
	return "so far", nil
}

func newBoard(t *testing.T, dir string) *Board[string] {
	t.Helper()
	board := NewBoard[string](t.Context(), dir)
	t.Cleanup(board.Close)
	return board
}

func TestAJobIsItsOwnersFromAnyProcess(t *testing.T) {
	dir := t.TempDir()
	job, err := newBoard(t, dir).Run(t.Context(), impatient, untilStopped)
	check.OK(t, err)
	other := newBoard(t, dir)
	check.Fails(t, other.Cancel("you", job.ID), "no job")
	_, _, err = other.Await(t.Context(), "../"+job.ID, impatient)
	check.Fails(t, err, "no job")
	theirs, _ := other.List("you", 10)
	check.Equal(t, theirs, nil)
	mine, _ := other.List("me", 10)
	check.Equal(t, mine[0].State, Running)

	check.OK(t, other.Cancel("me", job.ID))
	for _, wantFirst := range []bool{true, false} {
		job, first, err := other.Await(t.Context(), job.ID, Start{Owner: "me"})
		check.OK(t, err)
		check.Equal(t, job.State, Cancelled)
		check.Equal(t, *job.Result, "so far")
		check.Equal(t, first, wantFirst)
	}
}

func TestAResultIsNotLostWithoutADisk(t *testing.T) {
	board := newBoard(t, "/dev/null/jobs")
	job, err := board.Run(t.Context(), impatient, untilStopped)
	check.OK(t, err)
	check.OK(t, board.Cancel("me", job.ID))
	board.Close()
	job, _, err = board.Await(t.Context(), job.ID, impatient)
	check.OK(t, err)
	check.Equal(t, *job.Result, "so far")
}

func TestAPanicFailsOnlyItsJob(t *testing.T) {
	_, err := newBoard(t, t.TempDir()).Run(t.Context(), Start{}, func(context.Context, progress.Func) (string, error) { panic("oops") })
	check.Fails(t, err, "internal error", "oops")
}
