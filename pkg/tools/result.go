package tools

import (
	"fmt"
	"strings"

	"mcpd/pkg/audit"
	"mcpd/pkg/tokens"
)

// MaxResultTokens caps the body of an MCP result, under the 25,000 that Claude Code takes.
const MaxResultTokens = 20_000

// Result is what a tool gives back.
type Result struct {
	// Body is the answer. It prints as plain text, and mcpctl --json encodes it.
	Body fmt.Stringer `json:"-"`
	// Notes name whatever was skipped, cut or changed, with the reason and the way to get it.
	Notes []string `json:"notes,omitempty"`
	// Incomplete means that an answer was cut, or that text which should have been read was not.
	Incomplete bool `json:"incomplete,omitempty"`
	// Failed means that the Body describes a failure.
	Failed bool `json:"failed,omitempty"`
	// Caution tells a model that reads the result how far to trust it.
	Caution string `json:"caution,omitempty"`
	// Footer is the [ollama] line.
	Footer string      `json:"footer,omitempty"`
	Usage  audit.Usage `json:"usage"`
	// Cut is set if the size cap took some of the Body. The first note then says how to get the rest.
	Cut bool `json:"cut,omitempty"`
	// Next is the call of ollama_job that gives more: the result of a running job, or the next page.
	Next *JobArgs `json:"next,omitempty"`

	// bodyTokens is the size of the Body, once the size cap has measured it.
	bodyTokens int
	// nextPage returns Next, given what the size cap left. It overrides rest.
	nextPage func(shown string) JobArgs
	// rest says how to get what the size cap cut, given what it left. It overrides Tool.narrow.
	rest func(shown string) string
}

// Text is a Body that is only text.
type Text string

func (t Text) String() string { return string(t) }

// String is the result as an MCP client reads it.
func (r Result) String() string {
	var lines []string
	for _, note := range r.Notes {
		lines = append(lines, "[note] "+note)
	}
	for _, line := range []string{r.Caution, r.Footer} {
		if line != "" {
			lines = append(lines, line)
		}
	}
	body := r.Body.String()
	if len(lines) == 0 {
		return body
	}
	if body != "" {
		body = strings.TrimSuffix(body, "\n") + "\n\n"
	}
	return body + strings.Join(lines, "\n")
}

// tokens estimates what a capped result costs its reader.
func (r Result) tokens() int {
	r.Body = Text("")
	return r.bodyTokens + tokens.Estimate(r.String())
}

// capped cuts a body that is over the size cap, at the end of a line if it can.
func (r Result) capped(narrow string) Result {
	body := r.Body.String()
	shown, cost := tokens.Take(body, MaxResultTokens, 0)
	if len(shown) < len(body) {
		if lineEnd := strings.LastIndexByte(shown, '\n'); lineEnd >= 0 {
			shown, cost = shown[:lineEnd+1], cost-tokens.Estimate(shown[lineEnd+1:])
		}
		if r.Cut = true; r.nextPage != nil {
			r.Next = new(r.nextPage(shown))
			narrow = fmt.Sprintf("For the rest, call ollama_job with id=%s offset=%d", r.Next.ID, r.Next.Offset)
		} else if r.rest != nil {
			narrow = r.rest(shown)
		}
		r.Notes = append([]string{fmt.Sprintf("cut at the size limit, after %d of %d bytes. %s", len(shown), len(body), narrow)}, r.Notes...)
	}
	r.Body, r.bodyTokens = Text(shown), cost
	return r
}
