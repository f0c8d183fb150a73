// Package verdict judges whether draws are fit for use. The diagnostics and the
// sampler share it.
package verdict

// FewestDraws is for each chain. With fewer, R-hat is mostly noise.
const FewestDraws = 20

// A Verdict is what a check found.
type Verdict struct {
	// Err says in words why the draws are unfit, or is nil.
	Err error
	// ESS is the least bulk or tail effective sample size among the parameters examined.
	ESS float64
	// Unmixed says that the chains disagree or are frozen, and Modes that they have
	// settled far apart. Broken says that there are too few draws, or some are not finite.
	Unmixed, Modes, Broken bool
}

// Known is what a sampler knows beyond its draws.
type Known struct {
	// Mixed marks the columns that have plainly mixed well. It may be nil.
	Mixed []bool
	// FewDivergences says that few iterations diverged. Thinned draws overstate their share.
	FewDivergences bool
}

// MostRHat is 1.05 for chains of 200 draws or more. Chance takes shorter ones
// further, so it rises to 1.1 at 100.
func MostRHat(draws int) float64 { return min(max(1+10/float64(draws), 1.05), 1.1) }

// LeastESS is 25 a chain for chains of 1,000 draws or more, and in proportion for shorter ones.
func LeastESS(chains, draws int) float64 { return float64(chains*min(draws, 1000)) / 40 }

// TooManyDivergent reports whether over 2% of the draws diverged.
func TooManyDivergent(divergences, draws int) bool { return 50*divergences > draws }
