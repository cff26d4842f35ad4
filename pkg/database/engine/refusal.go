package engine

import "fmt"

// RefusalError is a statement that the guard did not let run.
type RefusalError struct{ Reason string }

func (e *RefusalError) Error() string { return "the query is refused: " + e.Reason }

// Refuse words a refusal.
func Refuse(format string, args ...any) error {
	return &RefusalError{Reason: fmt.Sprintf(format, args...)}
}

// RefuseBuiltIn refuses a function of the engine's own. via is what hides the call, if anything does.
func RefuseBuiltIn(function, via string) error {
	return Refuse("%.100s()%s can act, lock, sleep, or reach files or the network. Ask without it", function, through(via))
}

// RefuseUnvouched refuses something of the user's that the guard cannot see into.
func RefuseUnvouched(name, via, why string) error {
	return Refuse("%.200s%s %s. If it only reads, the user can add it to MCPD_SQL_ALLOW_FUNCTIONS", name, through(via), why)
}

func through(via string) string {
	if via == "" {
		return ""
	}
	return ", reached through " + via + ","
}
