package dist

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

func TestComponentsMustBeNormalised(t *testing.T) {
	half, even := Bounded(Normal(0, 1), 0, inf), []float64{0.5, 0.5}
	for _, d := range []Distribution{
		Mixture(even, half, Normal(5, 1)),
		Mixture(even, Ordered(Normal(0, 1)), MvNormal(0, square(one, zero, zero, one))),
		Mixture(even, GaussianRandomWalk(0, 1, half), GaussianRandomWalk(0, 2, Normal(0, 1))),
		ZeroInflated(0.5, Bounded(Poisson(3), 0, 2)),
		HiddenMarkov(even, square(one, zero, zero, one), Normal(5, 1), half),
	} {
		assert.ErrorContains(t, d.Err(), "has no normaliser", d.Name())
	}
}

func TestComponentsAreGuardedOutsideTheirSupport(t *testing.T) {
	var v variables
	broken, even := Exponential(v.add([]float64{-1})), []float64{0.5, 0.5}
	for _, d := range []Distribution{
		Mixture(even, broken, Normal(0, 1)),
		HiddenMarkov(even, square(one, zero, zero, one), broken, Normal(0, 1)),
	} {
		value, _ := v.gradient(t, d.LogDensity(lift([]float64{-1, -2})).Sum())
		assert.False(t, vec.Finite(value), d.Name())
	}
}
