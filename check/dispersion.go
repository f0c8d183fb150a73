package check

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// dispersion tests the scale of the residuals by a likelihood ratio. Its size is Pearson's
// statistic for counts, and otherwise the square of that scale.
func (e *examination) dispersion(r residuals, mean, sd []float64) []Fault {
	// Beyond these, intervals are a sixth too narrow or a third too wide.
	const over, under = 1.4, 0.55
	matters := func(size float64) bool { return size > over || size < under }
	f := Fault{Size: e.pearson(mean, sd)}
	known := vec.Finite(f.Size)
	if known && !matters(f.Size) || !known && !e.discrete && math.Abs(stat.Variance(r.z, nil)-1) < 0.1 {
		return nil
	}
	runs := runsOf(r.intervals)
	latent, gain := fitLatent(runs, true)
	_, shifted := fitLatent(runs, false)
	variance := 1 / (latent.precision * latent.precision)
	if !known {
		f.Size = variance
	}
	bartlett := 1 + 3/float64(e.tested)
	if !matters(f.Size) || (f.Size > 1) != (variance > 1) || !(tailOfChiSquared((gain-shifted)/bartlett, 1) < level) {
		return nil
	}
	f.Kind, f.evidence = Overdispersion, gain
	f.Rows = e.furthest(nil)
	if f.Size < 1 {
		f.Kind, f.Rows = Underdispersion, nil
	}
	// The statistic is usually quoted at the estimates, where the noise of a draw is no part of it.
	if matters(e.centralPearson) && (e.centralPearson > 1) == (f.Size > 1) {
		f.Size = e.centralPearson
	}
	f.seen = fmt.Sprintf("the data have %s times the variance that the model allows", rounded(f.Size, max(1, phrase.DecimalsFor(f.Size, 2))))
	return []Fault{f}
}

// pearson returns NaN unless the responses are counts whose moments are known.
func (e *examination) pearson(mean, sd []float64) float64 {
	if !e.count {
		return math.NaN()
	}
	sum := 0.0
	for i, row := range e.rows[:e.tested] {
		if sd[i] != 0 {
			z := (e.responses[row] - mean[i]) / sd[i]
			sum += z * z
		}
	}
	return sum / float64(e.tested-min(len(e.axes)+1, e.tested/10))
}

// zeros tests a common shift in the log odds of a zero, by a likelihood ratio.
func (e *examination) zeros(r residuals, logChances []float64) []Fault {
	const notableShare, widestShift = 0.04, 30
	chances := make([]float64, e.tested)
	vec.Exp(chances, logChances[:e.tested])
	rows, observed, expected := float64(e.tested), 0.0, vec.Sum(chances)
	for _, row := range e.rows[:e.tested] {
		if e.responses[row] == 0 {
			observed++
		}
	}
	f := Fault{Kind: ExcessZeros, Size: (observed - expected) / rows}
	if !(math.Abs(f.Size) > notableShare) {
		return nil
	}
	scratch := make([]float64, e.tested)
	f.evidence = maximum(func(shift float64) float64 {
		vec.Scale(scratch, math.Expm1(shift), chances)
		return 2 * (observed*shift - vec.SumLog1p(scratch))
	}, -widestShift, widestShift)
	if !(tailOfChiSquared(f.evidence, 1) < level) {
		return nil
	}
	if f.Size < 0 {
		f.Kind = MissingZeros
	}
	// With a shift of the other counts it has two parameters, and can be weighed against a dispersion.
	_, shifted := fitLatent(runsOf(e.aboveZero(r, chances)), false)
	f.evidence = max(f.evidence, e.inflationGain(logChances, observed)) + shifted
	f.seen = fmt.Sprintf("%s of the rows are 0, where the model expects %s", percent(observed/rows), percent(expected/rows))
	return []Fault{f}
}

// inflationGain is twice the rise in log likelihood if any row may be an added zero.
func (e *examination) inflationGain(logChances []float64, zeros float64) float64 {
	const lowestLog = -700
	var odds []float64 // against each zero
	for i, row := range e.rows[:e.tested] {
		if e.responses[row] == 0 {
			odds = append(odds, math.Expm1(-max(logChances[i], lowestLog)))
		}
	}
	scratch := make([]float64, len(odds))
	return maximum(func(added float64) float64 {
		vec.Scale(scratch, added, odds)
		return 2 * (vec.SumLog1p(scratch) + (float64(e.tested)-zeros)*math.Log1p(-added))
	}, 0, 1)
}

// aboveZero returns the intervals of the counts that are not 0, in their distributions given that.
func (e *examination) aboveZero(r residuals, chances []float64) (intervals []interval) {
	for i, in := range r.intervals {
		given := func(z float64) float64 {
			logAbove := vec.ScalarLogNormalCDF(-z) - math.Log1p(-chances[i])
			if z < 0 && chances[i] < 1e-12 {
				return z
			} else if logAbove > -1e-9 {
				return math.Inf(-1)
			}
			return -special.NormalLogQuantile(logAbove)
		}
		if in := (interval{given(in.low), given(in.high)}); e.responses[e.rows[i]] != 0 && in.low < in.high {
			intervals = append(intervals, in)
		}
	}
	return intervals
}
