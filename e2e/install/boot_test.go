//go:build boot

package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

// caller runs in the machine once mcpd has said that it is ready, and then powers it off.
const caller = `[Unit]
Requires=mcpd.service
After=mcpd.service
SuccessAction=poweroff-force
FailureAction=poweroff-force
OnFailure=poweroff.target
[Service]
Type=oneshot
StandardOutput=file:/result
Environment=HOME=/root MCP_AUTH_TOKEN_FILE=/keys/token
ExecStart=/bin/sh /calls
`

const calls = `call() { /opt/mcpd/bin/mcpctl call --url http://127.0.0.1:3000/mcp "$@" 2>&1; }
call read_file '{"path":"/home/me/my code/a.txt"}'
call git_read '{"repo":"/home/me/my code","op":"status"}'
call run_query '{"connection":"lite","sql":"select 6*7"}'
MCP_AUTH_TOKEN_FILE= MCP_AUTH_TOKEN=wrong-0123456789abcdef call list_files
inside() { nsenter --mount --target "$(systemctl show --property MainPID --value mcpd)" "$@" 2>&1; }
echo "home has: $(inside ls -A /home/me)"
inside touch "/home/me/my code/b.txt"
echo "answers belong to $(stat -c %U /srv/answers)"
`

// launcher gives systemd the namespaces and the control group that it needs to be PID 1.
const launcher = `set -e
group=$(findmnt --noheadings --types cgroup2 --output TARGET | head -n 1)/mcpd-boot-$$
mkdir "$group"
trap 'find "$group" -depth -type d -delete' EXIT
sh -c 'echo $$ >"$0/cgroup.procs"; exec "$@"' "$group" timeout --signal KILL 90 \
	unshare --mount --cgroup --net --pid --fork --kill-child --mount-proc sh -ec '
		mount -t tmpfs tmpfs /run
		mount -t cgroup2 cgroup2 /sys/fs/cgroup
		exec "$0" --register=no --keep-unit --private-network --link-journal=no --console=pipe --bind-ro=/usr --directory "$1" \
			--boot -- systemd.unit=caller.service systemd.log_target=console systemd.journald.forward_to_console=1' "$@"
`

func TestBoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Fatal("this needs root: sudo make test-boot")
	}
	root := t.TempDir()
	check.OK(t, os.Chmod(root, 0o755))
	r := newNix(t).render("/opt/mcpd", `"user":"me","fileRoots":["/home/me/my code"],"outputDir":"/srv/answers",
		"secretFiles":{"MCP_AUTH_TOKEN":"/keys/token"},"settings":{"MCPD_DB_LITE":"sqlite:///srv/lite.db","HTTP_DATABASES":"lite"}`)
	for name, content := range map[string]string{
		"etc/os-release": "ID=test\n", "etc/machine-id": "0123456789abcdef0123456789abcdef\n",
		"etc/passwd": "root:x:0:0::/root:/bin/sh\nme:x:1000:1000::/home/me:/bin/sh\n", "etc/group": "root:x:0:\nme:x:1000:\n",
		"etc/systemd/system/mcpd.service": r.Unit + "\n", "etc/tmpfiles.d/mcpd.conf": r.Tmpfiles + "\n", "etc/systemd/system/caller.service": caller,
		"calls": calls, "keys/token": "0123456789abcdef0123456789abcdef\n", "srv/lite.db": "", "usr/.keep": "",
		"home/me/my code/a.txt": "read through the sandbox\n", "home/me/diary.txt": "private\n",
	} {
		check.Write(t, root, name, content)
	}
	for _, name := range []string{"bin", "sbin", "lib", "lib64"} {
		check.OK(t, os.Symlink("usr/"+name, filepath.Join(root, name)))
	}
	in(t, rig.Repository(), []string{"CGO_ENABLED=0"}, "go", "build", "-trimpath", "-o", root+"/opt/mcpd/bin/", "./cmd/...")
	in(t, root, nil, "sh", "-ec", `git init -q "home/me/my code"; chown -R 1000:1000 home/me; chmod 700 home/me "home/me/my code" keys`)

	machine := rig.Run(t, exec.Command("sh", "-c", launcher, "launcher", rig.Need(t, "systemd-nspawn"), root))
	result, err := os.ReadFile(filepath.Join(root, "result"))
	t.Logf("%s\n%s\n%s", machine.Stdout, machine.Stderr, result)
	check.OK(t, err)
	check.Has(t, string(result), "read through the sandbox", "a.txt", `"42"`, "401", "home has: my code\n", "Read-only file system", "answers belong to me")
}
