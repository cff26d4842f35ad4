package audit

import (
	"io"
	"sync"
	"testing"
	"time"

	"mcpd/internal/check"
)

func TestWritersShareALogAndStatsAddItUp(t *testing.T) {
	dir := t.TempDir()
	day := func(ago int) string { return time.Now().UTC().AddDate(0, 0, -ago).Format(time.DateOnly) }
	check.Write(t, dir, day(31)+extension, "{}\n")
	check.Write(t, dir, day(29)+extension, `{"tool":"b","ok":false}`+"\r\n\ntorn\n")
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			log := NewLog(dir, 30, io.Discard)
			defer log.Close()
			for range 100 {
				if err := log.Record(Entry{Tool: "job", OK: true, Usage: Usage{For: "a", ReadTokens: 10, CallerTokens: 3, ModelMS: 2}}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	stats, err := Summarise(dir)
	check.OK(t, err)
	check.Equal(t, stats.ByTool, []Sum{
		{Name: "a", Calls: 400, ModelMS: 800, ReadTokens: 4000, CallerTokens: 1200, SavedTokens: 2800}, {Name: "b", Calls: 1, Failed: 1},
	})
	check.Equal(t, stats.ByDay[0].Calls, 1)
	check.Equal(t, stats.Unreadable, 1)
}
