package autodiff_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mathext"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
)

func TestFunctionsOnKernelsKeepTheirWholeRange(t *testing.T) {
	inf := math.Inf(1)
	for _, points := range [][]float64{{0.3, 2, 700, 1e-300, 1e-9}, {0, -2, -0.5, 1, 3, -1e-9, inf, -inf, math.NaN()}} {
		x := ad.Input("x", len(points))
		check := func(name string, result expr, want func(float64) float64) {
			for i, got := range must.Get(ad.CompileValues([]expr{result}, x)).NewEvaluator().Values(points) {
				if want := want(points[i]); want != got && (!math.IsNaN(want) || !math.IsNaN(got)) {
					assert.InEpsilon(t, want, got, 1e-12, "%s at %v", name, points[i])
				}
			}
		}
		check("sinh", x.Sinh(), math.Sinh)
		check("cosh", x.Cosh(), math.Cosh)
		check("logbeta", ad.LogBeta(x, num(2)), func(v float64) float64 {
			if v <= 0 {
				return math.NaN()
			}
			return -math.Log(v) - math.Log1p(v)
		})
		for _, power := range []float64{11, -12, 0.3} {
			check("pow", x.Pow(num(power)), func(v float64) float64 { return math.Pow(v, power) })
		}
	}
}

func TestTrigammaIsHurwitzZeta(t *testing.T) {
	x := ad.Input("x")
	program := compile(t, x.Digamma(), x)
	for _, at := range []float64{1e-8, 0.4, 1, 13.9, 14, 1e3} {
		_, gradient := gradientAt(program, at)
		assert.InEpsilon(t, mathext.Zeta(2, at), gradient[0], 1e-14)
	}
}
