package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"mcpd/pkg/config"
)

// arguments are a call's arguments as they came.
type arguments map[string]json.RawMessage

// ErrNotAnObject refuses arguments that cannot be read at all.
var ErrNotAnObject = errors.New(`the arguments must be a JSON object, such as {"name":"value"}`)

func parseArguments(raw json.RawMessage) (given arguments, err error) {
	if len(raw) > 0 && json.Unmarshal(coerce(raw, Schema{Type: "object"}), &given) != nil {
		return nil, ErrNotAnObject
	}
	return given, nil
}

// bind checks the arguments and stores them in the fields of a struct.
func bind(into reflect.Value, params []Param, given arguments, grants *config.Grants) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.ContainsFunc(params, func(p Param) bool { return p.Name == name }) {
			return fmt.Errorf("there is no argument %.40q. The arguments are: %s", name, namesOf(granted(params, grants)))
		}
	}
	for _, param := range params {
		field := into.FieldByIndex(param.field)
		if raw, ok := given[param.Name]; ok {
			decoder := json.NewDecoder(bytes.NewReader(coerce(raw, param.Schema)))
			decoder.DisallowUnknownFields()
			if decoder.Decode(field.Addr().Interface()) != nil {
				return fmt.Errorf("%s must be %s", param.Name, param.Schema.InWords())
			}
		}
		if err := param.check(field, grants); err != nil {
			return err
		}
	}
	return nil
}

// check takes an empty value as none, since some clients fill in every field.
func (p Param) check(field reflect.Value, grants *config.Grants) error {
	empty := field.IsZero() || (field.Kind() == reflect.Slice && field.Len() == 0) ||
		(field.Kind() == reflect.String && strings.TrimSpace(field.String()) == "")
	switch {
	case empty && p.Required:
		return fmt.Errorf("%s is required, and must not be empty", p.Name)
	case empty:
		return nil
	}
	if err := p.needs.check(grants); err != nil {
		return fmt.Errorf("%s is refused, since %w", p.Name, err)
	}
	if !p.Schema.admits(reflect.Indirect(field)) {
		return fmt.Errorf("%s must be %s", p.Name, p.Schema.InWords())
	}
	return nil
}

func (s Schema) admits(value reflect.Value) bool {
	if s.Enum != nil {
		return slices.Contains(s.Enum, value.String())
	}
	if s.Minimum == nil {
		return true
	}
	number := value.Convert(reflect.TypeFor[float64]()).Float()
	return number >= *s.Minimum && (s.Maximum == nil || number <= *s.Maximum)
}

// InWords describes the values that the schema allows.
func (s Schema) InWords() string {
	switch {
	case s.Enum != nil:
		return "one of: " + strings.Join(s.Enum, ", ")
	case s.Items != nil:
		return "an array, each item " + s.Items.InWords()
	case s.Properties != nil:
		return "an object with " + namesOf(s.Properties)
	}
	words := "a " + strings.Replace(s.Type, "integer", "whole number", 1)
	switch {
	case s.Maximum != nil:
		return fmt.Sprintf("%s from %v to %v", words, *s.Minimum, *s.Maximum)
	case s.Minimum != nil:
		return fmt.Sprintf("%s of at least %v", words, *s.Minimum)
	}
	return words
}

func namesOf(params []Param) string {
	names := make([]string, len(params))
	for i, param := range params {
		names[i] = param.Name
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// coerce mends what connectors do to values: arrays, numbers and booleans sent
// as strings, a number sent for a string, and one item sent for an array.
func coerce(raw json.RawMessage, schema Schema) json.RawMessage {
	raw = bytes.TrimSpace(raw)
	var text string
	switch {
	case len(raw) == 0 || string(raw) == "null":
		return json.RawMessage("null")
	case schema.Type == "string" && (raw[0] == '-' || (raw[0] >= '0' && raw[0] <= '9')):
		return json.RawMessage(`"` + string(raw) + `"`)
	case schema.Type == "string":
		return raw
	case raw[0] == '"' && json.Unmarshal(raw, &text) == nil:
		if text = strings.TrimSpace(text); text == "" {
			return json.RawMessage("null")
		}
		if schema.Type == "boolean" {
			text = strings.ToLower(text)
		}
		// A path such as [id].tsx or 2024 is no JSON array, and stays a string.
		if json.Valid([]byte(text)) && (schema.Type != "array" || text[0] == '[' || text[0] == '{') {
			raw = json.RawMessage(text)
		}
	}
	if schema.Type == "array" && raw[0] != '[' {
		return slices.Concat([]byte("["), raw, []byte("]"))
	}
	if schema.Type == "integer" {
		if number, err := strconv.ParseFloat(string(raw), 64); err == nil && number == math.Trunc(number) {
			return strconv.AppendFloat(nil, number, 'f', 0, 64)
		}
	}
	return raw
}
