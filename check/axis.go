package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// mostLevels bounds a factor's. More are taken for groups, of which each has few rows.
const mostLevels = 12

// An axis is a predictor, or the fitted values, on the rows that are tested.
type axis struct {
	Predictor
	// For numbers: the values standardised, the same without their extremes, and knots among them.
	standard, trimmed, knots []float64
	bins                     []uint8 // of about equal size, in order; or the levels
	binCount                 int
}

// newAxis returns nil if there is nothing to test along p.
func newAxis(p Predictor) *axis {
	const rowsPerKnot, mostKnots, rowsPerBin, mostBins, extreme = 10, 7, 12, 6, 0.02
	rows := len(p.Values)
	if rows < fewestRows || len(p.Levels) > mostLevels || !vec.AllFinite(p.Values) || vec.AllEqual(p.Values) {
		return nil
	}
	a := &axis{Predictor: p, bins: make([]uint8, rows), binCount: len(p.Levels)}
	if p.Levels != nil {
		for i, code := range p.Values {
			a.bins[i] = uint8(code)
		}
		return a
	}
	a.standard = standardised(p.Values)
	// The rows are in random order, so the first few give the quantiles.
	sorted := slices.Clone(a.standard[:min(rows, 256)])
	slices.Sort(sorted)
	quantile := func(share float64) float64 { return sorted[int(share*float64(len(sorted)))] }
	low, high := quantile(extreme), sorted[len(sorted)-1-int(extreme*float64(len(sorted)))]
	knots := min(mostKnots, rows/rowsPerKnot)
	for k := range knots {
		a.knots = append(a.knots, quantile(float64(k+1)/float64(knots+1)))
	}
	a.binCount = min(max(rows/rowsPerBin, 2), mostBins)
	var cuts []float64
	for k := 1; k < a.binCount; k++ {
		cut := quantile(float64(k) / float64(a.binCount))
		if cut == sorted[0] { // many ties at the bottom make a bin of their own
			cut = math.Nextafter(cut, math.Inf(1))
		}
		cuts = append(cuts, cut)
	}
	a.trimmed = make([]float64, rows)
	for i, v := range a.standard {
		a.trimmed[i] = min(max(v, low), high)
		var bin uint8
		for _, cut := range cuts {
			var step uint8
			if v >= cut {
				step = 1
			}
			bin += step
		}
		a.bins[i] = bin
	}
	return a
}

func standardised(x []float64) []float64 {
	z := make([]float64, len(x))
	vec.Abs(z, x)
	vec.Scale(z, 1/vec.Sum(z), x) // so that no square overflows
	vec.Affine(z, 1, z, -vec.Sum(z)/float64(len(z)))
	vec.Scale(z, math.Sqrt(float64(len(z))/vec.Dot(z, z)), z)
	return z
}

func (a *axis) label() string {
	if a.Name == "" {
		return "the fitted value"
	}
	return phrase.Printable(a.Name)
}

// describeBin gives "2.4 to 14", or the one value or level.
func (a *axis) describeBin(bin int) string {
	if a.Levels != nil {
		return phrase.Printable(a.Levels[bin])
	}
	low, high := math.Inf(1), math.Inf(-1)
	for i, v := range a.Values {
		if int(a.bins[i]) == bin {
			low, high = min(low, v), max(high, v)
		}
	}
	if low == high {
		return a.describeValue(low)
	}
	return fmt.Sprintf("%s to %s", a.describeValue(low), a.describeValue(high))
}

// describeValue resolves a hundredth of the axis.
func (a *axis) describeValue(v float64) string {
	if a.Format != nil {
		return a.Format(v)
	}
	return rounded(v, phrase.DecimalsFor(slices.Max(a.Values)-slices.Min(a.Values), 3))
}
