package review

import (
	"encoding/json"
	"strconv"
	"strings"
)

// claim is a finding as the model wrote it, not yet checked.
type claim struct {
	File     string    `json:"file"`
	Line     roughLine `json:"line"`
	Severity string    `json:"severity"`
	Evidence string    `json:"evidence"`
	Problem  string    `json:"problem"`
	Scenario string    `json:"scenario"`
	Fix      string    `json:"fix"`
}

// roughLine is only a hint, so a value that is no number is no error.
type roughLine int

func (l *roughLine) UnmarshalJSON(data []byte) error {
	line, _ := strconv.Atoi(strings.Trim(string(data), `"`))
	*l = roughLine(line)
	return nil
}

// parseClaims reads every whole finding in a reply, even one that is cut or wrapped
// in prose. whole is set only if it held a list that was read to its end.
func parseClaims(reply string) (claims []claim, whole bool) {
	list := strings.TrimSpace(reply)
	if _, after, ok := strings.Cut(reply, `"findings"`); ok {
		list = strings.TrimLeft(after, ": \t\r\n")
	}
	decoder := json.NewDecoder(strings.NewReader(list))
	if open, err := decoder.Token(); err != nil || open != json.Delim('[') {
		return nil, false
	}
	whole = true
	for decoder.More() {
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			return claims, false
		}
		var next claim
		if json.Unmarshal(raw, &next) != nil {
			whole = false
			continue
		}
		claims = append(claims, next)
	}
	end, err := decoder.Token()
	return claims, whole && err == nil && end == json.Delim(']')
}
