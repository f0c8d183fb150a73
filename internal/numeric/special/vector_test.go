package special_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

func TestNormalHazardsMatchTheScalar(t *testing.T) {
	x := append(floats.Span(make([]float64, 301), -40, 30), -1e9)
	logCDF := make([]float64, len(x))
	vec.LogNormalCDF(logCDF, x)
	got := slices.Clone(x)
	special.NormalHazards(got, got, logCDF)
	for i := range x {
		assert.InEpsilon(t, special.NormalHazard(x[i]), got[i], 1e-12, "at %v", x[i])
	}
}

func TestLogGammaRatiosMatchTheScalars(t *testing.T) {
	a := floats.LogSpan(make([]float64, 301), 1e-8, 1e18)
	for _, pair := range []struct {
		vector func(dst, a, k []float64)
		scalar func(a, k float64) float64
	}{
		{special.LogGammaRatios, special.LogGammaRatio},
		{special.LogGammaRatiosDA, special.LogGammaRatioDA},
		{special.LogGammaRatiosDK, special.LogGammaRatioDK},
	} {
		for _, k := range []float64{0, 0.5, 1, 7, 1e5} {
			got := slices.Clone(a)
			pair.vector(got, got, slices.Repeat([]float64{k}, len(a)))
			for i := range a {
				want := pair.scalar(a[i], k)
				assert.InDelta(t, want, got[i], 1e-12*max(1, math.Abs(want)), "at %v, %v", a[i], k)
			}
		}
	}
}
