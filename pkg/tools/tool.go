// Package tools declares each tool once, and runs every call through the same
// steps: grants, arguments, the tool itself, the size cap and the audit log.
package tools

import (
	"context"
	"reflect"

	"mcpd/pkg/config"
)

// All lists every tool, granted or not.
func All() []*Tool {
	return []*Tool{
		chatTool(),
		reviewTool(),
		explainTool(),
		jobTool(),
		listModelsTool(),
		healthTool(),
		listFilesTool(),
		readFileTool(),
		cloneTool(),
		gitReadTool(),
		gitWriteTool(),
		gitHubReadTool(),
		gitHubWriteTool(),
		listConnectionsTool(),
		listDatabasesTool(),
		listTablesTool(),
		describeTableTool(),
		runQueryTool(),
		searchPostsTool(),
		getPostTool(),
		listPostsTool(),
	}
}

// Tool is a declaration. The MCP list, mcpctl call, the audit's keys and the reference page all come from it.
type Tool struct {
	Name        string
	Description string
	Effects     Effects
	// Needs is the feature that must be granted. If it is nil, the tool is always there.
	Needs  need
	Params []Param

	// generates is set for a tool whose effects depend on whether saving and cloud models are allowed.
	generates bool
	// narrow says how to ask for less, when a result is over the size cap.
	narrow string
	run    func(context.Context, *call, arguments) (Result, error)
}

// Effects is what a tool can do besides read what is on this machine.
type Effects struct {
	Writes bool
	// Destroys means that a write may change or remove what is there, and not only add.
	Destroys bool
	// Repeatable means that a second identical write changes nothing more.
	Repeatable bool
	// Remote means that it deals with the world outside, such as GitHub.
	Remote bool
}

// A need picks the feature that a tool, an argument or a source depends on.
type need func(*config.Grants) config.Feature

func (n need) check(grants *config.Grants) error {
	if n == nil {
		return nil
	}
	return n(grants).Err()
}

func needsFiles(g *config.Grants) config.Feature  { return g.Files }
func needsSaving(g *config.Grants) config.Feature { return g.Saving }

// define completes a declaration with its handler. The fields of A are the tool's arguments: see Param.
func define[A any](tool Tool, handler func(context.Context, *call, A) (Result, error)) *Tool {
	tool.Params = paramsOf(reflect.TypeFor[A]())
	tool.run = func(ctx context.Context, c *call, given arguments) (Result, error) {
		var args A
		if err := bind(reflect.ValueOf(&args).Elem(), tool.Params, given, c.grants); err != nil {
			return Result{}, &RefusalError{Err: err}
		}
		return handler(ctx, c, args)
	}
	return &tool
}
