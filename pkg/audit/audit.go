// Package audit records every call as a line of JSON, in a file for each day.
package audit

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"mcpd/pkg/store"
)

const (
	timeLayout = "2006-01-02T15:04:05.000Z"
	extension  = ".jsonl"
)

// Entry is one call. It never holds a prompt, code, a message or a body.
type Entry struct {
	// Time is set by Record, in UTC.
	Time     string `json:"ts"`
	Identity string `json:"identity"`
	// Kind is "tool" or "resource".
	Kind string `json:"kind"`
	Tool string `json:"tool"`
	OK   bool   `json:"ok"`
	MS   int64  `json:"ms"`
	// Args holds the arguments that the tool declares fit to keep.
	Args map[string]json.RawMessage `json:"args"`
	// Outcome is "refused", "failed", "cancelled" or "incomplete", or empty if all went well.
	Outcome string `json:"outcome,omitempty"`
	Usage
}

// Usage is what a call cost and saved. Tokens are estimates.
type Usage struct {
	// For is the tool that did the work, when a job delivers it later.
	For string `json:"for,omitempty"`
	// ReadTokens is what the server read for the caller.
	ReadTokens int `json:"read_tokens,omitempty"`
	// CallerTokens is what an MCP caller wrote as arguments and read as the result.
	CallerTokens int   `json:"caller_tokens,omitempty"`
	ModelMS      int64 `json:"model_ms,omitempty"`
}

// Log is the audit log. Any number of processes may write to one.
type Log struct {
	dir           string
	retentionDays int
	echo          io.Writer

	mu   sync.Mutex
	day  string
	file *os.File
}

// NewLog returns a log in dir that also copies each line to echo.
func NewLog(dir string, retentionDays int, echo io.Writer) *Log {
	return &Log{dir: dir, retentionDays: retentionDays, echo: echo}
}

// Record writes an entry.
func (l *Log) Record(entry Entry) error {
	now := time.Now().UTC()
	entry.Time = now.Format(timeLayout)
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	line = append(line, '\n')

	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = l.echo.Write(line) // The file is the record.
	if err := l.turnTo(now); err != nil {
		return err
	}
	return store.AppendWhole(l.file, line)
}

// turnTo opens the day's file, also again if it was deleted, and drops those past retention.
func (l *Log) turnTo(now time.Time) error {
	day := now.Format(time.DateOnly)
	path := filepath.Join(l.dir, day+extension)
	if l.day == day {
		if _, err := os.Stat(path); err == nil {
			return nil
		}
	}
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if l.file != nil {
		l.file.Close()
	}
	l.day, l.file = day, file
	oldest := now.AddDate(0, 0, -l.retentionDays).Format(time.DateOnly)
	for _, kept := range days(l.dir) {
		if kept < oldest {
			_ = os.Remove(filepath.Join(l.dir, kept+extension)) // Another process may have been first.
		}
	}
	return nil
}

// Close closes the open file.
func (l *Log) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil {
		l.file.Close()
	}
	l.day, l.file = "", nil
}

// days lists the dates that have a file, oldest first.
func days(dir string) (dates []string) {
	entries, _ := os.ReadDir(dir) // No folder, no days.
	for _, entry := range entries {
		date, ok := strings.CutSuffix(entry.Name(), extension)
		if _, err := time.Parse(time.DateOnly, date); ok && err == nil {
			dates = append(dates, date)
		}
	}
	return dates
}
