package plot

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
)

// A span is an interval of values.
type span struct{ low, high float64 }

var nowhere = span{math.Inf(1), math.Inf(-1)}

// largest leaves room to spare for differences and margins. Anything larger counts as infinite.
const largest = 1e300

func drawable(v float64) bool { return math.Abs(v) <= largest }

func spanOf(values ...float64) span {
	s := nowhere
	for _, v := range values {
		if drawable(v) {
			s = span{min(s.low, v), max(s.high, v)}
		}
	}
	return s
}

func (s span) width() float64          { return s.high - s.low }
func (s span) has(v float64) bool      { return v >= s.low && v <= s.high }
func (s span) join(t span) span        { return span{min(s.low, t.low), max(s.high, t.high)} }
func (s span) at(t float64) float64    { return s.low + t*s.width() }
func (s span) share(v float64) float64 { return (v - s.low) / s.width() }
func (s span) magnitude() float64      { return max(math.Abs(s.low), math.Abs(s.high)) }

// isPoint reports whether s is too narrow to divide.
func (s span) isPoint() bool { return !(s.width() > max(1e-14*s.magnitude(), 1e-290)) }

// padded widens s at each end by a share of its width. The result is never a point.
func (s span) padded(share float64) span {
	switch {
	case s.low > s.high, s.isPoint() && s.magnitude() < 1e-280:
		return span{-1, 1}
	case s.isPoint():
		return span{s.low - s.magnitude()/2, s.high + s.magnitude()/2}
	}
	return span{s.at(-share), s.at(1 + share)}
}

type tick struct {
	value float64
	text  string
}

type axis struct {
	span
	label  string
	scale  Scale  // the span is of places on it
	hidden bool   // it has no ticks or grid
	quiet  bool   // a neighbour has its label and numbers
	whole  bool   // ticks fall on whole numbers
	names  []tick // these replace the numbers
}

// offset returns the round number to subtract from ticks that would differ only in late digits.
func (a axis) offset() float64 {
	if a.hidden || a.names != nil || a.scale != Linear || a.magnitude() < 2e4*a.width() {
		return 0
	}
	middle := a.at(0.5)
	for digits := 0; ; digits++ {
		round, _ := strconv.ParseFloat(strconv.FormatFloat(middle, 'e', digits, 64), 64)
		if math.Abs(round-middle) <= 10*a.width() || digits == 17 {
			return round
		}
	}
}

// caption returns the label and any offset.
func (a axis) caption() string {
	if a.quiet {
		return ""
	}
	offset := a.offset()
	if offset == 0 {
		return a.label
	}
	name, sign := a.label, " − "
	if name == "" {
		name = "value"
	}
	if offset < 0 {
		sign = " + "
	}
	return name + sign + tidy(strconv.FormatFloat(math.Abs(offset), 'g', -1, 64))
}

// ticks returns the densest round values whose texts stay apart along the given length.
func (a axis) ticks(length vg.Length, extent func(text string) vg.Length) []tick {
	switch {
	case a.hidden || a.names != nil:
		return a.names
	case a.scale == Dates:
		return a.dateTicks(length, extent)
	case a.scale != Linear:
		return a.unevenTicks(length, extent)
	}
	return a.evenTicks(a.offset(), length, extent)
}

func (a axis) evenTicks(offset float64, length vg.Length, extent func(text string) vg.Length) []tick {
	s := span{a.low - offset, a.high - offset}
	most := clamp(float64(length)/30, 5, 8)
	var ticks []tick
	for exponent := int(math.Floor(math.Log10(s.width() / most))); ; exponent++ {
		for _, mantissa := range []float64{1, 2, 5} {
			step := mantissa * math.Pow10(exponent)
			if s.width()/step > most || a.whole && step < 1 {
				continue
			}
			ticks = ticks[:0]
			var widest vg.Length
			for k := math.Ceil(s.low/step - 1e-9); k <= s.high/step+1e-9; k++ {
				t := tick{offset + k*step, format(k*step, exponent, s.magnitude())}
				ticks, widest = append(ticks, t), max(widest, extent(t.text))
			}
			if len(ticks) < 2 || widest+11 <= length*vg.Length(step/s.width()) {
				return ticks
			}
		}
	}
}

// spacedNames skips some names along a horizontal axis, if each would have room for only a letter or two.
func (a axis) spacedNames(length vg.Length, t *typesetter) (names []tick) {
	const enough = 24
	var widest vg.Length
	for _, name := range a.names {
		widest = max(widest, t.set(name.text, smallText).width)
	}
	stride := math.Ceil(float64((min(widest, enough) + nameGap) / (a.roomForName(a.names, length) + nameGap)))
	for i := 0; i < len(a.names); i += int(max(stride, 1)) {
		names = append(names, a.names[i])
	}
	return names
}

const nameGap = 4

// roomForName takes names that are evenly spaced.
func (a axis) roomForName(names []tick, length vg.Length) vg.Length {
	if len(names) < 2 {
		return length
	}
	return length*vg.Length((names[1].value-names[0].value)/a.width()) - nameGap
}

// format writes v down to the digit for 10^last, in the notation that suits numbers of the given magnitude.
func format(v float64, last int, magnitude float64) string {
	if math.Abs(v) < math.Pow10(last)/2 {
		return "0"
	}
	if magnitude >= 1e-3 && magnitude < 1e6 {
		return tidy(strconv.FormatFloat(v, 'f', max(0, -last), 64))
	}
	digits := int(math.Floor(math.Log10(math.Abs(v))+1e-9)) - last
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', min(max(digits, 0), 16), 64), "e")
	if strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if plain := strconv.FormatFloat(v, 'f', max(0, -last), 64); len(plain) <= len(mantissa)+2 && digits > 4 {
		return tidy(plain)
	}
	return tidy(mantissa + "e" + exponent)
}

// figure writes v with enough digits to tell apart values that differ by a small part of scale.
func figure(v, scale float64) string {
	if !(scale > 1e-290) {
		return tidy(strconv.FormatFloat(v, 'g', 12, 64))
	}
	if v == math.Trunc(v) && math.Abs(v) < 1e6 {
		return format(v, 0, 1)
	}
	return format(v, int(math.Floor(math.Log10(scale/10)))-1, max(math.Abs(v), scale))
}

var tidy = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−").Replace
