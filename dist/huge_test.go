package dist

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// The references are from mpmath at 60 digits. Rounding an argument by one part in
// 1e16 moves these densities by 1e-8, and plain sums of log-gammas are off by 0.1.
func TestHugeCountsAndShapes(t *testing.T) {
	const tolerance = 1e-7
	for i, c := range []struct {
		d                  func(Expr) Distribution
		at, x, want, slope float64
	}{
		{Poisson[Expr], 1.0000001e14, 1e14, -17.53703415083, -9.999999e-8},
		{Poisson[Expr], 3, 1e14, -3.013757901325e+15, 3.333333333333e+13},
		{PoissonLog[Expr], 32.2361914, 1e14, -17.51805150613, -9808336.794976},
		{PoissonLog[Expr], -800, 1e14, -8.312361913019e+16, 1.0e+14},
		{func(v Expr) Distribution { return Binomial(4e14, v) }, 0.25000002, 1e14, -17.31985979898, -42666664.36865},
		{func(v Expr) Distribution { return BinomialLogit(4e14, v) }, -1.0986124, 1e14, -17.35799775625, 8349891.535751},
		{func(v Expr) Distribution { return NegativeBinomial(2e14, v) }, 3, 1e14, -33.21294315815, -0.0173192269903},
		{func(v Expr) Distribution { return NegativeBinomial(v, 1e17) }, 1.0000001e14, 1e14, -17.5370344005, -9.990008990011e-8},
		{func(v Expr) Distribution { return NegativeBinomialLog(v, 3) }, 32, 1e14, -32.72417737545, 0.7992496647282},
		{func(v Expr) Distribution { return Gamma(1e14, v) }, 5.0000005e13, 2, 14.00600997053, -1.9999998e-7},
		{func(v Expr) Distribution { return InverseGamma(1e14, v) }, 2.0000002e14, 2, 14.00600997053, -4.9999995e-8},
	} {
		var v variables
		value, gradient := v.gradient(t, c.d(v.add([]float64{c.at})).LogDensity(lift([]float64{c.x})).Sum())
		assert.InEpsilon(t, c.want, value, tolerance, "case %d", i)
		assert.InEpsilon(t, c.slope, gradient[0], tolerance, "slope of case %d", i)
	}
	assert.InEpsilon(t, 16.30262581072, eval(t, Beta(1e14, 3e14).LogDensity(lift(0.25000002)))[0], tolerance)
}

func TestHugeRowsLeaveOtherRowsAlone(t *testing.T) {
	var v variables
	mean := v.add([]float64{2, 1e14}, 2)
	value, gradient := v.gradient(t, Poisson(mean).LogDensity(lift([]float64{0, 1e14})).Sum())
	assertClose(t, -19.037034184163, value, 0, "value")
	assert.InDeltaSlice(t, []float64{-1, 0}, gradient, rounding)
}

// The references are from mpmath at 120 digits. Slopes are in the log of the
// unknown, as a sampler sees them.
func TestHugeEstimatedShapesAndTotals(t *testing.T) {
	const tolerance = 1e-7
	near2 := lift([]float64{2.0000001, 1.9999998, 2})
	for _, c := range []struct {
		name            string
		d               func(Expr) Distribution
		x               Expr
		at, want, slope float64
	}{
		{"Gamma", func(v Expr) Distribution { return Gamma(v, v.Scale(0.5)) },
			near2, 1000000000.0, 26.24863541388, 1.49999375025},
		{"Gamma at 1e14", func(v Expr) Distribution { return Gamma(v, v.Scale(0.5)) },
			near2, 100000000000000.0, 42.89302983335, 0.8749999717688},
		{"Gamma by row", func(v Expr) Distribution {
			return Gamma(v.Mul(lift([]float64{1, 1e-14, 2})), v.Mul(lift([]float64{0.5, 1e-14, 1})))
		},
			near2, 100000000000000.0, 27.23359361924, 1.145362950037},
		{"InverseGamma", func(v Expr) Distribution { return InverseGamma(v, v.Scale(2)) },
			near2, 100000000000000.0, 42.89302980418, 0.8749999426022},
		{"Beta", func(v Expr) Distribution { return Beta(v, v.Scale(3)) },
			lift([]float64{0.25000002, 0.24999999}), 100000000000000.0, 32.92525168403, 0.4666666805022},
		{"Beta by row", func(v Expr) Distribution {
			return Beta(lift([]float64{0.5, 1e14, 3}), v.Mul(lift([]float64{1, 3, 1e-14})))
		},
			lift([]float64{1e-14, 0.25, 0.5}), 100000000000000.0, 47.10543680164, 0.7651861527734},
		{"Dirichlet", func(v Expr) Distribution { return Dirichlet(v.Mul(lift([]float64{1, 1, 2}))) },
			lift([]float64{0.25 + 0x1p-22, 0.25, 0.5 - 0x1p-22}), 10000000000000.0, 24.3936828833, -5.821208094895},
		{"Dirichlet of rounded shares", func(v Expr) Distribution { return Dirichlet(v) },
			lift([]float64{0.5, 0.5000001}), 100000000.0, 29.33112039783, 20.49999799072},
		{"Dirichlet with a small shape", func(v Expr) Distribution { return Dirichlet(autodiff.Concat(lift([]float64{0.01}), v.Reshape(1))) },
			lift([]float64{0x1p-44, 1 - 0x1p-44, 0x1p-40, 1 - 0x1p-40}).Reshape(2, 2), 10000000000000.0, 39.37845069712, -9.643381206342},
		{"BetaBinomial", func(v Expr) Distribution { return BetaBinomial(1e9, v, 3) },
			lift([]float64{4e8, 0, 1e9, 7}), 2, -155.0118533931, -70.93212654426},
		{"BetaBinomial at 4e14", func(v Expr) Distribution { return BetaBinomial(4e14, v, 0.01) },
			lift([]float64{1e14, 0, 4e14}), 0.5, -58.47676910704, -18.4133612723},
		{"BetaBinomial with huge shapes", func(v Expr) Distribution { return BetaBinomial(4e14, v, v.Scale(3)) },
			lift([]float64{1e14, 1.0000001e14}), 100000000000000.0, -34.81286684866, 0.3333333453704},
		{"BetaBinomial at its limit", func(v Expr) Distribution { return BetaBinomial(4e14, v, v.Scale(3)) },
			lift([]float64{1e14, 1.0000001e14}), 1e+40, -34.45305298106, 3.333333666667e-27},
		{"Multinomial", func(v Expr) Distribution {
			return Multinomial(4e14, autodiff.Stack(v, lift(0), lift(0.25), v.Neg().Shift(0.75)))
		},
			lift([]float64{1e14, 0, 1e14, 2e14}), 0.2500000298023224, -34.79330883933, -17881394.49843},
		{"MultinomialLogit", func(v Expr) Distribution {
			return MultinomialLogit(lift([]float64{2e14, 5}), autodiff.Stack(v, lift(0), lift(-33)))
		},
			lift([]float64{1e14, 1e14 - 1, 1, 2, 3, 0}).Reshape(2, 3), 1e-07, -19.33330874299, -0.5000000267056},
		{"Poisson", func(v Expr) Distribution { return Poisson(v) },
			lift([]float64{1.0000001e14, 0.9999999e14 + 1, 1e14 + 7}), 100000003000000.3, -52.24610223651, -8999992.890625},
	} {
		var v variables
		density := c.d(v.add([]float64{c.at})).LogDensity(c.x).Sum()
		value, gradient := v.gradient(t, density)
		assert.InDelta(t, c.want, value, tolerance, c.name)
		assert.InDelta(t, c.slope, c.at*gradient[0], tolerance*(1+math.Abs(c.slope)), "slope of %s", c.name)

		program, err := autodiff.CompileValues([]Expr{density}, v.inputs...)
		require.NoError(t, err)
		assert.InDelta(t, c.want, program.NewEvaluator().Values(v.point)[0], tolerance, "%s without a gradient", c.name)
		assert.InDelta(t, c.want, eval(t, c.d(lift(c.at)).LogDensity(c.x).Sum())[0], tolerance, "%s as a constant", c.name)
	}
}
