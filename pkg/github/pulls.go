package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"mcpd/pkg/diff"
	"mcpd/pkg/files"
	"mcpd/pkg/source"
)

const readPulls = "Pull requests: read"

type branch struct {
	Ref  string     `json:"ref"`
	SHA  string     `json:"sha"`
	Repo repository `json:"repo"`
}

type pull struct {
	issue
	Draft          bool      `json:"draft"`
	Merged         time.Time `json:"merged_at"`
	MergeableState string    `json:"mergeable_state"`
	Head           branch    `json:"head"`
	Base           branch    `json:"base"`
	Reviewers      []user    `json:"requested_reviewers"`
	ReviewComments int       `json:"review_comments"`
	Commits        int       `json:"commits"`
	Additions      int       `json:"additions"`
	Deletions      int       `json:"deletions"`
	ChangedFiles   int       `json:"changed_files"`
}

func (p pull) state() string {
	switch {
	case !p.Merged.IsZero():
		return "merged"
	case p.Draft && p.State == "open":
		return "draft"
	}
	return p.State
}

func (p pull) branches() string {
	head := p.Head.Ref
	if fork := p.Head.Repo.FullName; fork != "" && fork != p.Base.Repo.FullName {
		head = fork + ":" + head
	}
	return oneLine(head + " -> " + p.Base.Ref)
}

func (p pull) String() string {
	p.State = p.state()
	return p.issue.String() + " [" + p.branches() + "]"
}

// Pulls lists the newest pull requests. state is open, closed or all.
func (r *Repo) Pulls(ctx context.Context, state string, limit int) (string, error) {
	pulls, more, err := pages(ctx, r, r.request("pulls?state="+state, readPulls), limit, array[pull])
	r.noteMore(more, len(pulls), limit)
	return lines(pulls, "No pull request matches."), err
}

func (r *Repo) pull(ctx context.Context, number int) (pull, error) {
	found, _, err := get[pull](ctx, r, r.about(number, "pulls/%d", readPulls))
	return found, err
}

// Pull describes a pull request.
func (r *Repo) Pull(ctx context.Context, number int) (string, error) {
	p, err := r.pull(ctx, number)
	text := p.heading(p.state()) + fmt.Sprintf("%s at %.7s: %s, %s, +%d -%d, %s\n", p.branches(), oneLine(p.Head.SHA),
		source.Count(p.Commits, "commit"), source.Count(p.ChangedFiles, "file"), p.Additions, p.Deletions, source.Count(p.Comments+p.ReviewComments, "comment"))
	if p.State == "open" && p.MergeableState != "" {
		text += "Merge state: " + oneLine(p.MergeableState) + "\n"
	}
	return text + listed("Waiting for review by", p.Reviewers) + cmp.Or(quoted(p.Body), "No description.\n"), err
}

// Diff returns a pull request's changes.
func (r *Repo) Diff(ctx context.Context, number int) (diff.Patch, error) {
	patch := diff.Patch{Hides: files.IsSecret}
	q := r.about(number, "pulls/%d", readPulls+" and Contents: read")
	q.accept = "application/vnd.github.diff"
	answer, err := r.read(ctx, q)
	if refused, ok := errors.AsType[*refusal](err); ok && refused.tooLarge {
		patch.Files, err = r.changedFiles(ctx, number)
	} else if err == nil {
		patch.Files, err = diff.Parse(answer.body)
	}
	return patch, err
}

type changedFile struct {
	Name     string `json:"filename"`
	Previous string `json:"previous_filename"`
	Status   string `json:"status"`
	Changes  int    `json:"changes"`
	Patch    string `json:"patch"`
}

// changedFiles puts together, file by file, a diff that GitHub will not give whole.
func (r *Repo) changedFiles(ctx context.Context, number int) (changed []diff.File, err error) {
	listed, err := whole(ctx, r, r.about(number, "pulls/%d/files", readPulls), "files", array[changedFile])
	if err != nil {
		return nil, err
	}
	r.note("the diff is too large for GitHub to give whole, so it was read file by file")
	advice := fmt.Sprintf("Clone with the ref pull/%d/head and depth 0, and read the diff there", number)
	var withheld []string
	for _, f := range listed {
		file := diff.File{Old: cmp.Or(f.Previous, f.Name), New: f.Name, Hunks: []byte(f.Patch)}
		switch f.Status {
		case "added":
			file.Old = ""
		case "removed":
			file.New = ""
		}
		if f.Patch == "" && f.Changes > 0 && !files.IsSecret(f.Name) {
			withheld = append(withheld, source.Printable(f.Name))
			continue
		}
		if f.Patch == "" && f.Status != "renamed" {
			file.Omitted = "binary, empty, or given no patch by GitHub"
		}
		changed = append(changed, file)
	}
	if len(withheld) > 0 {
		r.miss(fmt.Sprintf("%s, for which GitHub gives no patch. %s", source.Some(withheld, ", "), advice))
	}
	// At its limit the list just ends.
	if len(listed) == mostItems {
		r.miss(fmt.Sprintf("any files after the first %d, which GitHub does not list. %s", mostItems, advice))
	}
	return changed, nil
}
