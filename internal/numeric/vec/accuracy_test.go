package vec

import (
	"encoding/csv"
	"math"
	"math/big"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func precise(x float64) *big.Float { return new(big.Float).SetPrec(128).SetFloat64(x) }

// preciseExp returns exp(x) and exp(x) - 1. It halves x, sums the series and doubles back.
func preciseExp(x float64) (exp, expm1 *big.Float) {
	_, exponent := math.Frexp(x)
	halvings := max(0, exponent+10)
	r := precise(math.Ldexp(x, -halvings))
	expm1 = precise(0)
	for k := 10; k > 0; k-- {
		expm1.Add(expm1, precise(1)).Mul(expm1, r).Quo(expm1, precise(float64(k)))
	}
	exp = precise(0).Add(expm1, precise(1))
	for range halvings {
		expm1.Mul(expm1, precise(0).Add(exp, precise(1)))
		exp.Mul(exp, exp)
	}
	return exp, expm1
}

func exactExp(x float64) *big.Float   { exp, _ := preciseExp(x); return exp }
func exactExpm1(x float64) *big.Float { _, expm1 := preciseExp(x); return expm1 }

// refineLog takes a Newton step from guess towards the y at which forward(y) = x.
func refineLog(x, guess float64, forward func(float64) *big.Float) *big.Float {
	step := precise(0).Sub(precise(x), forward(guess))
	return step.Quo(step, exactExp(guess)).Add(step, precise(guess))
}

func ulps(exact *big.Float, got float64) float64 {
	rounded, _ := exact.Float64()
	if math.IsInf(rounded, 0) || math.IsNaN(got) {
		return pick(got == rounded, 0, math.Inf(1))
	}
	_, exponent := math.Frexp(max(math.Abs(rounded), 0x1p-1022))
	difference := precise(0).Sub(exact, precise(got))
	distance, _ := difference.SetMantExp(difference, 53-exponent).Float64()
	return math.Abs(distance)
}

func TestWithinTwoUlp(t *testing.T) {
	const n = 1500
	rng := newRand()
	between := func(low, high float64) []float64 { return uniform(rng, n, low, high) }
	powersOfTwo := func(low, high float64) []float64 {
		x := between(low, high)
		for i := range x {
			x[i] = math.Exp2(x[i])
		}
		return x
	}
	expPoints := slices.Concat(between(-1.1, 1.1), between(-0.4, 0.4), between(-45, 45), between(-750, 712), between(-746, -705),
		powersOfTwo(-70, 0), []float64{5e-324, -1e-310, 709.782712893384, 709.7827128933841, -745.1332191019411, -745.1332191019412})
	wide := slices.Concat(powersOfTwo(-1074, 1024), powersOfTwo(-70, 70), []float64{5e-324, 0x1p-1022, math.MaxFloat64})

	for _, c := range []struct {
		name   string
		kernel func(dst, x []float64)
		exact  func(x float64) *big.Float
		x      []float64
	}{
		{"Exp", Exp, exactExp, expPoints},
		{"ExpNegAbs", ExpNegAbs, func(x float64) *big.Float { return exactExp(-math.Abs(x)) }, expPoints},
		{"Expm1", Expm1, exactExpm1, expPoints},
		{
			"Log", Log, func(x float64) *big.Float { return refineLog(x, referenceLog(x), exactExp) },
			slices.Concat(wide, between(0.3, 3), between(1.2, 1.7), between(0.98, 1.02), between(1-1e-9, 1+1e-9)),
		},
		{
			"Log1p", Log1p, func(x float64) *big.Float { return refineLog(x, math.Log1p(x), exactExpm1) },
			slices.Concat(wide, between(-1, 2), between(0.2, 0.7), between(-0.02, 0.02), between(-1e-15, 1e-15), between(-1, -1+1e-9)),
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			exact := make([]*big.Float, len(c.x))
			for i, x := range c.x {
				exact[i] = c.exact(x)
			}
			onEveryPath(t, func(t *testing.T) {
				got := make([]float64, len(c.x))
				c.kernel(got, c.x)
				worst, at := 0.0, 0.0
				for i, x := range c.x {
					if distance := ulps(exact[i], got[i]); distance > worst {
						worst, at = distance, x
					}
				}
				t.Logf("worst error %.2f ulp, at %v", worst, at)
				assert.LessOrEqual(t, worst, 2.0)
			})
		})
	}
}

func TestZeroKeepsItsSign(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		for _, kernel := range []func(dst, x []float64){Expm1, Log1p, Erf} {
			x := []float64{0, math.Copysign(0, -1)}
			kernel(x, x)
			assert.Equal(t, []uint64{0, 1 << 63}, []uint64{math.Float64bits(x[0]), math.Float64bits(x[1])})
		}
	})
}

func TestSpecialFunctionsMatchMpmath(t *testing.T) {
	file, err := os.Open("testdata/special.csv")
	require.NoError(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	require.NotEmpty(t, rows)

	// Errors are relative to the result, or to floor if that is larger.
	functions := map[string]struct {
		kernel func(dst, x []float64)
		floor  float64
	}{
		"Lgamma": {Lgamma, 1}, "Digamma": {Digamma, 1},
		"Erf": {Erf, 0}, "Erfc": {Erfc, 0x1p-1022}, "LogNormalCDF": {LogNormalCDF, 0x1p-1022},
	}
	onEveryPath(t, func(t *testing.T) {
		for _, row := range rows {
			x, err := strconv.ParseFloat(row[1], 64)
			require.NoError(t, err)
			want, err := strconv.ParseFloat(row[2], 64)
			require.NoError(t, err)
			f, got := functions[row[0]], []float64{0}
			f.kernel(got, []float64{x})
			assert.InDelta(t, want, got[0], 1e-14*max(math.Abs(want), f.floor), "%s(%v)", row[0], x)
		}
	})
}

func TestSumsKeepRelativeAccuracy(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		const n = 10_001
		constant := func(x float64) []float64 { return slices.Repeat([]float64{x}, n) }
		// Equal terms round the same way each time, so the error can grow with the length of a block.
		const tolerance = productBlock * 0x1p-53
		for _, x := range []float64{1e-300, 1e-17, 1e-9, 1, 1e6, 1e12, 1e308, -1e-20, -0.999} {
			assert.InEpsilon(t, n*math.Log1p(x), SumLog1p(constant(x)), tolerance, "SumLog1p of %v", x)
		}
		for _, x := range []float64{1e-300, 0.75, 1.499, 1.999, 1e308} {
			assert.InEpsilon(t, n*math.Log(x), SumLog(constant(x)), tolerance, "SumLog of %v", x)
		}
		for _, x := range []float64{-700, -40, -1, 0, 1e-9, 40, 1e5} {
			got := make([]float64, n)
			assert.InEpsilon(t, n*softplus(x), SoftplusSum(got, constant(x)), tolerance, "SoftplusSum of %v", x)
			assert.InEpsilon(t, 1/(1+math.Exp(-x)), got[n-1], 1e-15, "sigmoid of %v", x)
		}
	})
}
