package formula

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	weekday    = regexp.MustCompile(`(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? `)
	timeOfDay  = regexp.MustCompile(`,?[ T]\d\d?:\d\d.*$`)
	separators = strings.NewReplacer("/", " ", "-", " ", ". ", " ", ", ", " ", "年", " ", "月", " ", "日", "")
	// Dots need a long year or padding, to tell a date from a version such as 1.2.10.
	dateLayouts = []string{
		"2006 1 2", "2 1 2006", "1 2 2006", "2 1 06", "1 2 06", "2.1.2006", "2006.1.2", "02.01.06", "2006 01", "1 2006",
		"2 Jan 2006", "2 Jan 06", "Jan 2 2006", "2006 Jan 2", "Jan 2006", "Jan 06", "2 Jan", "2Jan2006",
		"2 January 2006", "January 2 2006", "January 2006",
	}
)

func isDate(text string) bool {
	text = timeOfDay.ReplaceAllString(weekday.ReplaceAllString(text, ""), "")
	text = strings.TrimSpace(separators.Replace(text))
	return slices.ContainsFunc(dateLayouts, func(layout string) bool {
		_, err := time.Parse(layout, text)
		return err == nil
	})
}

// checkNotDates refuses a column whose levels are mostly dates, unless factor asks
// for them. A category for each date would hide a trend, and could predict no other day.
func checkNotDates(n *node, levels []string) error {
	if n.isFactor() {
		return nil
	}
	const sample = 100
	var dates []string
	tried := 0
	for i := 0; i < len(levels); i += 1 + len(levels)/sample {
		if tried++; isDate(levels[i]) {
			dates = append(dates, levels[i])
		}
	}
	if 2*len(dates) <= tried {
		return nil
	}
	return n.errorf("%s holds dates, such as %q; for a trend give a number of days, or for a category for each date write factor(%v)",
		labelOf(n), dates[0], n)
}
