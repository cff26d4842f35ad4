package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"mcpd/pkg/config"
	"mcpd/pkg/files"
	"mcpd/pkg/source"
)

// SourceKinds lists what an entry of files can be, besides a path.
func SourceKinds() []SourceKind {
	return []SourceKind{
		diffSource(),
		stagedSource(),
		pullSource(),
		ciSource(),
		issueSource(),
		postSource(),
		sqlSource(),
	}
}

// SourceKind is a form of entry that starts with a prefix, such as "sql:".
type SourceKind struct {
	Prefix string
	// Form shows its syntax in a few characters, and Meaning says what text it gives.
	Form, Meaning string
	Needs         need
	// read adds the text that spec, the entry without its prefix, names.
	read func(ctx context.Context, c *call, spec string, into *source.Set) error
}

// needsSources is on if any entry of files could be read.
func needsSources(g *config.Grants) config.Feature {
	for _, kind := range SourceKinds() {
		if feature := kind.Needs(g); feature.On {
			return feature
		}
	}
	return g.Files
}

// describeSources tells a caller the forms that it is granted. ollama_chat has
// them in full, and the other tools refer to it, to keep the list short.
func describeSources(offer Offer, grants *config.Grants) {
	var forms []string
	if grants.Files.On {
		forms = append(forms, "/abs/path", "path#L10-200", "/dir/**/*.{go,ts}")
	}
	for _, kind := range SourceKinds() {
		if kind.Needs(grants).On {
			forms = append(forms, kind.Form)
		}
	}
	for i, param := range offer.Schema.Properties {
		if param.Name == "files" && offer.Name == chatName {
			offer.Schema.Properties[i].Schema.Description = "Read by the server, any size: " + strings.Join(forms, ", ")
		}
	}
}

// InlineFile is a text that the caller already has.
type InlineFile struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// read gathers a call's input.
func (c *call) read(ctx context.Context, entries []string, inline []InlineFile) (*source.Set, error) {
	if len(entries)+len(inline) > files.MaxFiles {
		return nil, files.ErrTooManyFiles
	}
	set, disk := &source.Set{}, source.NewDisk(c.guard)
	for _, entry := range entries {
		if err := cmp.Or(context.Cause(ctx), c.readEntry(ctx, entry, disk, set)); err != nil {
			return nil, err
		}
	}
	for i, file := range inline {
		if err := set.AddInline(cmp.Or(fmt.Sprintf("%.200s", file.Name), fmt.Sprintf("inline-%d", i+1)), file.Content); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func (c *call) readEntry(ctx context.Context, entry string, disk *source.Disk, into *source.Set) error {
	if entry == "-" && c.Stdin != nil {
		return into.AddStream("stdin", c.Stdin)
	}
	for _, kind := range SourceKinds() {
		if spec, ok := strings.CutPrefix(entry, kind.Prefix); ok {
			if err := kind.Needs.check(c.grants); err != nil {
				return &RefusalError{Err: fmt.Errorf("a %s source is refused, since %w", kind.Prefix, err)}
			}
			return kind.read(ctx, c, spec, into)
		}
	}
	if err := c.grants.Files.Err(); err != nil {
		return &RefusalError{Err: fmt.Errorf("a path is refused, since %w", err)}
	}
	return disk.Read(ctx, entry, into)
}
