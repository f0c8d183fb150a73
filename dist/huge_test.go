package dist

import (
	"testing"

	"github.com/stretchr/testify/assert"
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
