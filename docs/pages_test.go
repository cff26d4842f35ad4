package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mcpd/internal/check"
)

func TestLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("*.md")
	check.OK(t, err)
	readme := check.Read(t, "../README.md")
	for _, page := range pages {
		check.Has(t, readme, "(docs/"+page+")")
	}
	for _, page := range append(pages, "../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`).FindAllStringSubmatch(check.Read(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil || (link[2] != "" && !hasHeading(check.Read(t, target), link[2])) {
				t.Errorf("%s links to %s%s, which is not there", page, link[1], link[2])
			}
		}
	}
}

func hasHeading(page, anchor string) bool {
	for line := range strings.Lines(page) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(line), "")
		if line[0] == '#' && "#"+strings.ReplaceAll(strings.TrimSpace(words), " ", "-") == anchor {
			return true
		}
	}
	return false
}
