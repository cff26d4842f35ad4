package remote

import (
	"os"
	"path/filepath"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

func TestTheFirstStartMakesATokenAndKeepsIt(t *testing.T) {
	t.Parallel()
	user := rig.NewUser(t)
	server := user.StartHTTP()
	check.Has(t, server.Connect().Call("ollama_chat", `{"prompt":"hi"}`), "ok", "done_reason=stop")
	check.Equal(t, user.Audit()[0].Identity, "token")
	for path, mode := range map[string]os.FileMode{user.State: 0o700, filepath.Join(user.State, "token"): 0o600} {
		info, err := os.Stat(path)
		check.OK(t, err)
		check.Equal(t, info.Mode().Perm(), mode)
	}
	check.Has(t, server.Err.String(), `to="whoever has the bearer token"`, "ollama_chat", filepath.Join(user.State, "token"))
	check.Lacks(t, server.Err.String(), server.Token)
	check.Equal(t, user.StartHTTP().Token, server.Token)
}
