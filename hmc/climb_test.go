package hmc

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
)

// farData is the posterior of a mean and a log sd, given 20 rows with mean 120 and
// sd 1. The prior of the mean, Normal(0, 10), makes a second mode near 20.
type farData struct{}

func (farData) LogDensityGradient(x, gradient []float64) float64 {
	gap, precision := 120-x[0], math.Exp(-2*x[1])
	squares := 20 * (1 + gap*gap)
	gradient[0] = 20*gap*precision - x[0]/100
	gradient[1] = squares*precision - 20
	return -x[0]*x[0]/200 - 20*x[1] - squares*precision/2
}

func systemAt(density Density, position ...float64) *System {
	s := newSystem(density, len(position), stream.New(1, 0), nil)
	copy(s.points[0].position, position)
	s.evaluate(s.points[0])
	s.setMetric(linearMetric{Kind: Diagonal, Scale: []float64{1, 1}})
	return s
}

func TestHoldingTheScaleLetsTheMeanFindTheData(t *testing.T) {
	for logSD := -2.0; logSD <= 2; logSD += 0.25 {
		s := systemAt(farData{}, 0, logSD)
		s.climbHolding([]bool{false, true})
		precision := 20 * math.Exp(-2*logSD)
		assert.InDelta(t, 120*precision/(precision+0.01), s.points[0].position[0], 0.1/math.Sqrt(precision))
		assert.Equal(t, logSD, s.points[0].position[1])

		s.climb()
		assert.InDeltaSlice(t, []float64{119.94, 0}, s.points[0].position[:2], 0.1, "log sd %v", logSD)
	}
}

func TestHoldingEverythingMovesNothing(t *testing.T) {
	s := systemAt(farData{}, 3, 1)
	s.climbHolding([]bool{true, true})
	assert.Equal(t, []float64{3, 1}, s.points[0].position[:2])
	assert.Equal(t, 1, s.gradients)
}
