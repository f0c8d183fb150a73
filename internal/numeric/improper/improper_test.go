package improper_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/improper"
)

func TestAVaguePriorEndsARidge(t *testing.T) {
	assert.False(t, improper.Ridge(sum(1e-20), []float64{3, -2}, []float64{1, 1}, 1e13, 0.5))
}

// A density like |x|^-power has finite mass only if power > 1.
func TestOnlyATailOfInfiniteMassHoldsUp(t *testing.T) {
	for power, want := range map[float64]bool{0: true, 0.9: true, 1.1: false, 2: false} {
		c := atOrigin(1, func(x, gradient []float64) float64 {
			gradient[0] = -power * x[0] / (1 + x[0]*x[0])
			return -power * math.Log1p(x[0]*x[0]) / 2
		})
		assert.Equal(t, want, improper.HoldsUp(c, []float64{1}, math.Log(1e15), 1e15, 1e30), "power %v", power)
	}
}

func TestASigmoidLevelsOffOneWayAndAPeakNeither(t *testing.T) {
	sigmoid := atOrigin(1, func(x, gradient []float64) float64 {
		gradient[0] = 1 / (1 + math.Exp(x[0]+30))
		return -math.Log1p(math.Exp(-x[0] - 30))
	})
	length, ok := improper.LevelsOff(sigmoid, []float64{1})
	assert.True(t, ok)
	assert.Greater(t, length, 30.0)
	_, ok = improper.LevelsOff(sigmoid, []float64{-1})
	assert.False(t, ok)
	_, ok = improper.LevelsOff(sum(1e-20), []float64{1, -1})
	assert.False(t, ok)
}
