package main

import (
	"io"
	"strings"

	"github.com/rivo/uniseg"

	"mcpd/pkg/cli"
	"mcpd/pkg/database"
)

// widestPadded keeps one long value from pushing every row off the screen.
const widestPadded = 100

// asTable lays an answer out in columns for a terminal. A value's line breaks stay line breaks.
func asTable(answer database.Answer) string {
	lines := tableLines(answer)
	widths := make([]int, len(answer.Columns))
	for _, line := range lines {
		for i, text := range line {
			widths[i] = max(widths[i], min(uniseg.StringWidth(text), widestPadded))
		}
	}
	var out strings.Builder
	for _, line := range lines {
		var padded strings.Builder
		for i, text := range line {
			padded.WriteString(text + strings.Repeat(" ", max(widths[i]-uniseg.StringWidth(text), 0)+2))
		}
		out.WriteString(strings.TrimRight(padded.String(), " ") + "\n")
	}
	return out.String()
}

// tableLines gives each row as many lines as its tallest value. A value that goes on ends its line with ↵.
func tableLines(answer database.Answer) (lines [][]string) {
	escape := strings.NewReplacer("\t", `\t`, "\r\n", "↵\n", "\n", "↵\n")
	for _, row := range answer.WithHeader() {
		first := len(lines)
		for column, value := range row {
			// Control characters are spelt out first, so that they are measured as they will show.
			var shown strings.Builder
			_, _ = io.WriteString(cli.Safe(&shown), database.Spell(value, "NULL", escape)) // A Builder takes any write.
			for i, text := range strings.Split(shown.String(), "\n") {
				if first+i == len(lines) {
					lines = append(lines, make([]string, len(row)))
				}
				lines[first+i][column] = text
			}
		}
	}
	return lines
}
