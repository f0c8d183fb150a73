package dist_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
)

// An interval or a mixture would absorb a tail that was wrongly 0, and leave no sign of it.
func TestATailBelowTheSmallestNumberStillCounts(t *testing.T) {
	const b = 2000
	above := func(b, x float64) float64 { return b * math.Log1p(-x) } // of Beta(1, b)
	from, to := -math.Expm1(-690.5/b), -math.Expm1(-691.0/b)
	shape := autodiff.Input("b")
	for name, c := range map[string]struct {
		got  autodiff.Expr
		want func(b float64) float64
	}{
		"interval": {dist.Truncated(dist.Beta(1, shape), from, to).LogDensity(autodiff.Const((from + to) / 2)), func(b float64) float64 {
			return math.Log(b) + above(b-1, (from+to)/2) - above(b, from) - math.Log(-math.Expm1(above(b, to)-above(b, from)))
		}},
		"mixture": {dist.Mixture([]float64{0.5, 0.5}, dist.Beta(1, shape), dist.Exponential(2560)).LogSurvival(autodiff.Const(0.4)), func(b float64) float64 {
			return floats.LogSumExp([]float64{above(b, 0.4), -1024}) - math.Ln2
		}},
		"mixture of rows": {dist.Mixture([]float64{0.5, 0.5}, dist.Beta(1, shape), dist.Exponential(3000)).LogSurvival(autodiff.Const([]float64{0.4, 0.01})).Sum(), func(b float64) float64 {
			return floats.LogSumExp([]float64{above(b, 0.4), -1200}) + floats.LogSumExp([]float64{above(b, 0.01), -30}) - 2*math.Ln2
		}},
	} {
		values, err := autodiff.ValuesAt([]float64{b}, []autodiff.Expr{c.got}, shape)
		require.NoError(t, err, name)
		assert.InDelta(t, c.want(b), values[0], 1e-8, name)

		program, err := autodiff.Compile(c.got, shape)
		require.NoError(t, err, name)
		gradient := make([]float64, 1)
		assert.InDelta(t, c.want(b), program.NewEvaluator().Gradient([]float64{b}, gradient), 1e-8, name)
		assert.InDelta(t, fd.Derivative(c.want, b, &fd.Settings{Formula: fd.Central, Step: 1e-3}), gradient[0], 1e-7, name)
	}
}
