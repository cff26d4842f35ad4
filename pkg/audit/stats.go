package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// Sum adds up the calls of one tool or one day.
type Sum struct {
	Name         string `json:"name"`
	Calls        int    `json:"calls"`
	Failed       int    `json:"failed"`
	ModelMS      int64  `json:"model_ms"`
	ReadTokens   int    `json:"read_tokens"`
	CallerTokens int    `json:"caller_tokens"`
	// SavedTokens is ReadTokens less CallerTokens. It can be negative.
	SavedTokens int `json:"saved_tokens"`
}

func (s *Sum) add(entry Entry) {
	s.Calls++
	if !entry.OK {
		s.Failed++
	}
	s.ModelMS += entry.ModelMS
	s.ReadTokens += entry.ReadTokens
	s.CallerTokens += entry.CallerTokens
	s.SavedTokens = s.ReadTokens - s.CallerTokens
}

// Stats sums up a log.
type Stats struct {
	Total  Sum   `json:"total"`
	ByTool []Sum `json:"by_tool"`
	ByDay  []Sum `json:"by_day"`
	// Unreadable counts the lines that are not entries.
	Unreadable int `json:"unreadable"`
}

// Summarise reads the log in dir.
func Summarise(dir string) (Stats, error) {
	stats := Stats{Total: Sum{Name: "total"}, ByTool: []Sum{}, ByDay: []Sum{}}
	for _, day := range days(dir) {
		stats.ByDay = append(stats.ByDay, Sum{Name: day})
		if err := stats.read(filepath.Join(dir, day+extension)); err != nil {
			return Stats{}, err
		}
	}
	return stats, nil
}

func (s *Stats) read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for reader := bufio.NewReader(file); ; {
		line, err := reader.ReadBytes('\n')
		if line = bytes.Trim(line, "\uFEFF \r\n"); len(line) > 0 {
			s.add(line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (s *Stats) add(line []byte) {
	var entry Entry
	if json.Unmarshal(line, &entry) != nil {
		s.Unreadable++
		return
	}
	tool := cmp.Or(entry.For, entry.Tool)
	at, found := slices.BinarySearchFunc(s.ByTool, tool, func(sum Sum, name string) int { return cmp.Compare(sum.Name, name) })
	if !found {
		s.ByTool = slices.Insert(s.ByTool, at, Sum{Name: tool})
	}
	s.ByTool[at].add(entry)
	s.ByDay[len(s.ByDay)-1].add(entry)
	s.Total.add(entry)
}
