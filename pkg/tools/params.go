package tools

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"mcpd/pkg/config"
)

// Param is one argument of a tool, read from the tags of a struct field:
//
//	json      its name; without omitempty it is required
//	doc       its description in the tool list, where every byte costs tokens
//	help      a longer one for the reference page, if doc is not enough
//	enum      the allowed words, joined by commas
//	range     the least and the greatest number, joined by a comma
//	audit     "keep" puts its value in the audit log, and "count" its length; otherwise it stays out
//	needs     "saving" or "sources": the grant without which it does not exist
type Param struct {
	Name     string
	Required bool
	Schema   Schema
	Help     string

	field []int
	audit string
	needs need
}

// Schema is the part of JSON Schema that flat arguments need. Each has one type,
// since some clients mishandle a nullable one.
type Schema struct {
	Type        string     `json:"type"`
	Description string     `json:"description,omitempty"`
	Enum        []string   `json:"enum,omitempty"`
	Minimum     *float64   `json:"minimum,omitempty"`
	Maximum     *float64   `json:"maximum,omitempty"`
	Items       *Schema    `json:"items,omitempty"`
	Properties  Properties `json:"properties,omitzero"`
	Required    []string   `json:"required,omitempty"`
}

// Properties are an object's fields, in the order of their declaration.
type Properties []Param

// MarshalJSON writes them as an object, in that order.
func (p Properties) MarshalJSON() ([]byte, error) {
	fields := make([]string, len(p))
	for i, param := range p {
		schema, err := json.Marshal(param.Schema)
		if err != nil {
			return nil, err
		}
		fields[i] = strconv.Quote(param.Name) + ":" + string(schema)
	}
	return []byte("{" + strings.Join(fields, ",") + "}"), nil
}

func paramsOf(args reflect.Type) (params []Param) {
	for _, field := range reflect.VisibleFields(args) {
		if field.Anonymous {
			continue
		}
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		param := Param{Name: name, Required: options == "", Schema: schemaOf(field.Type), field: field.Index, audit: field.Tag.Get("audit")}
		param.Schema.Description, param.Help = field.Tag.Get("doc"), field.Tag.Get("help")
		if words := field.Tag.Get("enum"); words != "" {
			param.Schema.Enum = strings.Split(words, ",")
		}
		if least, greatest, ok := strings.Cut(field.Tag.Get("range"), ","); ok {
			param.Schema.Minimum, param.Schema.Maximum = bound(least), bound(greatest)
		}
		switch field.Tag.Get("needs") {
		case "saving":
			param.needs = needsSaving
		case "sources":
			param.needs = needsSources
		}
		params = append(params, param)
	}
	return params
}

func bound(text string) *float64 {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil
	}
	return &number
}

func schemaOf(t reflect.Type) Schema {
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Slice:
		return Schema{Type: "array", Items: new(schemaOf(t.Elem()))}
	case reflect.Struct:
		return objectOf(paramsOf(t))
	case reflect.Bool:
		return Schema{Type: "boolean"}
	case reflect.Int:
		return Schema{Type: "integer"}
	case reflect.Float64:
		return Schema{Type: "number"}
	default:
		return Schema{Type: "string"}
	}
}

func objectOf(params []Param) Schema {
	schema := Schema{Type: "object", Properties: append(Properties{}, params...)}
	for _, param := range params {
		if param.Required {
			schema.Required = append(schema.Required, param.Name)
		}
	}
	return schema
}

// granted returns the arguments that exist under the grants.
func granted(params []Param, grants *config.Grants) (kept []Param) {
	for _, param := range params {
		if param.needs.check(grants) == nil {
			kept = append(kept, param)
		}
	}
	return kept
}
