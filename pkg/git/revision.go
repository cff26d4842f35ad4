package git

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

const deepen = "The history is shallow: clone again with a greater depth, or with depth 0 for all of it"

// revision is a commit, or a range of commits, by their hashes.
type revision struct {
	// dots is "", ".." or "...". With none, from is empty.
	from, dots, to string
	// parent is the first parent of to, if it has one.
	parent string
}

func (v revision) String() string { return v.from + v.dots + v.to }

// splitRevision checks a caller's ref by its text. A colon would name a file's content.
func splitRevision(ref string) (revision, error) {
	v := revision{to: ref}
	for _, dots := range []string{"...", ".."} {
		if from, to, ok := strings.Cut(ref, dots); ok {
			v = revision{from: cmp.Or(from, "HEAD"), dots: dots, to: cmp.Or(to, "HEAD")}
			break
		}
	}
	if len(ref) > 2*maxRefBytes || !isWord(v.to) || (v.dots != "" && !isWord(v.from)) {
		return revision{}, fmt.Errorf("the ref %.100q is refused. Give a commit, branch or tag, or a range such as main...HEAD; never a path or an option", ref)
	}
	return v, nil
}

// resolve turns a caller's ref into hashes, so that no other command sees the caller's text.
func (r *Repo) resolve(ctx context.Context, ref string) (revision, error) {
	v, err := splitRevision(ref)
	if err != nil {
		return v, err
	}
	names := []string{v.to, cmp.Or(v.from, v.to), v.to + "^"}
	hashes, err := r.commits(ctx, names...)
	if err != nil {
		return v, err
	}
	for i, hash := range hashes[:2] {
		switch {
		case hash != "":
		case r.isShallow():
			return v, fmt.Errorf("%q names no commit here. %s", names[i], deepen)
		default:
			return v, fmt.Errorf("%q names no commit here. List the branches or the log to see what does", names[i])
		}
	}
	if v.to, v.parent = hashes[0], hashes[2]; v.dots != "" {
		v.from = hashes[1]
	}
	return v, nil
}

// resolveOrHead takes no ref for HEAD, which has no hash before the first commit.
func (r *Repo) resolveOrHead(ctx context.Context, ref string) (revision, error) {
	if ref != "" {
		return r.resolve(ctx, ref)
	}
	hashes, err := r.commits(ctx, "HEAD", "HEAD^")
	return revision{to: hashes[0], parent: hashes[1]}, err
}

// commits returns the hash of each name, or "" if it is no commit.
func (r *Repo) commits(ctx context.Context, names ...string) ([]string, error) {
	out, err := r.lookBack(ctx, strings.Join(names, "^{commit}\n")+"^{commit}\n", "cat-file", "--batch-check=%(objectname) %(objecttype)")
	hashes := make([]string, len(names))
	for i, line := range strings.SplitN(string(out), "\n", len(names)) {
		if hash, kind, _ := strings.Cut(strings.TrimSpace(line), " "); kind == "commit" {
			hashes[i] = hash
		}
	}
	return hashes, err
}

// orEmptyTree gives something to compare with, where there is no commit.
func (r *Repo) orEmptyTree(ctx context.Context, hash string) (string, error) {
	if hash != "" {
		return hash, nil
	}
	return r.line(ctx, "hash-object", "-t", "tree", "--stdin")
}

// base returns what a revision's changes are measured from: for one commit, its first parent.
func (r *Repo) base(ctx context.Context, v revision) (string, error) {
	switch v.dots {
	case "..":
		return v.from, nil
	case "...":
		base, err := r.lookBack(ctx, "", "merge-base", v.from, v.to)
		if saidNo(err) && r.isShallow() {
			return "", fmt.Errorf("the two ends of the range have no commit in common here. %s", deepen)
		} else if saidNo(err) {
			return "", fmt.Errorf("the two ends of the range have no commit in common. Compare them with two dots, as in %.7s..%.7s", v.from, v.to)
		}
		return strings.TrimSpace(string(base)), err
	}
	if v.parent == "" && r.isShallow() {
		r.account.Note(fmt.Sprintf("%.7s has no parent here, so every file shows as new. %s", v.to, deepen))
	}
	return r.orEmptyTree(ctx, v.parent)
}
