package diagnostics

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/trace"
)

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

// summarizeChains also returns the places of the divergent draws.
func summarizeChains(from trace.Source) (chains []ChainSummary, divergent []int, err error) {
	lengths, start := from.Lengths(), 0
	chains = make([]ChainSummary, len(lengths))
	for c, n := range lengths {
		chain := &chains[c]
		chain.Draws = n
		if !from.HasStats() {
			chain.BFMI, chain.Undefined = math.NaN(), errNoStats
			continue
		}
		stats, err := from.Stats(c)
		if err != nil {
			return nil, nil, err
		}
		for i, s := range stats {
			if s.Divergent {
				chain.Divergences++
				divergent = append(divergent, start+i)
			}
			if s.MaxDepthHit {
				chain.MaxDepthHits++
			}
		}
		chain.BFMI, chain.Undefined = BFMI(mixing.Energies(stats))
		start += n
	}
	return chains, divergent, nil
}

const errNoStats = mixing.UndefinedError("the draws have no sampler statistics")
