package posts

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// frontMatter is what a post says of itself, whichever generator it was written for.
type frontMatter struct {
	title, description, slug string
	// link is its own address or path on the site.
	link                     string
	tags, categories, series []string
	draft                    bool
	// date is the day and time as the author wrote them, in the author's offset. It is zero if there is none.
	date time.Time
	// from and until bound the time in which it is published. Either may be zero.
	from, until time.Time
}

// dateKeys are in order of preference for the post's day. All of them can schedule it.
var dateKeys = []string{"date", "pubdate", "pubdatetime", "publishdate", "publishedat", "publisheddate", "datepublished", "published", "createdat", "created"}

func (m *frontMatter) read(fields []field, rel string, zone *time.Location) error {
	var problems []error
	dateRank := len(dateKeys)
	for _, f := range fields {
		value := strings.TrimSpace(strings.Join(f.values, " "))
		if value == "" || m.readName(f, value) {
			continue
		}
		isFlag, err := m.readFlag(f.key, value)
		rank, expires := slices.Index(dateKeys, f.key), f.key == "expirydate" || f.key == "unpublishdate"
		if !isFlag && (rank >= 0 || expires) {
			var date time.Time
			switch date, err = parseDate(value, zone); {
			case expires:
				m.until = date
			case rank < dateRank:
				m.date, dateRank = date, rank
				fallthrough
			default:
				m.from = later(m.from, date)
			}
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("its %s, %.40q, %w", f.key, value, err))
		}
	}
	if m.date.IsZero() && problems == nil {
		var err error
		m.date, err = dateInPath(zone, m.link, rel)
		m.from, problems = m.date, append(problems, err)
	}
	return errors.Join(problems...)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// readName reports whether the field is one of those that name or describe the post.
func (m *frontMatter) readName(f field, value string) bool {
	value = strings.Join(strings.Fields(value), " ")
	switch f.key {
	case "title":
		m.title = value
	case "description", "summary", "excerpt":
		m.description += " " + value
	case "slug":
		m.slug = value
	case "url", "permalink", "path":
		m.link = value
	case "tags", "topics":
		m.tags = append(m.tags, f.names(true)...)
	case "tag":
		m.tags = append(m.tags, f.names(false)...)
	case "categories", "category":
		m.categories = append(m.categories, f.names(f.key == "categories")...)
	case "series":
		m.series = append(m.series, f.names(false)...)
	default:
		return false
	}
	return true
}

// names splits a list that was written as one string: at commas, or else, as Jekyll does for a plural key, at spaces.
func (f field) names(atSpaces bool) (names []string) {
	values := f.values
	if !f.isList {
		if values = strings.FieldsFunc(values[0], func(r rune) bool { return r == ',' || r == '、' }); len(values) == 1 && atSpaces {
			values = strings.Fields(values[0])
		}
	}
	for _, name := range values {
		if name = strings.Join(strings.Fields(name), " "); name != "" && name != aTable {
			names = append(names, name)
		}
	}
	return names
}

// readFlag reports whether the field is one that can hold a post back. Any one of them is enough.
func (m *frontMatter) readFlag(key, value string) (isFlag bool, err error) {
	value = strings.ToLower(value)
	yes, no := slices.Contains([]string{"true", "yes", "on", "1"}, value), slices.Contains([]string{"false", "no", "off", "0"}, value)
	switch key {
	case "draft", "isdraft", "private", "headless", "ignorepublish":
		m.draft = m.draft || yes
	case "publish":
		m.draft = m.draft || no
	case "published":
		// For Hugo it is a date.
		m.draft = m.draft || no
		return yes || no, nil
	case "status", "visibility":
		m.draft = m.draft || slices.Contains([]string{"draft", "private", "hidden", "unpublished", "pending", "wip", "trash"}, value)
		return true, nil
	default:
		return false, nil
	}
	if !yes && !no {
		return true, errors.New("is neither true nor false")
	}
	return true, nil
}
