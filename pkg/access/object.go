package access

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
)

// object is a JSON object whose fields pass through as they came, known to us or not.
type object map[string]json.RawMessage

// with returns a copy that has the value at a path of keys. Objects on the way are made if they are missing.
func (o object) with(value json.RawMessage, path ...string) object {
	changed := object{}
	maps.Copy(changed, o)
	if len(path) > 1 {
		inner, _ := decode[object](o[path[0]]) // What is not an object is replaced.
		value = encode(inner.with(value, path[1:]...))
	}
	changed[path[0]] = value
	return changed
}

// without returns a copy that lacks some fields.
func (o object) without(keys ...string) object {
	rest := maps.Clone(o)
	for _, key := range keys {
		delete(rest, key)
	}
	return rest
}

// encode is for values that are known to have a JSON form.
func encode[T any](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(out.Bytes())
}

// decode keeps numbers exact.
func decode[T any](raw json.RawMessage) (value T, err error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return value, fmt.Errorf("the API's answer has an unknown form (%w). Check CLOUDFLARE_BASE_URL, or use the dashboard", err)
	}
	return value, nil
}
