package dist

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// The first row of each likelihood is beyond the reach of a and b. With many
// rows, those that repeat are merged.
func TestRowsAtZeroAndAtInfiniteLimits(t *testing.T) {
	for _, rows := range []int{3, 600} {
		data := func(pattern ...float64) Expr {
			values := make([]float64, rows)
			for i := range values {
				values[i] = pattern[i%len(pattern)]
			}
			return lift(values)
		}
		dose, counts, y := data(0, 1, 3), data(0, 2, 1), data(0.5, 1, 2)
		lower, upper := data(-inf, 0, 0.5), data(inf, 2.5, inf)
		hill := func(a, b Expr) Expr { return one.Div(a.Div(dose).Pow(b).Shift(1)) }
		for name, logDensity := range map[string]func(a, b Expr) Expr{
			"Poisson":          func(a, b Expr) Expr { return Poisson(dose.Mul(a).Pow(b)).LogDensity(counts) },
			"NegativeBinomial": func(a, b Expr) Expr { return NegativeBinomial(dose.Mul(a).Sqrt(), b).LogDensity(counts) },
			"log dose":         func(a, b Expr) Expr { return Poisson(dose.Log().Mul(b).Add(a).Exp()).LogDensity(counts) },
			"Binomial":         func(a, b Expr) Expr { return Binomial(4, hill(a, b)).LogDensity(counts) },
			"all survive":      func(a, b Expr) Expr { return Bernoulli(hill(a, b).OneMinus()).LogDensity(data(1, 0, 1)) },
			"ZeroInflated":     func(a, b Expr) Expr { return ZeroInflated(hill(a, b), Poisson(dose.Mul(a))).LogDensity(counts) },
			"weights": func(a, b Expr) Expr {
				return Mixture(weights(hill(a, b)), Normal(a, 1), Normal(0, b)).LogDensity(y)
			},
			"Normal":    func(a, b Expr) Expr { return Normal(hill(a, b).Mul(a), b).LogDensity(y) },
			"StudentT":  func(a, b Expr) Expr { return StudentT(3, dose.Mul(a).Sqrt(), b).LogDensity(y) },
			"truncated": func(a, b Expr) Expr { return Truncated(Normal(a, b), lower, upper).LogDensity(y) },
			"moving bounds": func(a, b Expr) Expr {
				return Truncated(Normal(a, b), lower.Sub(a), upper.Mul(b)).LogDensity(y)
			},
			"moving bounds of a t": func(a, b Expr) Expr {
				return Truncated(StudentT(b, a, b), lower.Sub(a), upper.Mul(b)).LogDensity(y)
			},
			"a bound at 0": func(a, b Expr) Expr {
				return Truncated(Gamma(a, b), dose.Mul(a).Scale(0.1), upper.Mul(b)).LogDensity(y)
			},
			"censored":      func(a, b Expr) Expr { return Censored(Logistic(a, b), lower, data(inf, 1, 2)).LogDensity(y) },
			"censored at 0": func(a, b Expr) Expr { return RightCensored(Weibull(a, b), data(1, 0, 1)).LogDensity(dose) },
			"scaled times":  func(a, b Expr) Expr { return LogNormal(a, b).LogSurvival(dose.Mul(a)) },
			"intervals": func(a, b Expr) Expr {
				return upper.Sub(a).Div(b).NormalCDF().Sub(lower.Sub(a).Div(b).NormalCDF()).Log()
			},
			"intervals by tails": func(a, b Expr) Expr {
				return Cauchy(a, b).LogCDF(upper.Add(b)).Exp().Sub(Cauchy(a, b).LogCDF(lower.Sub(b)).Exp()).Log()
			},
		} {
			for _, link := range []func(Expr) Expr{Expr.Abs, Expr.Exp} {
				t.Run(fmt.Sprint(name, " ", rows), func(t *testing.T) {
					var v variables
					mean := logDensity(link(v.add([]float64{0.4})), link(v.add([]float64{0.9}))).Mean()
					program, err := autodiff.CompileValues([]Expr{mean}, v.inputs...)
					require.NoError(t, err)
					value := func(at []float64) float64 { return program.NewEvaluator().Values(at)[0] }
					_, gradient := v.gradient(t, mean)
					assert.InDeltaSlice(t, fd.Gradient(nil, value, v.point, &fd.Settings{Formula: fd.Central}), gradient, 1e-7)
					assert.False(t, floats.HasNaN(gradient))
				})
			}
		}
	}
}
