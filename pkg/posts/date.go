package posts

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"mcpd/internal/lazy"
)

var (
	yearFirst  = lazy.Regexp(`^(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?(?: ?\([月火水木金土日](?:曜日?)?\))?`)
	digitsOnly = lazy.Regexp(`^(\d{4})(\d\d)(\d\d)$`)
	kanjiClock = lazy.Regexp(`^ ?(\d\d?)時(?:(\d\d?)分)?(?:(\d\d?)秒)?`)
	yearLast   = lazy.Regexp(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})`)
	namedMonth = lazy.Regexp(`^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?` +
		`(?:([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?|(\d\d?)(?:st|nd|rd|th)?[ -]([a-z]{3,9})\.?),?[ -](\d{4})`)
	timeOfDay = lazy.Regexp(`^(?:[t, ]+(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)?)? ?(z|utc|gmt)?(?:([+-])(\d\d?):?(\d\d)?)?(?: ?\(?([a-z]{3,4})\)?)?$`)
	// datedName is the start of Jekyll's 2013-05-06-title.
	datedName = lazy.Regexp(`^\d{4}-\d\d?-\d\d?[-_]`)
	datedPath = lazy.Regexp(`(?:^|/)(\d{4}[-/]\d\d?[-/]\d\d?)(?:[-_/.T]|$)`)

	errNotADate = errors.New("is not a date. Write 2024-04-09, with a time and an offset if you like")
)

// parseDate reads the spellings that people use. One with no offset is in the given zone.
func parseDate(text string, zone *time.Location) (time.Time, error) {
	year, month, day, rest, err := parseDay(fold(text))
	if err != nil {
		return time.Time{}, err
	}
	if found := kanjiClock().FindStringSubmatch(rest); found != nil {
		rest = fmt.Sprintf(" %d:%02d:%02d%s", number(found[1]), number(found[2]), number(found[3]), rest[len(found[0]):])
	}
	clock := timeOfDay().FindStringSubmatch(rest)
	if clock == nil {
		return time.Time{}, errNotADate
	}
	hour, minute, second := number(clock[1]), number(clock[2]), number(clock[3])
	if clock[4] != "" && hour <= 12 {
		if hour %= 12; clock[4] == "pm" {
			hour += 12
		}
	}
	if clock[5]+clock[6] != "" {
		zone = time.FixedZone("", number(clock[6]+"1")*(number(clock[7])*3600+number(clock[8])*60))
	}
	// An abbreviation such as CST can mean several zones, so the site's own is assumed.
	date := time.Date(year, time.Month(month), day, hour, minute, second, 0, zone)
	if noon := time.Date(year, time.Month(month), day, 12, 0, 0, 0, time.UTC); int(noon.Month()) != month || hour > 23 || minute > 59 || second > 59 {
		return time.Time{}, errors.New("is not in the calendar")
	}
	if date.Day() != day {
		date = date.Add(time.Hour) // That midnight was skipped for summer time.
	}
	return date, nil
}

func parseDay(text string) (year, month, day int, rest string, err error) {
	text = digitsOnly().ReplaceAllString(text, "$1-$2-$3")
	if found := yearFirst().FindStringSubmatch(text); found != nil {
		return number(found[1]), number(found[2]), number(found[3]), text[len(found[0]):], nil
	}
	if found := namedMonth().FindStringSubmatch(text); found != nil {
		for m := time.January; m <= time.December; m++ {
			if strings.HasPrefix(strings.ToLower(m.String()), found[1]+found[4]) {
				return number(found[5]), int(m), number(found[2] + found[3]), text[len(found[0]):], nil
			}
		}
	}
	if found := yearLast().FindStringSubmatch(text); found != nil {
		a, b := number(found[1]), number(found[2])
		if a != b && max(a, b) <= 12 {
			return 0, 0, 0, "", errors.New("could have the day or the month first. Write the year first, as in 2024-04-09")
		}
		return number(found[3]), min(a, b), max(a, b), text[len(found[0]):], nil
	}
	return 0, 0, 0, "", errNotADate
}

// number reads digits that a pattern has matched. None is 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// dateInPath returns the date in the first path that has one, or the zero time.
func dateInPath(zone *time.Location, paths ...string) (time.Time, error) {
	for _, path := range paths {
		if found := datedPath().FindStringSubmatch(path); found != nil {
			date, err := parseDate(found[1], zone)
			if err != nil {
				err = fmt.Errorf("the date in its path, %s, %w", found[1], err)
			}
			return date, err
		}
	}
	return time.Time{}, nil
}
