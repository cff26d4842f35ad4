package server

import "mcpd/pkg/tools"

// OutlineKey in a call's _meta asks for the body alone as the text, and for an Outline in the result's _meta.
// mcpctl --url needs the parts apart, and could not tell a footer from a file's last line.
const OutlineKey = "mcpd/outline"

// Outline is all of a result but its body.
type Outline struct {
	tools.Result
	// Error means that the text is an error message, and Refused that the tool did not run.
	Error   bool `json:"error,omitempty"`
	Refused bool `json:"refused,omitempty"`
}
