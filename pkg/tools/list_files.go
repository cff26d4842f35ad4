package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"mcpd/pkg/source"
)

const defaultMaxEntries = 200

// ListFilesArgs are the arguments of list_files.
type ListFilesArgs struct {
	Path       string `json:"path,omitempty" audit:"keep" doc:"A folder; none lists the roots"`
	Pattern    string `json:"pattern,omitempty" audit:"keep" doc:"A glob such as **/*.go; default *. End with / for folders only"`
	MaxEntries int    `json:"max_entries,omitempty" audit:"keep" range:"1,5000" doc:"Default 200"`
}

// Listing is what a folder holds, or the roots if Folder is empty.
type Listing struct {
	Folder  string        `json:"folder"`
	Entries []ListedEntry `json:"entries"`
	Total   int           `json:"total"`
}

// ListedEntry has its path below the Listing's folder.
type ListedEntry struct {
	Path   string `json:"path"`
	Folder bool   `json:"folder"`
	Bytes  int64  `json:"bytes"`
}

func (l Listing) String() string {
	var out strings.Builder
	for _, entry := range l.Entries {
		switch name := source.Printable(entry.Path); {
		case l.Folder == "":
			out.WriteString(name + "\n")
		case entry.Folder:
			out.WriteString(name + "/\n")
		default:
			fmt.Fprintf(&out, "%s\t%s\n", name, byteSize(entry.Bytes))
		}
	}
	return out.String()
}

func listFilesTool() *Tool {
	return define(Tool{
		Name:        "list_files",
		Description: "List the readable roots, or what a pattern matches in a folder. Secrets are hidden.",
		Needs:       needsFiles,
		narrow:      "Narrow the pattern.",
	}, listFiles)
}

func listFiles(ctx context.Context, c *call, args ListFilesArgs) (Result, error) {
	if args.Path == "" && args.Pattern == "" {
		roots := Listing{Entries: []ListedEntry{}, Total: len(c.guard.Roots())}
		for _, root := range c.guard.Roots() {
			roots.Entries = append(roots.Entries, ListedEntry{Path: root.Shown, Folder: true})
		}
		return Result{Body: roots}, nil
	}
	found, err := c.guard.List(ctx, cmp.Or(args.Path, "."), cmp.Or(args.Pattern, "*"), cmp.Or(args.MaxEntries, defaultMaxEntries))
	if err != nil {
		return Result{}, err
	}
	listing := Listing{Folder: found.Folder, Entries: make([]ListedEntry, len(found.Entries)), Total: found.Total}
	for i, entry := range found.Entries {
		listing.Entries[i] = ListedEntry{Path: entry.Rel, Folder: entry.IsDir, Bytes: entry.Size}
	}
	result := Result{Body: listing, Incomplete: len(found.Skipped.Unread) > 0}
	switch {
	case found.Partial:
		result.Notes = []string{fmt.Sprintf("these are %d of too many matches to count. Narrow the pattern", len(found.Entries))}
	case found.Total > len(found.Entries):
		result.Notes = []string{fmt.Sprintf("these are the first %d of %d. Narrow the pattern, or raise max_entries", len(found.Entries), found.Total)}
	case found.Total == 0:
		result.Notes = []string{fmt.Sprintf("nothing in %q matches", found.Folder)}
	}
	if summary := found.Skipped.Summary(); summary != "" {
		result.Notes = append(result.Notes, summary)
	}
	if result.Incomplete {
		result.Notes = append(result.Notes, "not listed: "+source.Some(found.Skipped.Unread, "; "))
	}
	return result, nil
}
