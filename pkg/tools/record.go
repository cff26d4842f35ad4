package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"mcpd/pkg/audit"
	"mcpd/pkg/database/engine"
	"mcpd/pkg/files"
	"mcpd/pkg/redact"
	"mcpd/pkg/tokens"
)

// maxAuditedBytes holds the longest SQL statement, and keeps a caller from filling the disk at 8 MiB a call.
const maxAuditedBytes = 512 << 10

// finished is a call that has ended, in whatever way.
type finished struct {
	kind      string
	tool      *Tool
	request   Request
	given     arguments
	result    Result
	err       error
	cancelled bool
	took      time.Duration
}

func (b *Toolbox) record(f finished) {
	entry := audit.Entry{
		Identity: f.request.Identity, Kind: f.kind, Tool: fmt.Sprintf("%.60s", f.request.Tool),
		OK: f.err == nil && !f.result.Failed && !f.cancelled, MS: f.took.Milliseconds(),
		Args: map[string]json.RawMessage{}, Outcome: f.outcome(), Usage: f.result.Usage,
	}
	if f.tool != nil {
		for _, param := range f.tool.Params {
			if kept := param.audited(f.given[param.Name]); kept != nil {
				entry.Args[param.Name] = kept
			}
		}
	}
	if b.grants.Way.IsMCP() {
		f.countTokens(&entry.Usage)
	} else {
		entry.ReadTokens = 0
	}
	if err := b.audit.Record(entry); err != nil {
		b.log.Warn("the audit log cannot be written; check MCPD_STATE_DIR and the disk", "error", err)
	}
}

func (f finished) outcome() string {
	_, refused := errors.AsType[*RefusalError](f.err)
	_, guarded := errors.AsType[*engine.RefusalError](f.err)
	_, hidden := errors.AsType[files.RefusalError](f.err)
	switch {
	case refused || guarded || hidden:
		return "refused"
	case f.cancelled:
		return "cancelled"
	case f.err != nil || f.result.Failed:
		return "failed"
	case f.result.Incomplete:
		return "incomplete"
	}
	return ""
}

// countTokens charges the caller for all that it wrote and read.
func (f finished) countTokens(usage *audit.Usage) {
	var reply int
	if f.err != nil {
		reply = tokens.Estimate(f.err.Error())
	} else {
		reply = f.result.tokens()
	}
	usage.CallerTokens = tokens.Estimate(string(f.request.Args)) + reply
	switch {
	case f.cancelled:
		usage.ReadTokens = 0
	case f.err == nil && f.result.Footer == "":
		// With no model in between, the caller reads what the server read, and saves nothing.
		usage.ReadTokens = reply
	}
}

// audited returns what the audit log may keep of a value, or nil.
func (p Param) audited(raw json.RawMessage) json.RawMessage {
	if p.audit == "" || raw == nil {
		return nil
	}
	raw = coerce(raw, p.Schema)
	if p.audit == "count" {
		var items []struct{}
		_ = json.Unmarshal(raw, &items) // Malformed items count too.
		return strconv.AppendInt(nil, int64(len(items)), 10)
	}
	if len(raw) > maxAuditedBytes {
		return fmt.Appendf(nil, `"[%d bytes]"`, len(raw))
	}
	if clean := json.RawMessage(redact.String(string(raw))); json.Valid(clean) {
		return clean
	}
	return json.RawMessage(strconv.Quote(redact.Mark("value")))
}
