package mixing_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func TestEnergiesAreThoseOfTheLongerPartOfAResumedChain(t *testing.T) {
	for _, turns := range []bool{false, true} {
		for resumed, want := range map[int][2]float64{30: {30, 99}, 70: {0, 60}, 100: {0, 99}} {
			stats := make([]trace.Stats, 100)
			for i := range stats {
				stats[i] = trace.Stats{Energy: float64(i), StepSize: 0.9, TreeDepth: 2}
				if turns && i%10 != 0 {
					stats[i].StepSize, stats[i].TreeDepth = 0.8, 0
				} else if i >= resumed {
					stats[i].StepSize = 1.1
				}
			}
			if resumed == 70 && !turns { // With turns, the last tree is all that is known to be before it.
				want[1] = 69
			}
			got := mixing.Energies(stats)
			assert.Equal(t, want, [2]float64{got[0], got[len(got)-1]}, "turns %v, resumed at %d", turns, resumed)
		}
	}
}
