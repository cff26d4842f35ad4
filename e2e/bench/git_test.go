package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

// BenchmarkGit times git_read beside the git commands that give the same answer, on 10,000 files.
// The goal is 1.3 times plain git, plus 10 ms.
func BenchmarkGit(b *testing.B) {
	u, program := rig.NewUser(b), rig.Need(b, "git")
	git := func(commands ...string) func() {
		return func() {
			for _, command := range commands {
				_, err := u.Command(program, strings.Fields(command)...).Output()
				check.OK(b, err)
			}
		}
	}
	// edit writes every step-th file, with one line that differs in each version.
	edit := func(step, version int) {
		filler := strings.Repeat("\ttotal += price(item) * quantity(item)\n", 20)
		for n := 0; n < 10_000; n += step {
			u.Write(fmt.Sprintf("pkg%d/sub%d/file%d.go", n%50, n%7, n), fmt.Sprintf("func f%d() {\n%s\tversion(%d)\n%[2]s}\n", n, filler, version))
		}
	}
	const commit = "-c user.name=Bench -c user.email=bench@example.com -c gc.auto=0 commit --message Edit"
	git("init")()
	for version := range 30 {
		edit(1+min(version, 1)*199, version)
		git("add --all", commit)()
	}
	edit(10, 30)
	git("add --all", commit)()
	edit(400, -1)
	git("add --all")()
	edit(200, -2)
	for n := range 10 {
		u.Write(fmt.Sprintf("new%d.go", n), "func added() {}\n")
	}
	// Git reads a file again and again if it is as new as the index.
	time.Sleep(time.Second)
	git("gc", "status")()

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
		took := medians(40, server.calling("git_read", fmt.Sprintf(`{"repo":%q,%s}`, u.Root, c.args)), git(c.plain...))
		row("git_read "+c.name, ms(took[0]), "git "+ms(took[1]), "goal "+ms(took[1]*13/10+10*time.Millisecond))
	}
}
