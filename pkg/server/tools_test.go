package server

import (
	"encoding/json"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpd/internal/check"
	"mcpd/internal/golden"
	"mcpd/pkg/config"
	"mcpd/pkg/tools"
)

func listTools(t *testing.T, env ...string) (list []*mcp.Tool) {
	t.Helper()
	settings, err := config.Load(append(env, "HOME="+t.TempDir(), "FILE_ROOTS="+t.TempDir()), "")
	check.OK(t, err)
	box := tools.New(settings, config.Stdio, slog.Default(), io.Discard)
	defer box.Close()
	for _, offer := range box.Offers() {
		list = append(list, describe(offer))
	}
	return list
}

func everything(t *testing.T) []*mcp.Tool {
	t.Helper()
	return listTools(t, "OUTPUT_DIR="+t.TempDir(), "CLONE_ROOT="+t.TempDir(), "POSTS_DIR="+t.TempDir(), "GIT_ALLOWED_OWNERS=someone",
		"GIT_ALLOW_WRITE=true", "GITHUB_ALLOW_WRITE=true", "MCPD_DB_SHOP=sqlite:///shop.db")
}

func TestSchemaSnapshots(t *testing.T) {
	list := everything(t)
	check.Equal(t, len(list), len(tools.All()))
	for _, tool := range list {
		snapshot, err := json.MarshalIndent(tool, "", "  ")
		check.OK(t, err)
		golden.Check(t, filepath.Join("testdata", tool.Name+".json"), string(snapshot)+"\n")
	}
}

// Every conversation pays for these bytes.
func TestSizes(t *testing.T) {
	for limit, list := range map[int][]*mcp.Tool{7000: listTools(t), 15000: everything(t)} {
		encoded, err := json.Marshal(mcp.ListToolsResult{Tools: list})
		check.OK(t, err)
		const envelope = 200
		if t.Log(len(encoded), "bytes"); len(encoded)+envelope > limit {
			t.Errorf("the list of %d tools has %d bytes, over %d", len(list), len(encoded)+envelope, limit)
		}
	}
	if len(instructions) >= 2000 {
		t.Errorf("the instructions have %d bytes, and Claude Code cuts them at 2 KB", len(instructions))
	}
}

func TestGenerationIsReadOnlyUnlessItCanSave(t *testing.T) {
	chat := func(list []*mcp.Tool) *mcp.ToolAnnotations {
		return list[slices.IndexFunc(list, func(tool *mcp.Tool) bool { return tool.Name == "ollama_chat" })].Annotations
	}
	check.Equal(t, chat(listTools(t)).ReadOnlyHint, true)
	check.Equal(t, chat(everything(t)).ReadOnlyHint, false)
	check.Equal(t, *chat(listTools(t, "OLLAMA_ALLOW_CLOUD=true")).OpenWorldHint, true)
}
