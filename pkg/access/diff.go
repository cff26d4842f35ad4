package access

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Difference is one value that is not the same in two versions of an application. A nil side lacks it.
type Difference struct {
	Field string          `json:"field"`
	Old   json.RawMessage `json:"old,omitempty"`
	New   json.RawMessage `json:"new,omitempty"`
}

func (d Difference) String() string {
	switch {
	case d.Old == nil:
		return fmt.Sprintf("+ %s: %s", d.Field, d.New)
	case d.New == nil:
		return fmt.Sprintf("- %s: %s", d.Field, d.Old)
	}
	return fmt.Sprintf("~ %s: %s -> %s", d.Field, d.Old, d.New)
}

// bookkeeping fields change by themselves.
var bookkeeping = []string{"created_at", "updated_at", "app_count"}

// compare lists the differences between two JSON values. The order of a list of strings, or of policies, plays no part.
func compare(field string, before, after json.RawMessage) (found []Difference) {
	before, after = normal(before), normal(after)
	switch kinds := kindOf(before) + kindOf(after); {
	case sameValue(field, before, after):
	case kinds == "{{" || kinds == "{":
		old, _ := decode[object](before) // A side that is missing has no fields.
		now, _ := decode[object](after)
		keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			if !slices.Contains(bookkeeping, key) {
				found = append(found, compare(strings.TrimPrefix(field+"."+key, "."), old[key], now[key])...)
			}
		}
	case kinds == "[[" || kinds == "[":
		return compareLists(field, before, after)
	default:
		return []Difference{{field, before, after}}
	}
	return found
}

func compareLists(field string, before, after json.RawMessage) (found []Difference) {
	old, _ := decode[[]json.RawMessage](before) // A side that is missing has no items.
	now, _ := decode[[]json.RawMessage](after)
	for _, item := range old {
		at := slices.IndexFunc(now, func(other json.RawMessage) bool { return identityOf(other) == identityOf(item) })
		if at < 0 {
			found = append(found, Difference{Field: field, Old: item})
			continue
		}
		found = append(found, compare(fmt.Sprintf("%s[%s]", field, identityOf(item)), item, now[at])...)
		now = slices.Delete(now, at, at+1)
	}
	for _, item := range now {
		found = append(found, Difference{Field: field, New: item})
	}
	return found
}

// identityOf pairs the items of two lists: a policy by its ID, a destination by its URI, and anything else by all of it.
func identityOf(item json.RawMessage) string {
	fields, _ := decode[object](item) // A string has none.
	return cmp.Or(string(fields["id"]), string(fields["uri"]), string(item))
}

// normal gives equal values equal bytes, and null none.
func normal(raw json.RawMessage) json.RawMessage {
	value, err := decode[any](raw)
	if err != nil || value == nil {
		return nil
	}
	return encode(value)
}

func kindOf(raw json.RawMessage) string { return string(raw[:min(len(raw), 1)]) }

// sameValue takes 15m and 15m0s as one duration.
func sameValue(field string, before, after json.RawMessage) bool {
	if !strings.HasSuffix(field, "_duration") && !strings.HasSuffix(field, "_lifetime") {
		return string(before) == string(after)
	}
	old, badOld := time.ParseDuration(strings.Trim(string(before), `"`))
	now, badNow := time.ParseDuration(strings.Trim(string(after), `"`))
	return string(before) == string(after) || (badOld == nil && badNow == nil && old == now)
}
