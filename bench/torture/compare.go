package torture

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// An estimate is an average over the draws, beside its true value.
type estimate struct {
	name      string
	got, want float64
	score     float64 // the distance between them, in standard errors
}

func (e estimate) String() string {
	return fmt.Sprintf("%s is %.4g for %.4g: %.1f standard errors", e.name, e.got, e.want, e.score)
}

// furthest returns the estimate that is furthest from the truth, and whether it is
// beyond the bound for a family-wise error of 0.001.
func furthest(quantities []quantity, tr *trace.Trace) (worst estimate, wrong bool, err error) {
	var estimates []estimate
	for _, q := range quantities {
		chains := make([][]float64, tr.NumChains())
		for c := range chains {
			err := tr.EachDraw(c, func(d trace.Draw) error {
				chains[c] = append(chains[c], q.of(d.Values))
				return nil
			})
			if err != nil {
				return estimate{}, false, err
			}
		}
		estimates = append(estimates, q.estimates(chains)...)
	}
	var family mctest.Family
	for i, e := range estimates {
		if math.IsNaN(e.score) {
			estimates[i].score = math.Inf(1)
		}
		family.Estimate(e.name, e.score, 1, 0, 0)
	}
	return slices.MaxFunc(estimates, func(a, b estimate) int { return cmp.Compare(a.score, b.score) }), family.Err() != nil, nil
}

// estimates checks each cut, and each moment whose estimate has a finite variance.
func (q quantity) estimates(chains [][]float64) []estimate {
	row := diagnostics.Describe(chains)
	ess := leastKnown(float64(len(slices.Concat(chains...))), row.BulkESS, row.TailESS)
	var found []estimate
	if !math.IsInf(q.variance, 1) {
		a := averageOf(chains, ess, func(v float64) float64 { return v })
		found = append(found, estimate{"mean of " + q.name, a.mean, q.mean, a.score(q.mean, q.variance)})
	}
	if !math.IsInf(q.fourth, 1) {
		a := averageOf(chains, ess, func(v float64) float64 { return square(v - q.mean) })
		score := a.score(q.variance, q.fourth-square(q.variance))
		found = append(found, estimate{"sd about the true mean of " + q.name, math.Sqrt(a.mean), math.Sqrt(q.variance), score})
	}
	for _, c := range q.cuts {
		a := averageOf(chains, ess, c.indicator)
		found = append(found, estimate{fmt.Sprintf("P(%s < %.6g)", q.name, c.at), a.mean, c.below, a.binomialScore(c.below)})
	}
	return found
}

// An average is the mean of a function of the draws, with its variance and effective size.
type average struct{ mean, variance, ess float64 }

// averageOf caps the effective size at the quantity's own, which stands in where f is
// constant because no chain ever came to some region.
func averageOf(chains [][]float64, mostESS float64, f func(float64) float64) average {
	mapped := make([][]float64, len(chains))
	for c, chain := range chains {
		for _, v := range chain {
			mapped[c] = append(mapped[c], f(v))
		}
	}
	mean, variance := stat.MeanVariance(slices.Concat(mapped...), nil)
	mcse, _ := diagnostics.MCSEMean(mapped) // It is NaN where it is undefined.
	return average{mean, variance, leastKnown(mostESS, variance/square(mcse))}
}

// score takes the larger of the true variance and the draws'. Draws that miss a tail
// understate the variance, and a sum with a far draw in it is not yet normal.
func (a average) score(mean, variance float64) float64 {
	return math.Abs(a.mean-mean) / math.Sqrt(max(variance, a.variance)/a.ess)
}

// binomialScore is the root of the likelihood ratio statistic, 2·ESS·KL(mean ‖ p),
// which stays near normal for rare events and for counts of 0.
func (a average) binomialScore(p float64) float64 {
	divergence := stat.KullbackLeibler([]float64{a.mean, 1 - a.mean}, []float64{p, 1 - p})
	return math.Sqrt(2 * a.ess * max(divergence, 0))
}

// leastKnown returns the least of its arguments, passing over any later NaN.
func leastKnown(least float64, others ...float64) float64 {
	for _, v := range others {
		if v < least {
			least = v
		}
	}
	return least
}
