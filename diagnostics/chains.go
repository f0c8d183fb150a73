package diagnostics

import (
	"cmp"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Describe returns all the figures for the chains of one quantity, at the cost
// of any one of them. The row has no name.
func Describe(chains [][]float64) Row {
	lengths := make([]int, len(chains))
	for c, chain := range chains {
		lengths[c] = len(chain)
	}
	return rowOf(mixing.NewAnalyser(mixing.NewPlan(lengths)).Describe(slices.Concat(chains...)))
}

// RHat returns the rank-normalised split R-hat: the larger of that of the draws
// and that of their distances from the median. It is near 1 for chains that
// agree in both location and scale.
func RHat(chains [][]float64) (float64, error) {
	row := Describe(chains)
	return row.RHat, row.Undefined
}

// BulkESS returns the effective sample size of the rank-normalised draws, which
// says how well the centre of the distribution is known. Like every effective
// size here, it is at most S·log10(S) for S draws.
func BulkESS(chains [][]float64) (float64, error) {
	row := Describe(chains)
	return row.BulkESS, row.Undefined
}

// TailESS returns the smaller effective sample size of the 5% and 95% quantiles.
func TailESS(chains [][]float64) (float64, error) {
	row := Describe(chains)
	return row.TailESS, row.Undefined
}

// MCSEMean returns the Monte Carlo standard error of the draws' mean.
func MCSEMean(chains [][]float64) (float64, error) {
	row := Describe(chains)
	return row.MCSEMean, row.Undefined
}

// MCSESD returns the Monte Carlo standard error of the draws' standard
// deviation. It does not assume that they are normal.
func MCSESD(chains [][]float64) (float64, error) {
	row := Describe(chains)
	return row.MCSESD, row.Undefined
}

// HDI returns the highest-density interval: the narrowest one that holds the
// given share of the draws, such as 0.94.
func HDI(draws []float64, mass float64) (low, high float64, err error) {
	if err := cmp.Or(checkMass(mass), checkDraws(draws)); err != nil {
		return math.NaN(), math.NaN(), err
	}
	low, high = mixing.Narrowest(new(mixing.Sorter).Sort(draws), mass)
	return low, high, nil
}

// BFMI returns the estimated Bayesian fraction of missing information (E-BFMI)
// of one chain's energies: the mean squared step from draw to draw, over their
// variance. Under 0.3, the sampler is slow to reach the posterior's tails.
func BFMI(energy []float64) (float64, error) {
	if err := checkDraws(energy); err != nil {
		return math.NaN(), err
	}
	if vec.AllEqual(energy) {
		return math.NaN(), ErrConstant
	}
	centred, steps := make([]float64, len(energy)), make([]float64, len(energy)-1)
	mixing.Deviations(centred, energy, mixing.LargestMagnitude(energy))
	vec.Sub(steps, centred[1:], centred[:len(steps)])
	return vec.Dot(steps, steps) / vec.Dot(centred, centred), nil
}

func checkDraws(draws []float64) error {
	switch {
	case !vec.AllFinite(draws):
		return ErrNonFinite
	case len(draws) < mixing.MinChainDraws:
		return ErrTooFewDraws
	}
	return nil
}
