package connect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"mcpd/pkg/files"
)

const indent = "  "

// configuration is a client's file: JSON, perhaps with comments.
type configuration struct {
	file
	root hujson.Value
}

func (c Client) open() (configuration, error) {
	f, err := c.places.read(c.File)
	if err != nil {
		return configuration{}, err
	}
	config := configuration{file: f}
	text, lossy, err := files.Decode(f.content)
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	if lossy {
		err = errors.New("it is not UTF-8")
	}
	if err == nil {
		// The parser wants a line break after a final comment.
		config.root, err = hujson.Parse([]byte(strings.TrimSuffix(text, "\n") + "\n"))
	}
	if servers := config.root.Find("/" + c.key); err == nil && (!isObject(&config.root) || (servers != nil && !isObject(servers))) {
		err = fmt.Errorf("want an object, with an object for %q", c.key)
	}
	if err != nil {
		return configuration{}, fmt.Errorf("%s cannot be parsed, so it was left alone: %w. Mend it, or run this without --write and paste", c.File, err)
	}
	return config, nil
}

func isObject(value *hujson.Value) bool {
	_, ok := value.Value.(*hujson.Object)
	return ok
}

// entry returns mcpd's present entry, as far as it can be understood.
func (c configuration) entry(key string) (server Server) {
	if found := c.root.Find("/" + key + "/" + serverName); found != nil {
		plain := found.Clone()
		plain.Standardize()
		_ = json.Unmarshal(plain.Pack(), &server) // The backup has whatever does not fit.
	}
	return server
}

// install writes the file with mcpd's entry set.
func (c configuration) install(key string, server Server) (done []string, err error) {
	content, err := c.with(key, server)
	if err != nil {
		return nil, err
	}
	if shared := c.mode&0o077 != 0; shared && server.holdsToken() && !bytes.Equal(content, c.content) {
		c.mode &^= 0o077
		done = []string{"made " + c.path + " private, since it holds the token"}
	}
	wrote, err := c.replace(content)
	return append(wrote, done...), err
}

// with returns the file with mcpd's entry set, and every other byte as it was.
func (c configuration) with(key string, server Server) ([]byte, error) {
	entry, err := encode(server, indent+indent)
	if err != nil {
		return nil, err
	}
	value, err := hujson.Parse(entry)
	if err != nil {
		return nil, err
	}
	place := member(member(&c.root, key, 1), serverName, 2)
	keepClientsOwn(place, value.Value.(*hujson.Object))
	place.Value = value.Value
	content := c.root.Pack()
	if bytes.Contains(c.content, []byte("\r\n")) {
		content = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
	}
	return content, nil
}

// keepClientsOwn copies the members of an old entry that Server does not have, such as a timeout.
func keepClientsOwn(old *hujson.Value, into *hujson.Object) {
	if !isObject(old) {
		return
	}
	for _, m := range old.Value.(*hujson.Object).Members {
		if !slices.Contains([]string{"type", "command", "args", "env", "url", "headers"}, m.Name.Value.(hujson.Literal).String()) {
			m.Value.AfterExtra = nil // It would leave a comma at the end.
			into.Members = append(into.Members, m)
		}
	}
}

// member returns an object's member, which it adds as an empty object if need be.
func member(parent *hujson.Value, name string, depth int) *hujson.Value {
	object := parent.Value.(*hujson.Object)
	// Of two members with one name, clients take the last.
	for i, m := range slices.Backward(object.Members) {
		if m.Name.Value.(hujson.Literal).String() == name {
			return &object.Members[i].Value
		}
	}
	// Comments that came after the last member stay before the new one.
	before := slices.Concat(bytes.TrimRight(object.AfterExtra, " \t\n"), []byte("\n"+strings.Repeat(indent, depth)))
	object.AfterExtra = []byte("\n" + strings.Repeat(indent, depth-1))
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: before, Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: []byte(" "), Value: &hujson.Object{}},
	})
	return &object.Members[len(object.Members)-1].Value
}

func encode[T any](value T, prefix string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	err := encoder.Encode(value)
	return out.Bytes(), err
}
