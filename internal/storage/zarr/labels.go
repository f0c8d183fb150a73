package zarr

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// timeUnits are those in which xarray counts dates and durations.
var timeUnits = map[string]time.Duration{
	"days": 24 * time.Hour, "hours": time.Hour, "minutes": time.Minute, "seconds": time.Second,
	"milliseconds": time.Millisecond, "microseconds": time.Microsecond, "nanoseconds": time.Nanosecond,
}

// Labels is like [Reader.Texts] for a coordinate of xarray's, which stores booleans, dates
// and durations as numbers. They become "True", "2024-01-31" and "7 days".
func (r *Reader) Labels() ([]string, error) {
	texts, err := r.Texts()
	if err != nil || r.Type.Size() == 0 {
		return texts, err
	}
	units, _ := r.attributes.Units.(string)
	unit, epoch, _ := strings.Cut(units, " since ")
	switch {
	case r.Type == Bool || r.attributes.Type == "bool":
		for i, text := range texts {
			if texts[i] = "True"; text == "0" {
				texts[i] = "False"
			}
		}
	case timeUnits[unit] != 0:
		if dates, ok := r.dates(texts, timeUnits[unit], epoch); ok {
			return dates, nil
		}
		for i := range texts {
			texts[i] += " " + units
		}
	}
	return texts, nil
}

// dates reads counts of a unit from an epoch. It leaves out the time of day if that is midnight in all.
func (r *Reader) dates(counts []string, unit time.Duration, epoch string) ([]string, bool) {
	start, ok := parseEpoch(epoch)
	if !ok || !slices.Contains([]any{nil, "proleptic_gregorian", "gregorian", "standard"}, r.attributes.Calendar) {
		return nil, false
	}
	const midnight = "T00:00:00"
	dates, allAtMidnight := make([]string, len(counts)), true
	for i, count := range counts {
		dates[i] = "NaT" // NumPy's name for a missing date
		if date, ok := addCount(start, count, unit); ok {
			dates[i] = date.Format("2006-01-02T15:04:05.999999999")
			allAtMidnight = allAtMidnight && strings.HasSuffix(dates[i], midnight)
		}
	}
	for i := 0; i < len(dates) && allAtMidnight; i++ {
		dates[i] = strings.TrimSuffix(dates[i], midnight)
	}
	return dates, true
}

func parseEpoch(text string) (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, time.DateTime, time.DateTime + "Z07:00"} {
		if epoch, err := time.Parse(layout, strings.Replace(text, "T", " ", 1)); err == nil {
			return epoch.UTC(), true
		}
	}
	return time.Time{}, false
}

// addCount goes by seconds, since a time.Duration spans only 292 years.
func addCount(start time.Time, text string, unit time.Duration) (time.Time, bool) {
	const mostSeconds = 1 << 40
	count, err := strconv.ParseFloat(text, 64)
	if err != nil || count == math.MinInt64 || !(math.Abs(count*unit.Seconds()) < mostSeconds) {
		return time.Time{}, false
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil && unit < time.Second {
		perSecond := int64(time.Second / unit)
		return time.Unix(start.Unix()+whole/perSecond, int64(start.Nanosecond())+whole%perSecond*int64(unit)).UTC(), true
	}
	seconds, fraction := math.Modf(count * unit.Seconds())
	return time.Unix(start.Unix()+int64(seconds), int64(start.Nanosecond())+1e3*int64(math.Round(1e6*fraction))).UTC(), true
}
