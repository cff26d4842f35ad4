package tools

import (
	"context"
	"encoding/json"
	"errors"

	"mcpd/pkg/files"
)

// mostEntries is the limit of list_files.
const mostEntries = 5000

type resourceArgs struct {
	URI string `json:"uri" audit:"keep"`
}

// ReadResource returns the text of the file, or the entries of the folder, that a file URI names.
// It is read_file and list_files by another name, under their grant and their guard.
func (b *Toolbox) ReadResource(ctx context.Context, identity, uri string) (Result, error) {
	tool := define(Tool{Name: "resources/read", Needs: needsFiles, narrow: "Use list_files with a pattern."}, readResource)
	args, err := json.Marshal(resourceArgs{URI: uri})
	if err != nil {
		return Result{}, err
	}
	return b.serve(ctx, "resource", tool, Request{Identity: identity, Tool: tool.Name, Args: args})
}

func readResource(ctx context.Context, c *call, args resourceArgs) (Result, error) {
	path, err := files.FromURI(args.URI)
	if err != nil {
		return Result{}, err
	}
	result, err := readFile(ctx, c, ReadFileArgs{Path: path})
	if folder, ok := errors.AsType[*files.FolderError](err); ok {
		return listFiles(ctx, c, ListFilesArgs{Path: folder.Name, MaxEntries: mostEntries})
	}
	return result, err
}
