package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpd/pkg/files"
)

// gitDirs follows a .git that is a file or a link. common differs from dir in a linked worktree.
func gitDirs(top string) (dir, common string) {
	dir = files.Resolve(filepath.Join(top, ".git"))
	if target := pathIn(dir, "gitdir: "); target != "" {
		dir = target
	}
	if common = pathIn(filepath.Join(dir, "commondir"), ""); common == "" {
		common = dir
	}
	return dir, common
}

// pathIn reads one of git's files that hold a path. It returns "" if there is no such file.
func pathIn(file, prefix string) string {
	const longest = 8 << 10
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return ""
	}
	content, _ := os.ReadFile(file) // Git says what is wrong with one that cannot be read.
	return resolveFrom(filepath.Dir(file), strings.TrimRight(strings.TrimPrefix(string(content), prefix), "\r\n"))
}

func resolveFrom(folder, path string) string {
	if !filepath.IsAbs(path) {
		// Join would drop "link/..", which the system does not.
		path = folder + string(filepath.Separator) + path
	}
	return files.Resolve(path)
}

// ownsGitDir keeps a planted .git from showing the history of a repository that was not granted.
// A worktree's and a submodule's git folders lie elsewhere too, but they point back.
func (r *Repo) ownsGitDir() bool {
	dotGit := filepath.Join(r.top, ".git")
	granted := func(path string) bool {
		return path == dotGit || slices.ContainsFunc(r.git.Guard.Roots(), func(root files.Folder) bool {
			_, inside := files.Within(files.Resolve(root.Local), path)
			return inside
		})
	}
	leadsOut := func(name string) bool {
		path := filepath.Join(r.common, name)
		return files.Resolve(path) != path && !granted(files.Resolve(path))
	}
	switch {
	case r.folder.Root == "":
		return true
	case slices.ContainsFunc([]string{"objects", "refs", "refs/heads", "packed-refs", "reftable", "index"}, leadsOut):
		return false
	case granted(r.dir) && granted(r.common):
		return true
	case r.dir != r.common:
		return filepath.Dir(filepath.Dir(r.dir)) == r.common && pathIn(filepath.Join(r.dir, "gitdir"), "") == dotGit
	}
	return r.disarmed() == nil && resolveFrom(r.dir, r.setting("core.worktree")) == r.top
}
