package special_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

func TestLogBesselIOfOrderOneHalf(t *testing.T) {
	for _, x := range []float64{1e-8, 0.3, 7, 900, 5e6, 3e7} {
		// I(x) = √(2/(πx))·sinh x
		log, _, slope := special.LogBesselI(0.5, x)
		assert.InEpsilon(t, x+math.Log(-math.Expm1(-2*x))-0.5*math.Log(2*math.Pi*x), log, 1e-13, x)
		assert.InEpsilon(t, 1/math.Tanh(x)-0.5/x, slope, 1e-11, x)
	}
}

func TestBesselFunctionsHaveTheirWronskian(t *testing.T) {
	for _, n := range []int{0, 1, 4, 20} {
		for _, x := range []float64{1e-6, 0.1, 2, 35, 400} {
			assert.InEpsilon(t, 1/x, special.BesselI(n, x)*special.BesselK(n+1, x)+special.BesselI(n+1, x)*special.BesselK(n, x), 1e-12, "%d %v", n, x)
		}
	}
}

func TestInversesUndoTheirFunctions(t *testing.T) {
	for _, w := range []float64{-0.99, -0.5, -1e-9, 1e-200, 1, 40, 700} {
		assert.InEpsilon(t, w, special.LambertW0(w*math.Exp(w)), 1e-13)
	}
	for _, w := range []float64{-1.01, -2, -30, -700} {
		assert.InEpsilon(t, w, special.LambertWm1(w*math.Exp(w)), 1e-13)
	}
	for _, z := range []float64{-1e4, -40, -3, 0.5, 8} {
		assert.InEpsilon(t, z, special.NormalLogQuantile(vec.ScalarLogNormalCDF(z)), 1e-13)
	}
}

func TestTetragammaAtOneAndAHalf(t *testing.T) {
	const apery = 1.2020569031595943
	assert.InEpsilon(t, -2*apery, special.Tetragamma(1), 1e-14)
	assert.InEpsilon(t, 16-14*apery, special.Tetragamma(-0.5), 1e-13)
}

func TestHypergeometricClosedForms(t *testing.T) {
	by := make([]float64, 2)
	// ₁F₀(a; ; z) = (1 − z)⁻ᵃ, whose series ends at a = −2 though that of its derivative does not.
	assert.InEpsilon(t, 0.36, special.Hypergeometric(by, []float64{-2, 0.4}, 1), 1e-14)
	assert.InDeltaSlice(t, []float64{-0.36 * math.Log(0.6), -1.2}, by, 1e-14)
	assert.InEpsilon(t, 4, special.Hypergeometric(nil, []float64{-2, 3}, 1), 1e-14)
	assert.InEpsilon(t, math.Exp(30), special.Hypergeometric(nil, []float64{30}, 0), 1e-14)
	assert.True(t, math.IsNaN(special.Hypergeometric(nil, []float64{0.5, 3}, 1)), "it diverges")
	assert.True(t, math.IsNaN(special.Hypergeometric(nil, []float64{-60}, 0)), "it cancels")
}
