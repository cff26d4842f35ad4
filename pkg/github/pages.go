package github

import (
	"context"
	"fmt"
	"net/url"
	"strings"
)

// pages gathers up to limit items, which itemsOf picks from each page. more is set if some were left.
func pages[P, T any](ctx context.Context, r *Repo, q request, limit int, itemsOf func(P) []T) (items []T, more bool, err error) {
	const mostPages = 30
	separator := "?"
	if strings.Contains(q.address, "?") {
		separator = "&"
	}
	q.address += fmt.Sprintf("%sper_page=%d", separator, pageSize)
	for range mostPages {
		page, answer, err := get[P](ctx, r, q)
		if err != nil {
			return nil, false, err
		}
		if items = append(items, itemsOf(page)...); len(items) >= limit || answer.next == "" {
			return items[:min(len(items), limit)], len(items) > limit || answer.next != "", nil
		}
		if next, err := url.Parse(answer.next); err != nil || !r.isAPI(next) {
			break
		}
		q.address = answer.next
	}
	return items, true, nil
}

// mostItems is the most that is read of any list, and all that GitHub gives of a pull request's files.
const mostItems = 3000

// whole gathers all of a list, and accounts for what is past mostItems.
func whole[P, T any](ctx context.Context, r *Repo, q request, noun string, itemsOf func(P) []T) ([]T, error) {
	items, more, err := pages(ctx, r, q, mostItems, itemsOf)
	if more {
		r.miss(fmt.Sprintf("the %s of %s after the first %d. See them on GitHub", noun, q.what, len(items)))
	}
	return items, err
}

// array is the itemsOf for a page that is a JSON array.
func array[T any](page []T) []T { return page }
