package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpd/pkg/source"
)

// stat is how many lines a change adds to a file and removes from it. Both are "-" if it is binary.
type stat struct{ added, removed, old, name string }

type stats []stat

func (r *Repo) stats(ctx context.Context, comparison []string) (all stats, err error) {
	out, err := r.compare(ctx, comparison, nil, "--numstat", "-z")
	fields := records(out)
	for i := 0; i < len(fields); i++ {
		var s stat
		s.added, s.name, _ = strings.Cut(fields[i], "\t")
		// A rename has its two names in the next fields.
		if s.removed, s.name, _ = strings.Cut(s.name, "\t"); s.name == "" && i+2 < len(fields) {
			s.old, s.name, i = fields[i+1], fields[i+2], i+2
		}
		all = append(all, s)
	}
	return all, err
}

// Stat returns the size of the changes to each file.
func (r *Repo) Stat(ctx context.Context, c Changes) (string, error) {
	var all stats
	newFiles, err := r.withNewFiles(ctx, c, func(comparison []string) (err error) {
		all, err = r.stats(ctx, comparison)
		return err
	})
	if err == nil && c.inTree() {
		paths := make([]string, len(all))
		for i, s := range all {
			paths[i] = r.scope + s.name
		}
		var unchanged map[string]bool
		unchanged, err = r.lfsFiles(ctx, paths)
		all = slices.DeleteFunc(all, func(s stat) bool { return unchanged[r.scope+s.name] })
	}
	for _, name := range newFiles {
		all = append(all, stat{name: name})
	}
	return all.String(), err
}

func (all stats) String() string {
	var out strings.Builder
	added, removed := 0, 0
	for _, s := range all {
		switch s.added {
		case "":
			out.WriteString("new ")
		case "-":
			out.WriteString("binary ")
		default:
			plus, _ := strconv.Atoi(s.added) // Git wrote them.
			minus, _ := strconv.Atoi(s.removed)
			added, removed = added+plus, removed+minus
			fmt.Fprintf(&out, "+%d -%d ", plus, minus)
		}
		if s.old != "" {
			out.WriteString(source.Printable(s.old) + " -> ")
		}
		out.WriteString(source.Printable(s.name) + "\n")
	}
	return fmt.Sprintf("%s changed, +%d -%d\n%s", source.Count(len(all), "file"), added, removed, &out)
}
