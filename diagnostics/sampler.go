package diagnostics

import "github.com/kurumi-mcmc/kurumi/trace"

// ChainSummary describes how the sampler behaved in one chain. Without sampler
// statistics, only Draws is known.
type ChainSummary struct {
	Draws        int
	Divergences  int
	MaxDepthHits int
	BFMI         float64
	// Undefined says why BFMI is NaN, and is nil if it has a value.
	Undefined error
}

// Divergences returns the number of draws whose trajectory diverged.
func Divergences(tr *trace.Trace) int { return len(tr.Divergent()) }

func summarizeChains(tr *trace.Trace) []ChainSummary {
	chains := make([]ChainSummary, tr.NumChains())
	for c, n := range tr.Lengths() {
		chain := &chains[c]
		chain.Draws = n
		stats, err := tr.Stats(c)
		energy := make([]float64, len(stats))
		for i, s := range stats {
			energy[i] = s.Energy
			if s.Divergent {
				chain.Divergences++
			}
			if s.MaxDepthHit {
				chain.MaxDepthHits++
			}
		}
		chain.BFMI, chain.Undefined = BFMI(energy)
		if err != nil {
			chain.Undefined = errNoStats
		}
	}
	return chains
}

const errNoStats = undefinedError("the draws have no sampler statistics")
