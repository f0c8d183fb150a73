package plot

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A sample holds the drawable values among some draws, sorted.
type sample []float64

func sampleOf(groups ...[]float64) sample {
	s := slices.DeleteFunc(slices.Concat(groups...), func(v float64) bool { return !drawable(v) })
	slices.Sort(s)
	return s
}

func (s sample) span() span {
	if len(s) == 0 {
		return nowhere
	}
	return span{s[0], s[len(s)-1]}
}

func (s sample) quantile(p float64) float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return s[int(math.Round(p*float64(len(s)-1)))]
}

// ranks returns the places of the first value that is at least low and the first above high.
func (s sample) ranks(of span) (first, end int) {
	return sort.SearchFloat64s(s, of.low), sort.Search(len(s), func(i int) bool { return s[i] > of.high })
}

func (s sample) within(w span) sample {
	first, end := s.ranks(w)
	return s[first:max(first, end)]
}

// mean sums differences, so that a large offset costs no digits.
func (s sample) mean() float64 {
	middle, sum := s.quantile(0.5), 0.0
	for _, v := range s {
		sum += (v - middle) / float64(len(s))
	}
	return middle + sum
}

// window returns the span worth showing: all of it, unless far tails would squash the rest.
func (s sample) window() span {
	middle := span{s.quantile(0.25), s.quantile(0.75)}
	body := s.within(span{middle.at(-4), middle.at(5)}.join(span{s.quantile(0.025), s.quantile(0.975)})).span()
	if body.isPoint() || s.span().width() < 2*body.width() {
		return s.span()
	}
	return body
}

func (s sample) isWhole() bool {
	return !slices.ContainsFunc(s, func(v float64) bool { return v != math.Trunc(v) || math.Abs(v) > 1e14 })
}

// A curve is the outline of a distribution. If it is a spike, it has one x and no y.
type curve struct{ xs, ys []float64 }

func (c curve) isSpike() bool { return len(c.xs) == 1 }

func (c curve) peak() float64 { return spanOf(append(c.ys, 0)...).high }

// maxSteps is the widest range of whole numbers that is shown as a histogram.
const maxSteps = 40

// density estimates the density of s inside a window, from its lowest value there to its highest.
func (s sample) density(window span) curve { return s.densityAcross(s.within(window).span()) }

// densityAcross treats the ends of extent as bounds. Tails outside it keep their share.
func (s sample) densityAcross(extent span) curve {
	shown := s.within(extent)
	switch {
	case len(shown) == 0:
		return curve{}
	case shown.span().isPoint() || extent.isPoint():
		return curve{xs: shown[:1]}
	case extent.width() <= maxSteps && s.isWhole():
		var c curve
		for v := shown[0]; v <= shown.span().high; v++ {
			share := float64(len(s.within(span{v, v}))) / float64(len(s))
			c.xs, c.ys = append(c.xs, v-0.5, v+0.5), append(c.ys, share, share)
		}
		return curve{slices.Concat(c.xs[:1], c.xs, c.xs[len(c.xs)-1:]), slices.Concat([]float64{0}, c.ys, []float64{0})}
	}

	const points = 160
	c := curve{make([]float64, points), make([]float64, points)}
	for _, v := range shown {
		i, t := cell(extent.share(v), points)
		c.ys[i] += 1 - t
		c.ys[i+1] += t
	}
	smooth(c.ys, (points-1)*shown.spread(extent)*math.Pow(float64(len(shown)), -0.2))
	floats.Scale((points-1)/float64(len(s))/extent.width(), c.ys)
	for i := range c.xs {
		c.xs[i] = extent.at(float64(i) / (points - 1))
	}
	return c
}

// cell says where a share of the way along so many evenly spaced points falls: t of a step after point i.
func cell(share float64, points int) (i int, t float64) {
	position := clamp(share, 0, 1) * float64(points-1)
	i = min(int(position), points-2)
	return i, position - float64(i)
}

// spread is the scale in Silverman's rule, as a share of extent. The narrowest quarter
// of the sample limits it, so that distant modes and heavy tails do not blur a peak.
func (s sample) spread(extent span) float64 {
	shares := make([]float64, len(s))
	for i, v := range s {
		shares[i] = extent.share(v)
	}
	spread := stat.StdDev(shares, nil)
	if quarter := len(s) / 4; quarter >= 10 {
		const normalQuarter = 0.637 // in standard deviations
		for i := range len(s) - quarter {
			spread = min(spread, 1.5*(shares[i+quarter]-shares[i])/normalQuarter)
		}
	}
	return spread
}

// smooth convolves counts at evenly spaced points with a normal kernel, whose sd is in steps. It
// reflects at the ends, so that no mass leaks past a bound and the density does not droop there.
func smooth(counts []float64, sd float64) {
	sd = max(sd, 1)
	last := len(counts) - 1
	reach := min(int(4*sd), last)
	kernel := make([]float64, 2*reach+1)
	for k := range kernel {
		z := float64(k-reach) / sd
		kernel[k] = math.Exp(-z * z / 2)
	}
	floats.Scale(1/floats.Sum(kernel), kernel)

	mirrored := make([]float64, len(counts)+2*reach)
	copy(mirrored[reach:], counts)
	for k := 0; k <= reach; k++ {
		mirrored[reach-k] += counts[k]
		mirrored[reach+last+k] += counts[last-k]
	}
	for i := range counts {
		counts[i] = floats.Dot(kernel, mirrored[i:i+len(kernel)])
	}
}

// densityPanel returns empty axes that hold the curves, with headroom as a multiple of their peak.
func densityPanel(title string, headroom float64, curves ...curve) *panel {
	x, peak := nowhere, 0.0
	for _, c := range curves {
		x, peak = x.join(spanOf(c.xs...)), max(peak, c.peak())
	}
	if x == nowhere {
		return blank(title, "no finite draws")
	}
	if peak == 0 {
		peak = 1
	}
	return &panel{title: title, height: 96, x: axis{span: x.padded(0.04)}, y: axis{span: span{0, peak * headroom}, hidden: true}}
}

// curve draws c, over a wash of the given opacity.
func (a *area) curve(c curve, with pen, wash float64) {
	if c.isSpike() {
		a.line([]float64{c.xs[0], c.xs[0]}, []float64{0, a.y.at(0.8)}, with)
		a.dots(c.xs, []float64{a.y.at(0.8)}, 1.5+with.width/2, with.colour)
		return
	}
	if wash > 0 {
		a.band(c.xs, nil, c.ys, fade(with.colour, wash))
	}
	a.line(c.xs, c.ys, with)
}

// evenly returns at most n items, evenly spaced, including the first and last.
func evenly[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/max(n-1, 1)]
	}
	return picked
}
