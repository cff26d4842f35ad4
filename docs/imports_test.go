package docs

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"mcpd/internal/check"
)

// layers is the order in architecture.md. A package may import only those of earlier layers, and its own subpackages.
var layers = [][]string{
	{"lazy", "tokens", "progress", "store", "netfault"},
	{"audit", "redact", "files", "jobs", "ollama"},
	{"source", "connect"},
	{"delegate", "posts", "diff", "database"},
	{"git"},
	{"github"},
	{"review", "config"},
	{"tools", "auth", "access", "cli"},
	{"server"},
	{"remote"},
	{"mcpd", "mcpctl", "accessctl"},
}

// libraries says which packages may know of MCP, and which of the command line.
var libraries = map[string][]string{
	"github.com/modelcontextprotocol/go-sdk/mcp": {"server", "remote"},
	"github.com/spf13/cobra":                     {"cli", "mcpd", "mcpctl", "accessctl"},
}

func TestImportsPointOneWay(t *testing.T) {
	// mcpd/pkg/database/postgres counts as database.
	nameOf := func(path string) string { return strings.Split(path, "/")[2] }
	layerOf := func(name string) int {
		at := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) })
		if at < 0 {
			t.Errorf("%s is in no layer", name)
		}
		return at
	}
	listing, err := exec.Command("go", "list", "-deps", "-f", `{{if .Module}}{{if .Module.Main}}{{.ImportPath}} {{join .Imports " "}}{{end}}{{end}}`, "mcpd/cmd/...").Output()
	check.OK(t, err)
	check.Has(t, string(listing), "mcpd/pkg/tools ")
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		name := nameOf(paths[0])
		for _, imported := range paths[1:] {
			if users, restricted := libraries[imported]; restricted && !slices.Contains(users, name) {
				t.Errorf("%s must not know of %s", paths[0], imported)
			}
			if strings.HasPrefix(imported, "mcpd/") && nameOf(imported) != name && layerOf(nameOf(imported)) >= layerOf(name) {
				t.Errorf("%s must not import %s", paths[0], imported)
			}
		}
	}
}
