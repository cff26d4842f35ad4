package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

const commitEdit = "-c user.name=Bench -c user.email=bench@example.com -c gc.auto=0 commit --message Edit"

// plainGit returns a run of git commands in a folder.
func plainGit(b *testing.B, u *rig.User, dir string, commands ...string) func() {
	program := rig.Need(b, "git")
	return func() {
		for _, line := range commands {
			command := u.Command(program, strings.Fields(line)...)
			command.Dir = dir
			_, err := command.Output()
			check.OK(b, err)
		}
	}
}

// writeRepository makes 31 commits, the last of which changes a tenth of the files.
// Then one file in 200 is changed, half of those are staged, and one in 1,000 is new.
func writeRepository(b *testing.B, u *rig.User, dir string, files int) {
	// edit writes every step-th file, with one line that differs in each version.
	edit := func(step, version int) {
		filler := strings.Repeat("\ttotal += price(item) * quantity(item)\n", 20)
		for n := 0; n < files; n += step {
			check.Write(b, dir, fmt.Sprintf("pkg%d/sub%d/file%d.go", n%50, n%7, n), fmt.Sprintf("func f%d() {\n%s\tversion(%d)\n%[2]s}\n", n, filler, version))
		}
	}
	check.OK(b, os.MkdirAll(dir, 0o755))
	plainGit(b, u, dir, "init --initial-branch main")()
	commit := plainGit(b, u, dir, "add --all", commitEdit)
	for version := range 30 {
		edit(1+min(version, 1)*199, version)
		commit()
	}
	edit(10, 30)
	commit()
	edit(400, -1)
	plainGit(b, u, dir, "add --all")()
	edit(200, -2)
	for n := range files / 1000 {
		check.Write(b, dir, fmt.Sprintf("new%d.go", n), "func added() {}\n")
	}
	// Git reads a file again and again if it is as new as the index.
	time.Sleep(time.Second)
	plainGit(b, u, dir, "gc", "status")()
}

// BenchmarkGit times git_read beside the git commands that give the same answer, on 10,000 files.
// The goal is 1.3 times plain git, plus 10 ms.
func BenchmarkGit(b *testing.B) {
	u := rig.NewUser(b)
	writeRepository(b, u, u.Root, 10_000)
	server := connect(b, u.Command(release("mcpd")))
	for _, c := range []struct {
		name, args string
		plain      []string
	}{
		{"status", `"op":"status"`, []string{"status --short --branch"}},
		{"log", `"op":"log"`, []string{"log -20 --oneline"}},
		{"show", `"op":"show","ref":"HEAD~1"`, []string{"show --stat HEAD~1"}},
		{"branches", `"op":"branches"`, []string{"branch --all --verbose"}},
		{"diff, 50 changed and 10 new", `"op":"diff"`, []string{"diff HEAD", "ls-files --others --exclude-standard"}},
		{"diff, beside git diff alone", `"op":"diff"`, []string{"diff HEAD"}},
		{"diff, staged", `"op":"diff","staged":true`, []string{"diff --staged"}},
		{"diff of a range, 50 files", `"op":"diff","ref":"HEAD~20...HEAD~1"`, []string{"diff HEAD~20...HEAD~1"}},
		{"diff of a commit, 1,000 files", `"op":"diff","ref":"HEAD"`, []string{"diff HEAD~1 HEAD"}},
	} {
		took := medians(40, server.calling("git_read", fmt.Sprintf(`{"repo":%q,%s}`, u.Root, c.args)), plainGit(b, u, u.Root, c.plain...))
		row("git_read "+c.name, ms(took[0]), "git "+ms(took[1]), "goal "+ms(took[1]*13/10+10*time.Millisecond))
	}
}
