package plot

import (
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/plot/vg"
)

// A Scale is how an axis spaces and writes its numbers.
type Scale int

// The scales. Values that one cannot show, such as 0 on Log, are left out.
const (
	Linear Scale = iota
	Sqrt
	Log
	Dates // days since 1970-01-01
)

// place returns where a value lies along the axis.
func (s Scale) place(v float64) float64 {
	switch s {
	case Sqrt:
		return math.Sqrt(v)
	case Log:
		return math.Log10(v)
	default:
		return v
	}
}

// value inverts place.
func (s Scale) value(place float64) float64 {
	switch s {
	case Sqrt:
		return place * max(place, 0)
	case Log:
		return math.Pow(10, place)
	default:
		return place
	}
}

// unevenTicks takes the roundest numbers first, and then others wherever they have room.
func (a axis) unevenTicks(length vg.Length, extent func(text string) vg.Length) (ticks []tick) {
	values := span{a.scale.value(a.low), min(a.scale.value(a.high), largest)}
	offer := func(v float64, text string) {
		t := tick{a.scale.place(v), text}
		isNear := func(other tick) bool {
			return length*vg.Length(math.Abs(other.value-t.value)/a.width()) < (extent(t.text)+extent(other.text))/2+11
		}
		if a.has(t.value) && (!a.whole || v == math.Trunc(v)) && !slices.ContainsFunc(ticks, isNear) {
			ticks = append(ticks, t)
		}
	}
	offer(0, "0")
	top := int(math.Floor(math.Log10(max(values.high, 1/largest))))
	bottom := top - 4
	if a.scale == Log {
		bottom = int(math.Floor(math.Log10(max(values.low, 1/largest))))
	}
	for _, mantissa := range []float64{1, 5, 2} {
		for exponent := top; exponent >= bottom; exponent-- {
			v := mantissa * math.Pow10(exponent)
			offer(v, format(v, exponent, v))
		}
	}
	if len(ticks) < 3 { // Over a narrow range the scale is almost even.
		ticks = nil
		for _, t := range (axis{span: values.padded(0), whole: a.whole}).evenTicks(0, length, extent) {
			offer(t.value, t.text)
		}
	}
	return ticks
}

const secondsInDay = 86400

// dateTicks fall on the first of a year or a month if they can, and else on whole days or hours.
func (a axis) dateTicks(length vg.Length, extent func(text string) vg.Length) (ticks []tick) {
	const farthestDay, daysInMonth = 3e6, 30.44
	if a.magnitude() > farthestDay {
		return a.evenTicks(0, length, extent)
	}
	timeOf := func(days float64) time.Time { return time.Unix(int64(math.Round(days*secondsInDay)), 0).UTC() }
	fits := func(days float64, layout string) bool {
		return a.width()/days <= 8 && extent(layout)+11 <= length*vg.Length(days/a.width())
	}
	for _, days := range []float64{1. / 1440, 1. / 144, 1. / 24, 0.25, 1, 2, 7, 14} {
		layout := time.DateOnly
		if days < 1 {
			layout = "Jan 2 15:04"
		}
		if fits(days, layout) {
			for k := math.Ceil(a.low / days); k*days <= a.high; k++ {
				ticks = append(ticks, tick{k * days, timeOf(k * days).Format(layout)})
			}
			return ticks
		}
	}
	months := 1
	for _, months = range []int{1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24000} {
		if months < 12 && fits(float64(months)*daysInMonth, "2006-01") || months >= 12 && fits(float64(months)*daysInMonth, "2006") {
			break
		}
	}
	for month := 12 * timeOf(a.low).Year() / months * months; ; month += months {
		first := time.Date(0, time.Month(month+1), 1, 0, 0, 0, 0, time.UTC)
		t := tick{float64(first.Unix()) / secondsInDay, strconv.Itoa(first.Year())}
		if months < 12 {
			t.text = first.Format("2006-01")
		}
		if t.value > a.high {
			return ticks
		}
		if t.value >= a.low {
			ticks = append(ticks, t)
		}
	}
}
