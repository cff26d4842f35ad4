package git

import (
	"context"
	"strings"

	"mcpd/pkg/source"
)

// skipSubmoduleTrees keeps git from running in a submodule, under a configuration that was not disarmed.
const skipSubmoduleTrees = "--ignore-submodules=dirty"

// Status gives the branch and the changed files, in git's short form.
func (r *Repo) Status(ctx context.Context) (string, error) {
	out, err := r.run(ctx, r.scoped("status", "--porcelain", "-z", "--branch", "--untracked-files=normal", skipSubmoduleTrees)...)
	if err != nil {
		return "", err
	}
	entries := records(out)
	var modified []string
	for _, entry := range entries {
		if len(entry) > 3 && entry[1:3] == "M " {
			modified = append(modified, entry[3:])
		}
	}
	unchanged, err := r.lfsFiles(ctx, modified)
	if err != nil {
		return "", err
	}
	var lines []string
	for i := 0; i < len(entries); i++ {
		state, path := entries[i][:2], entries[i][3:]
		name := source.Printable(r.relative(path))
		if unchanged[path] {
			state = state[:1] + " "
		}
		switch {
		case state == "##":
			name = source.Printable(path)
		case state == "  ":
			continue
		case strings.ContainsAny(state, "RC"):
			i++
			name = source.Printable(r.relative(entries[i])) + " -> " + name
		}
		lines = append(lines, state+" "+name)
	}
	if len(lines) == 1 {
		lines = append(lines, "clean: nothing has changed")
	}
	return strings.Join(lines, "\n") + "\n", nil
}
