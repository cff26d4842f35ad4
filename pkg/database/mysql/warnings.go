package mysql

import (
	"slices"

	"mcpd/pkg/database/engine"
)

// cutting are the warnings by which a server says that it gave less than the true result: GROUP_CONCAT was
// cut, a value was over max_allowed_packet, or a limit such as max_recursive_iterations ended the query.
var cutting = []string{"1260", "1301", "1931"}

// reportWarnings takes the rows of SHOW WARNINGS, keeps the first of each code, and reports whether there was any.
func reportWarnings(rows [][]string, into *engine.Rows) bool {
	var codes []string
	for _, row := range rows {
		// An error is an earlier statement's, and a note says nothing of the result.
		if level, code := row[0], row[1]; level == "Warning" && !slices.Contains(codes, code) {
			codes = append(codes, code)
			into.Warnings = append(into.Warnings, row[2])
			into.CutByServer = into.CutByServer || slices.Contains(cutting, code)
		}
	}
	return len(codes) > 0
}
