package diagnostics

import (
	"math"
	"slices"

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
		energy := make([]float64, len(stats))
		for i, s := range stats {
			energy[i] = s.Energy
			if s.Divergent {
				chain.Divergences++
				divergent = append(divergent, start+i)
			}
			if s.MaxDepthHit {
				chain.MaxDepthHits++
			}
		}
		chain.BFMI, chain.Undefined = BFMI(ofOneTuning(energy, stats))
		start += n
	}
	return chains, divergent, nil
}

// ofOneTuning returns the energies before or after a chain gave up its step size, whichever are more.
// It did so if another version resumed it, in coordinates whose energy has another level.
func ofOneTuning(energy []float64, stats []trace.Stats) []float64 {
	last := -1
	for i, s := range stats {
		if s.StepSize == stats[0].StepSize {
			last = i
		}
	}
	before, after := energy[:last+1], energy[last+1:]
	varies := slices.ContainsFunc(stats[:last+1], func(s trace.Stats) bool { return s.StepSize != stats[0].StepSize })
	switch {
	case varies || len(before) < mixing.MinChainDraws:
		return energy
	case len(before) > len(after):
		return before
	}
	return after
}

const errNoStats = mixing.UndefinedError("the draws have no sampler statistics")
