package posts

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Filter picks posts. An empty field picks all.
type Filter struct {
	// From and To are a year, a month or a day, and are inclusive.
	From, To              string
	Category, Tag, Series string
}

// List is the newest of the posts that a Filter picks.
type List struct {
	Total int       `json:"total"`
	Posts []Summary `json:"posts"`
	// Undated counts the posts that were left out only because a period was given and they have no date.
	Undated int `json:"undated,omitempty"`
}

// List returns up to limit posts, newest first.
func (b *Blog) List(ctx context.Context, filter Filter, limit int) (List, error) {
	from, err := period("from", filter.From)
	if err != nil {
		return List{}, err
	}
	to, err := period("to", filter.To)
	if err != nil {
		return List{}, err
	}
	// As text, 2024-10 is before every day of that month, and 2024-10~ after.
	if to += "~"; from > to {
		return List{}, fmt.Errorf("from (%s) is after to (%s). Swap them", filter.From, filter.To)
	}
	site, err := b.site(ctx)
	if err != nil {
		return List{}, err
	}
	list := List{Posts: []Summary{}}
	for _, p := range site.posts {
		switch day := p.summary.Date; {
		case !named(p.categories, filter.Category) || !named(p.tags, filter.Tag) || !named(p.series, filter.Series):
		case day == "" && from+to != "~":
			list.Undated++
		case day >= from && day <= to:
			if list.Total++; list.Total <= limit {
				list.Posts = append(list.Posts, p.summary)
			}
		}
	}
	return list, nil
}

// named also knows a name of several words that was written as a string, and so was split.
func named(names []string, wanted string) bool {
	return wanted == "" || slices.ContainsFunc(names, func(name string) bool { return sameName(name, wanted) }) ||
		(len(names) > 1 && sameName(strings.Join(names, " "), wanted))
}

// period returns a year, month or day as 2024, 2024-04 or 2024-04-09.
func period(argument, text string) (string, error) {
	spelt := strings.Trim(strings.NewReplacer("/", "-", ".", "-", "年", "-", "月", "-").Replace(fold(text)), "- ")
	if spelt == "" {
		return "", nil
	}
	for _, form := range [][2]string{{"2006", "2006"}, {"2006-1", "2006-01"}, {"January 2006", "2006-01"}, {"Jan 2006", "2006-01"}} {
		if date, err := time.Parse(form[0], spelt); err == nil {
			return date.Format(form[1]), nil
		}
	}
	date, err := parseDate(text, time.UTC)
	if err != nil {
		return "", fmt.Errorf("%s must be a year, month or day: 2024, 2024-04 or 2024-04-09", argument)
	}
	return date.Format(time.DateOnly), nil
}
