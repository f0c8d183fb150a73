package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrDateOrder matches the error for dates such as 01/02/2024, in a column where
// none shows which part is the day, and for a year of two digits. See [Options].DateOrder.
var ErrDateOrder = errors.New("the order of day and month is unclear")

// DateOrder says how to read a date such as 01/02/2024.
type DateOrder int

// The zero DateOrder leaves it to the column's other dates.
const (
	DayFirst DateOrder = iota + 1
	MonthFirst
)

const secondsPerDay = 24 * 60 * 60

// Days makes a column of dates from days since 1970-01-01, in which NaN marks a
// missing value. It keeps the slice, which must not change afterwards.
func Days(name string, days []float64) *Column {
	c := &Column{name: name, values: days, wordOf: make([]int32, len(days)), numeric: true, dates: true}
	var labels dictionary
	for row, day := range days {
		if !math.IsNaN(day) {
			moment := time.Unix(int64(math.Round(day*secondsPerDay)), 0).UTC()
			c.wordOf[row] = labels.add(strings.TrimSuffix(moment.Format(time.DateTime), midnight))
		}
	}
	c.words = labels.words
	return c
}

const midnight = " 00:00:00"

// IsDate reports whether the column holds dates. Its numbers are then days since
// 1970-01-01 in UTC, as R's are, and its labels are the dates as they were written.
func (c *Column) IsDate() bool { return c.dates }

var (
	weekday        = regexp.MustCompile(`(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? `)
	dateSeparators = strings.NewReplacer("/", " ", "-", " ", ", ", " ", "年", " ", "月", " ", "日", "")
	orderedLayouts = map[DateOrder]string{DayFirst: "2 1 2006", MonthFirst: "1 2 2006"}
	fullLayouts    = []string{
		"2006 1 2", "2.1.2006", "2. 1. 2006", "2006.1.2", "2006. 1. 2.", "2006 01", "1 2006", "2 Jan 2006", "2. Jan 2006",
		"Jan 2 2006", "Jan. 2 2006", "2006 Jan 2", "Jan 2006", "2Jan2006", "2 January 2006", "2. January 2006", "January 2 2006", "January 2006",
	}
	// These lack a century. Dots need padding, to tell a date from a version such as 1.2.10.
	shortLayouts = map[DateOrder][]string{DayFirst: {"2 1 06", "02.01.06", "2 Jan 06"}, MonthFirst: {"1 2 06", "2 Jan 06"}}
	// Jan-24 may be a month of 2024, or a day of some year.
	vagueLayouts = []string{"Jan 06", "2 Jan"}
	clockLayouts = []string{
		"15:04:05", "15:04", "15:04:05Z07:00", "15:04Z07:00", "15:04:05Z0700", "15:04:05Z07", "3:04:05PM", "3:04PM",
	}
)

// A calendar reads dates in some layouts, and tries first those that fitted last.
type calendar struct{ dates, clocks []string }

func newCalendar(layouts ...[]string) calendar {
	return calendar{slices.Concat(layouts...), slices.Clone(clockLayouts)}
}

// days is NaN for text that is no date.
func (c calendar) days(text string) float64 {
	seconds := int64(0)
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		start := strings.LastIndexAny(text[:colon], " T")
		written := strings.ToUpper(strings.Join(strings.Fields(text[start+1:]), ""))
		clock, ok := parseInAny(c.clocks, strings.TrimSuffix(written, "UTC"))
		if !ok || start < 0 {
			return math.NaN()
		}
		seconds = clock.Unix() - time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
		text = strings.TrimRight(text[:start], ", ")
	}
	text = text[len(weekday.FindString(text)):]
	date, ok := parseInAny(c.dates, strings.TrimSpace(dateSeparators.Replace(text)))
	if !ok {
		return math.NaN()
	}
	return float64(date.Unix()+seconds) / secondsPerDay
}

func parseInAny(layouts []string, text string) (time.Time, bool) {
	for i, layout := range layouts {
		if moment, err := time.Parse(layout, text); err == nil {
			layouts[0], layouts[i] = layout, layouts[0]
			return moment, true
		}
	}
	return time.Time{}, false
}

// mostlyDates judges from a sample. A stray word must not turn dates into categories.
func mostlyDates(words []string) bool {
	const sample = 100
	every := newCalendar(fullLayouts, shortLayouts[DayFirst], shortLayouts[MonthFirst], vagueLayouts,
		[]string{orderedLayouts[DayFirst], orderedLayouts[MonthFirst]})
	lead := 0
	for i := 0; i < len(words); i += 1 + len(words)/sample {
		if math.IsNaN(every.days(words[i])) {
			lead--
		} else {
			lead++
		}
	}
	return lead > 0
}

var season = regexp.MustCompile(`^\d\d(\d\d)[-/](\d\d)$`)

// areSeasons reports whether each of several words spans two years, as 2009-10 and 2010-11 do.
// Alone, either could be a month.
func areSeasons(words []string) bool {
	return len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool {
		years := season.FindStringSubmatch(word)
		if years == nil {
			return true
		}
		first, _ := strconv.Atoi(years[1])
		return fmt.Sprintf("%02d", (first+1)%100) != years[2]
	})
}

// daysOf reads the words in one order, up to the first that is no date in it, and reports whether the order played a part.
func daysOf(words []string, order DateOrder, short []string) (days []float64, ordered bool) {
	in := newCalendar(fullLayouts, short, []string{orderedLayouts[order]})
	for _, word := range words {
		day := in.days(word)
		if math.IsNaN(day) {
			return days, true
		}
		days = append(days, day)
		ordered = ordered || in.dates[0] == orderedLayouts[order]
	}
	return days, ordered
}

// readDates gives a column of dates its numbers, or else the reason why it has none.
func (c *Column) readDates(order DateOrder) {
	c.numeric, c.dates = true, true
	days, ordered := daysOf(c.words, max(order, DayFirst), shortLayouts[order])
	other := days
	if order == 0 && ordered {
		other, _ = daysOf(c.words, MonthFirst, nil)
	}
	if len(other) > len(days) {
		days, other = other, days
	}
	if len(days) < len(c.words) {
		c.doubt = c.errorInWord(len(days), notADate(c.words[len(days)], order))
		return
	}
	for i := range other {
		if len(other) == len(days) && other[i] != days[i] {
			c.doubt = c.errorInWord(i, fmt.Errorf("%w in %q", ErrDateOrder, c.words[i]))
			return
		}
	}
	if row := c.firstPlainNumber(func(float64) bool { return true }); row >= 0 {
		c.doubt = c.errorAt(row, fmt.Errorf("%s is a number among dates", c.Text(row)))
		return
	}
	c.setWordValues(days)
}

func notADate(word string, order DateOrder) error {
	if order == 0 && !math.IsNaN(newCalendar(shortLayouts[DayFirst], shortLayouts[MonthFirst]).days(word)) {
		return fmt.Errorf("%q has no century; write the year in full, or give the order of its parts, and it is taken from 1969 to 2068%.0w", word, ErrDateOrder)
	}
	if !math.IsNaN(newCalendar(vagueLayouts).days(word)) {
		return fmt.Errorf("%q %w of days, since its year is not written in full", word, ErrNotNumber)
	}
	return fmt.Errorf("%.60q %w, or a date like the column's others", word, ErrNotNumber)
}
