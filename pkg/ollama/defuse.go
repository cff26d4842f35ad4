package ollama

import (
	"strings"

	"mcpd/internal/lazy"
)

// Joiner is an invisible character put inside anything that a tokenizer could take
// for a control token, so that a file cannot end its turn or start another.
const Joiner = "\u2060"

var controlToken = lazy.Regexp(`^(?:<[|｜][^\s<>]{1,40}>|<\w{1,20}\|>|` +
	`</?(?:s|bos|eos|pad|unk|think|tool_call|tool_response|(?:start|end)_of_\w+)>|<</?SYS>>|` +
	`\[/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS|THINK|gMASK)\])`)

// defuse returns text with Joiner after the first character of each control token.
func defuse(text string) string {
	const longest = 64
	var out strings.Builder
	copied := 0
	for i := range len(text) - 2 {
		opens := text[i] == '<' && text[i+1] != ' ' || text[i] == '[' && strings.IndexByte("/ISATg", text[i+1]) >= 0
		if opens && controlToken().MatchString(text[i:min(len(text), i+longest)]) {
			out.WriteString(text[copied : i+1])
			out.WriteString(Joiner)
			copied = i + 1
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}
