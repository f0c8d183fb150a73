package mixing

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/trace"
)

// Energies returns those before or after a chain gave up its step size, whichever are more.
// It did so if another version resumed it, in coordinates whose energy has another level.
func Energies(stats []trace.Stats) []float64 {
	energy := make([]float64, len(stats))
	// A quarter turn has no tree, and its step size is not the chain's own.
	hasTrees := slices.ContainsFunc(stats, func(s trace.Stats) bool { return s.TreeDepth > 0 })
	first, end, resumed := math.NaN(), 0, len(stats)
	for i, s := range stats {
		energy[i] = s.Energy
		switch {
		case hasTrees && s.TreeDepth == 0:
		case end == 0 || s.StepSize == first:
			first, end = s.StepSize, i+1
		default:
			resumed = min(resumed, i)
		}
	}
	switch {
	case resumed == len(stats) || resumed < end || end < MinChainDraws:
		return energy
	case end > len(stats)-resumed:
		return energy[:end]
	}
	return energy[resumed:]
}
