package check

import (
	"fmt"
	"math"
)

// noVariance stands for that of equal residuals.
const noVariance = 1e-12

// A bin sums the residuals in a part of an axis.
type bin struct {
	place                     int
	freedom, squares, fourths float64
}

func (b bin) variance() float64 { return b.squares / b.freedom }

// spread compares the variance of the residuals between the bins of each axis.
func (e *examination) spread(axes []*axis) (faults []Fault) {
	for _, a := range axes {
		if f, found := e.spreadAlong(a, level/float64(2*len(axes))); found {
			faults = append(faults, f)
		}
	}
	return faults
}

func (e *examination) bins(a *axis) (filled []bin) {
	const leastFreedom = 2.5
	bins := make([]bin, a.binCount)
	for i, r := range e.base.residuals {
		b := &bins[a.bins[i]]
		b.freedom += 1 - e.base.leverages[i]
		b.squares += r * r
		b.fourths += r * r * r * r
	}
	for place, b := range bins {
		if b.freedom > leastFreedom {
			b.place = place
			b.squares = max(b.squares, noVariance*b.freedom)
			filled = append(filled, b)
		}
	}
	return filled
}

// spreadAlong makes Bartlett's test and, along numbers, that of a steady trend in the log
// variance. Box's correction for kurtosis keeps heavy tails from passing for either.
func (e *examination) spreadAlong(a *axis, level float64) (f Fault, found bool) {
	// It matters if the log of the sd has an sd of 0.2, as between two halves whose sds are as 2 to 3.
	const notableVariance, steadyShare = 0.04, 0.8
	bins := e.bins(a)
	if len(bins) < 2 {
		return f, false
	}
	var all bin
	var kurtosis, reciprocals float64
	widest, narrowest := bins[0], bins[0]
	for _, b := range bins {
		all.freedom += b.freedom
		all.squares += b.squares
		f.evidence -= b.freedom * math.Log(b.variance())
		kurtosis += b.fourths / (b.variance() * b.variance())
		reciprocals += 1 / b.freedom
		if b.variance() > widest.variance() {
			widest = b
		} else if b.variance() < narrowest.variance() {
			narrowest = b
		}
	}
	f.evidence += all.freedom * math.Log(all.variance())
	contrasts := float64(len(bins) - 1)
	if f.evidence-contrasts < 2*notableVariance*all.freedom {
		return f, false
	}
	inflation := (1 + (reciprocals-1/all.freedom)/(3*contrasts)) * max(1, (kurtosis/all.freedom-1)/2)
	found = tailOfChiSquared(f.evidence/inflation, contrasts) < level
	if a.Levels == nil {
		gain := trend(bins, all)
		found = found || tailOfChiSquared(gain/inflation, 1) < level
		f.Simple = gain > steadyShare*(f.evidence-2*contrasts)
	}
	if !found {
		return f, false
	}
	f.Kind, f.Predictor, f.Size = UnequalSpread, a.Name, math.Sqrt(widest.variance()/narrowest.variance())
	f.Rows = e.furthest(func(i int) bool { return int(a.bins[i]) == widest.place })
	f.seen = fmt.Sprintf("the residuals vary %s times as widely where %s is %s as where it is %s",
		figure(f.Size), a.label(), a.describeBin(widest.place), a.describeBin(narrowest.place))
	if narrowest.variance() < 2*noVariance {
		f.seen = fmt.Sprintf("the residuals do not vary at all where %s is %s", a.label(), a.describeBin(narrowest.place))
	}
	return f, true
}

// trend fits a log variance that is linear in the bins' places, and returns twice the rise in log likelihood.
func trend(bins []bin, all bin) float64 {
	const steepest = 8
	centre := 0.0
	for _, b := range bins {
		centre += float64(b.place) * b.freedom / all.freedom
	}
	return maximum(func(slope float64) float64 {
		squares := 0.0
		for _, b := range bins {
			squares += b.squares * math.Exp(-slope*(float64(b.place)-centre))
		}
		return all.freedom * math.Log(all.squares/squares)
	}, -steepest, steepest)
}
