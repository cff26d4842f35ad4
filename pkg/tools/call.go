package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"mcpd/pkg/progress"
)

// Request is one call of a tool.
type Request struct {
	// Identity is who calls: "stdio", "cli", "token", "anonymous", or a name from an Access JWT.
	Identity string
	Tool     string
	Args     json.RawMessage
	Progress progress.Func

	// The rest is for mcpctl.

	// Stream gets a generated answer as it comes. The Result still holds all of it.
	Stream func(string)
	// Stdin is the source "-".
	Stdin io.Reader
	// DryRun returns the plan of a generation in its place.
	DryRun  bool
	NoCache bool
	// MaxRows, if set, is how many rows run_query keeps.
	MaxRows int
}

// call is what a tool's handler works with.
type call struct {
	*Toolbox
	Request
}

// RefusalError is a call that was turned down before its tool ran.
type RefusalError struct {
	Err error
	// NoSuchTool is set if the tool does not exist or is not granted.
	NoSuchTool bool
}

func (e *RefusalError) Error() string { return e.Err.Error() }
func (e *RefusalError) Unwrap() error { return e.Err }

// Call runs a tool. An error's text is meant for the caller.
func (b *Toolbox) Call(ctx context.Context, request Request) (Result, error) {
	return b.serve(ctx, "tool", b.find(request.Tool), request)
}

func (b *Toolbox) find(name string) *Tool {
	if at := slices.IndexFunc(b.tools, func(t *Tool) bool { return t.Name == name }); at >= 0 {
		return b.tools[at]
	}
	return nil
}

// serve takes a call through every step. tool is nil if there is none of that name.
func (b *Toolbox) serve(ctx context.Context, kind string, tool *Tool, request Request) (result Result, err error) {
	began := time.Now()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(b.life, func() { cancel(errStopped) })()

	given, badArguments := parseArguments(request.Args)
	defer func() {
		if cause := recover(); cause != nil {
			b.log.Error("panic", "tool", request.Tool, "cause", cause, "stack", string(debug.Stack()))
			result, err = Result{}, fmt.Errorf("internal error in %s; the server's log has the details", request.Tool)
		}
		b.record(finished{kind, tool, request, given, result, err, ctx.Err() != nil, time.Since(began)})
	}()

	if tool == nil {
		return Result{}, b.unknownTool(request.Tool)
	}
	if err := tool.Needs.check(b.grants); err != nil {
		return Result{}, &RefusalError{Err: fmt.Errorf("%s is not available, since %w", tool.Name, err), NoSuchTool: true}
	}
	if badArguments != nil {
		return Result{}, &RefusalError{Err: badArguments}
	}
	result, err = tool.run(ctx, &call{b, request}, given)
	if err == nil && b.grants.Way.IsMCP() {
		result = result.capped(cmp.Or(tool.narrow, "Ask for less."))
	}
	return result, err
}

func (b *Toolbox) unknownTool(name string) error {
	var names []string
	for _, offer := range b.Offers() {
		names = append(names, offer.Name)
	}
	return &RefusalError{Err: fmt.Errorf("there is no tool %.60q. The tools are: %s", name, strings.Join(names, ", ")), NoSuchTool: true}
}
