package posts

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"mcpd/internal/lazy"
)

// field is one key of front matter in any format, with its values as the author wrote them.
type field struct {
	key    string
	values []string
	isList bool
}

// nested are the tables whose keys count as the post's own: Zola's tags, and what a Hugo section hands down.
var nested = []string{"taxonomies", "cascade"}

// normalKey makes pubDate, pub_date and PubDate one key.
func normalKey(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
}

var bareHeader = lazy.Regexp(`(?i)^(?:title|date|draft|status):[ \t]`)

// splitFrontMatter returns nil fields if there is no front matter. Whatever looks
// like some and cannot be read is an error, since it may say that the post is a draft.
func splitFrontMatter(text string) (fields []field, body string, err error) {
	text = strings.TrimLeft(text, " \t\n")
	// A linter's or a licence's comment may come first.
	for strings.HasPrefix(text, "<!--") && strings.Contains(text, "-->") {
		_, text, _ = strings.Cut(text, "-->")
		text = strings.TrimLeft(text, " \t\n")
	}
	opener, rest, _ := strings.Cut(text, "\n")
	switch opener = strings.TrimSpace(opener); {
	case strings.HasPrefix(opener, "+++"):
		return parseBlock(rest, parseTOML, "+++")
	case opener == "---toml":
		return parseBlock(rest, parseTOML, "---")
	case strings.HasPrefix(opener, "---"):
		return parseBlock(rest, parseYAML, "---", "...")
	case opener == "{" || strings.HasPrefix(strings.ReplaceAll(opener, " ", ""), `{"`):
		return parseJSON(text)
	case bareHeader().MatchString(opener):
		// Hexo and Pelican need no opening line.
		return parseBlock(text+"\n\n", parseYAML, "---", "")
	}
	return nil, text, nil
}

func parseBlock(text string, parse func(string) ([]field, error), closers ...string) ([]field, string, error) {
	end := 0
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimRight(line, " \t\n"); slices.Contains(closers, trimmed) {
			// The blank line stands for the opener, so that an error has the file's line number.
			fields, err := parse("\n" + text[:end])
			if err != nil {
				err = fmt.Errorf("its front matter is malformed: %w", err)
			}
			return append([]field{}, fields...), text[end+len(line):], err
		}
		end += len(line)
	}
	return nil, "", fmt.Errorf("its front matter is not closed by a line of %s", closers[0])
}

func parseYAML(text string) ([]field, error) {
	// A node keeps a date as it was written, and keeps both of two equal keys.
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 {
		return nil, err
	}
	if document.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("want key: value lines")
	}
	return yamlFields(document.Content[0]), nil
}

func yamlFields(mapping *yaml.Node) (fields []field) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		f, items := field{key: normalKey(pair[0].Value)}, pair[1:]
		if f.isList = pair[1].Kind == yaml.SequenceNode; f.isList {
			items = pair[1].Content
		}
		for _, item := range items {
			if item.Alias != nil && item.Alias.Kind == yaml.ScalarNode {
				item = item.Alias
			}
			switch {
			case item.Kind == yaml.MappingNode && slices.Contains(nested, f.key):
				fields = append(fields, yamlFields(item)...)
			case item.Kind != yaml.ScalarNode:
				f.values = append(f.values, aTable)
			case item.Tag != "!!null":
				f.values = append(f.values, item.Value)
			}
		}
		fields = append(fields, f)
	}
	return fields
}

// aTable stands for a value with keys of its own, which is no date, boolean or name.
const aTable = "{…}"

func parseTOML(text string) ([]field, error) {
	var table map[string]any
	err := toml.Unmarshal([]byte(text), &table)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	return tableFields(table), err
}

func parseJSON(text string) ([]field, string, error) {
	var table map[string]any
	decoder := json.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&table); err != nil {
		return nil, "", fmt.Errorf("its JSON front matter is malformed: %w", err)
	}
	return append([]field{}, tableFields(table)...), text[decoder.InputOffset():], nil
}

func tableFields(table map[string]any) (fields []field) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		f := field{key: normalKey(key)}
		var items []any
		if items, f.isList = table[key].([]any); !f.isList {
			items = []any{table[key]}
		}
		for _, item := range items {
			switch item := item.(type) {
			case nil:
			case map[string]any:
				if f.values = append(f.values, aTable); slices.Contains(nested, f.key) {
					fields = append(fields, tableFields(item)...)
				}
			case time.Time:
				f.values = append(f.values, item.Format(time.RFC3339))
			default:
				f.values = append(f.values, fmt.Sprint(item))
			}
		}
		fields = append(fields, f)
	}
	return fields
}
