package special

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
)

// magnitude draws a number whose decimal exponent is uniform on [low, high].
func magnitude(t *rapid.T, name string, low, high float64) float64 {
	return math.Pow(10, rapid.Float64Range(low, high).Draw(t, name))
}

func TestTailsAreLogProbabilitiesAtAnyScale(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := magnitude(t, "a", -100, 100), magnitude(t, "b", -100, 100)
		x := magnitude(t, "x", -100, 0) * (1 - 1e-16)
		z := a * float64(rapid.IntRange(-1, 1).Draw(t, "sign of z"))
		skew := math.Sqrt(b) * float64(rapid.IntRange(-1, 1).Draw(t, "sign of skew"))
		for name, point := range map[string][3]float64{
			"LogGammaP": {a, b}, "LogGammaQ": {a, b}, "LogBetaI": {a, b, x}, "LogSkewNormalCDF": {z, skew},
		} {
			got := families[name].at(point)
			require.LessOrEqual(t, got[0], 0.0, "%s%v", name, point)
			for i, value := range got {
				require.False(t, math.IsNaN(value) || math.IsInf(value, 0), "%s%v, output %d: %v", name, point, i, value)
			}
		}
	})
}

// Q(a+1, x) = Q(a, x) + x^a exp(-x)/Gamma(a+1) ties the methods together across their borders.
func TestGammaRecurrence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := magnitude(t, "a", -2, 3.3)
		x := a * magnitude(t, "x/a", -0.3, 0.3)
		step := math.Exp(a*math.Log(x) - x - logGamma(a+1))
		require.InEpsilon(t, math.Exp(LogGammaQ(nil, a, x)[0])+step+1e-300, math.Exp(LogGammaQ(nil, a+1, x)[0])+1e-300, 1e-10)
	})
}

// I(a, b) = x I(a-1, b) + (1-x) I(a, b-1).
func TestBetaRecurrence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := 1+magnitude(t, "a", -2, 4), 1+magnitude(t, "b", -2, 4)
		x := rapid.Float64Range(0.001, 0.999).Draw(t, "x")
		log := LogBetaI(nil, a, b, x)[0]
		sum := x*math.Exp(LogBetaI(nil, a-1, b, x)[0]-log) + (1-x)*math.Exp(LogBetaI(nil, a, b-1, x)[0]-log)
		require.InDelta(t, 1, sum, 1e-13*(1-log))
	})
}
