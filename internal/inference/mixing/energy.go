package mixing

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/trace"
)

// Energies returns those before or after a chain gave up its step size, whichever are more.
// It did so if another version resumed it, in coordinates whose energy has another level.
func Energies(stats []trace.Stats) []float64 {
	energy, last := make([]float64, len(stats)), -1
	for i, s := range stats {
		energy[i] = s.Energy
		if s.StepSize == stats[0].StepSize {
			last = i
		}
	}
	before, after := energy[:last+1], energy[last+1:]
	varies := slices.ContainsFunc(stats[:last+1], func(s trace.Stats) bool { return s.StepSize != stats[0].StepSize })
	switch {
	case varies || len(before) < MinChainDraws:
		return energy
	case len(before) > len(after):
		return before
	}
	return after
}
