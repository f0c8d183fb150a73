package lbfgs_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/lbfgs"
)

func start(f func(x, gradient []float64) float64, position ...float64) (*lbfgs.Cursor, *lbfgs.Ascent) {
	c := &lbfgs.Cursor{LogDensity: f, At: lbfgs.NewPoint(len(position)), Trial: lbfgs.NewPoint(len(position))}
	copy(c.At.Position, position)
	c.Evaluate(&c.At)
	a := lbfgs.New(c, identity{}, 3)
	a.Restart()
	return c, a
}

var variances = []float64{0.1, 1, 2, 30}

func normal(x, gradient []float64) (log float64) {
	for i, v := range variances {
		gradient[i] = -x[i] / v
		log += x[i] * gradient[i] / 2
	}
	return log
}

func TestExactStepsSolveANormalInOneForEachCoordinate(t *testing.T) {
	c, a := start(normal, 1, 1, 1, 1)
	a.Exact = true
	for range variances {
		require.True(t, a.Step().Moved)
	}
	assert.InDeltaSlice(t, make([]float64, 4), c.At.Position, 1e-9)
}

func TestTheDiagonalOfIndependentNormalsIsTheirVariance(t *testing.T) {
	_, a := start(normal, 1, 1, 1, 1)
	a.Diagonal = true
	assert.False(t, a.Measured())
	a.Step()
	assert.True(t, a.Measured())
	assert.InEpsilonSlice(t, variances, a.Variance, 1e-12)
}

func TestLimitCutsAStepShort(t *testing.T) {
	c, a := start(normal, 0, 0, 0, 30)
	a.Limit = func(_, direction []float64) float64 { return 2 / math.Abs(direction[3]) }
	assert.True(t, a.Step().Limited)
	assert.Equal(t, []float64{0, 0, 0, 28}, c.At.Position)
}

func TestASearchBacksAwayFromUndefinedPoints(t *testing.T) {
	c, a := start(func(x, gradient []float64) float64 {
		gradient[0] = 100/x[0] - 100
		return 100 * (math.Log(x[0]) - x[0])
	}, 5)
	for range 20 {
		a.Step()
	}
	assert.InDelta(t, 1, c.At.Position[0], 1e-9)
}

func TestAStepAllocatesNothing(t *testing.T) {
	_, a := start(banana, -1.2, 1)
	a.Diagonal = true
	assert.Zero(t, testing.AllocsPerRun(10, func() { a.Step() }))
}
