package git

import (
	"context"
	"fmt"
	"os"

	"mcpd/pkg/diff"
	"mcpd/pkg/files"
	"mcpd/pkg/source"
)

// deletedSecrets maps the text of each deleted secret file to its name. Git sees no rename until the new name is added.
func (r *Repo) deletedSecrets(changed []diff.File) map[string]string {
	names := map[string]string{}
	for _, file := range changed {
		if file.New == "" && r.hides(file.Old) {
			names[file.Removed()] = file.Old
		}
	}
	delete(names, "")
	return names
}

// readNewFiles reads untracked files as any file is read.
func (r *Repo) readNewFiles(ctx context.Context, names []string, deletedSecrets map[string]string) (added []diff.File) {
	count, size := 0, 0
	for i, name := range names {
		place := r.folder.Child(name)
		info, err := os.Lstat(place.Path)
		switch {
		case ctx.Err() != nil:
			return nil
		case r.hides(name):
			added = append(added, diff.File{New: name, Omitted: diff.Secret})
			continue
		case err == nil && !info.Mode().IsRegular():
			added = append(added, diff.File{New: name, Omitted: "a link, or another repository"})
			continue
		case count == files.MaxFiles || size > source.MaxInputBytes:
			r.account.Miss(fmt.Sprintf("%s from %s on, past the limits of one call. Ignore them in .gitignore, or name a subfolder",
				source.Count(len(names)-i, "new file"), source.Printable(name)))
			return added
		}
		data, err := r.git.Guard.Read(place)
		if err != nil {
			r.account.Miss(err.Error())
			continue
		}
		file := diff.Added(name, data)
		file.Old = deletedSecrets[file.Inserted()]
		added, count, size = append(added, file), count+1, size+len(file.Hunks)
	}
	return added
}
