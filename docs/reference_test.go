// Package docs keeps the reference pages in step with the code.
package docs

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"mcpd/internal/check"
	"mcpd/internal/golden"
	"mcpd/pkg/config"
	"mcpd/pkg/tools"
)

const marker = "<!-- The rest is generated from the code by `make generate`. -->\n"

// checkPage compares the part of a page below the marker.
func checkPage(t *testing.T, page, generated string) {
	t.Helper()
	written, _, _ := strings.Cut(check.Read(t, page), marker)
	golden.Check(t, page, written+marker+generated)
}

func TestSettingsPage(t *testing.T) {
	var page strings.Builder
	for _, group := range config.Reference() {
		fmt.Fprintf(&page, "\n## %s\n\n| Setting | Default | Meaning |\n| --- | --- | --- |\n", group.Title)
		for _, setting := range group.Settings {
			name, fallback := "`"+setting.Name+"`", cmp.Or(setting.Unset, "none")
			if setting.Secret {
				name += " (secret)"
			}
			if setting.Default != "" {
				fallback = "`" + setting.Default + "`"
			}
			fmt.Fprintf(&page, "| %s | %s | %s |\n", name, fallback, setting.Meaning)
		}
	}
	checkPage(t, "settings.md", page.String())
}

func TestToolsPage(t *testing.T) {
	var page strings.Builder
	page.WriteString("\n## Other sources\n\n| Entry of `files` | Text |\n| --- | --- |\n")
	for _, kind := range tools.SourceKinds() {
		fmt.Fprintf(&page, "| `%s` | %s |\n", kind.Form, kind.Meaning)
	}
	for _, tool := range tools.All() {
		fmt.Fprintf(&page, "\n## `%s`\n\n%s\n", tool.Name, tool.Description)
		if len(tool.Params) > 0 {
			page.WriteString("\n| Argument | Value | Notes |\n| --- | --- | --- |\n")
		}
		for _, param := range tool.Params {
			name := "`" + param.Name + "`"
			if param.Required {
				name += " (required)"
			}
			notes := strings.NewReplacer("*", `\*`, "|", `\|`).Replace(cmp.Or(param.Help, param.Schema.Description))
			fmt.Fprintf(&page, "| %s | %s | %s |\n", name, param.Schema.InWords(), notes)
		}
	}
	checkPage(t, "tools.md", page.String())
}
