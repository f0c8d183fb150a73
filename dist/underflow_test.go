package dist_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
)

const vague = 0.001

func logSigmoid(u float64) float64 { return -floats.LogSumExp([]float64{0, -u}) }

// gammaKernel and betaKernel are log densities of a log and a logit, but for constants.
func gammaKernel(u, shape, rate float64) float64 { return shape*u - rate*math.Exp(u) }
func betaKernel(u, a, b float64) float64         { return a*logSigmoid(u) + b*logSigmoid(-u) }

// dirichletKernel is the same for the two coordinates of three shares.
func dirichletKernel(u []float64, a ...float64) float64 {
	sum := u[0] + u[1]
	logs := []float64{u[0] - sum/(3+math.Sqrt(3)), u[1] - sum/(3+math.Sqrt(3)), -sum / math.Sqrt(3)}
	floats.AddConst(-floats.LogSumExp(logs), logs)
	return floats.Dot(a, logs)
}

func rates(m *model.Model, size ...int) model.Expr {
	return m.Param("rate", dist.Gamma(vague, vague), model.Size(size...))
}

func chances(m *model.Model, size ...int) model.Expr {
	return m.Param("p", dist.Beta(vague, vague), model.Size(size...))
}

func shares(m *model.Model, size ...int) model.Expr {
	return m.Param("p", dist.Dirichlet(vague), model.Size(size...))
}

var vagueModels = map[string]struct {
	build  func(m *model.Model)
	far    []float64 // a direction in which the posterior has a long tail
	kernel func(u []float64) float64
}{
	"Poisson": {func(m *model.Model) { m.Observe("y", dist.Poisson(rates(m)), make([]float64, 5)) },
		[]float64{-1}, func(u []float64) float64 { return gammaKernel(u[0], vague, 5+vague) }},
	"exposures": {func(m *model.Model) {
		m.Observe("y", dist.Poisson(rates(m).Mul(autodiff.Const([]float64{0, 2, 3}))), []float64{0, 0, 1})
	}, []float64{-1}, func(u []float64) float64 { return gammaKernel(u[0], 1+vague, 5+vague) }},
	"rates by group": {func(m *model.Model) {
		mean := rates(m, 2).Gather(autodiff.Const([]int{1, 0, 1})).Mul(autodiff.Const([]float64{1, 2, 3}))
		m.Observe("y", dist.Poisson(mean), []float64{1, 0, 1})
	}, []float64{-1, -1}, func(u []float64) float64 {
		return gammaKernel(u[0], vague, 2+vague) + gammaKernel(u[1], 2+vague, 4+vague)
	}},
	"a sum of rates": {func(m *model.Model) { m.Observe("y", dist.Poisson(rates(m, 2).Sum()), make([]float64, 5)) },
		[]float64{-1, -1}, func(u []float64) float64 {
			return gammaKernel(u[0], vague, 5+vague) + gammaKernel(u[1], vague, 5+vague)
		}},
	"no failures yet": {func(m *model.Model) {
		m.Observe("y", dist.RightCensored(dist.Exponential(rates(m)), 1), []float64{2, 3})
	}, []float64{-1}, func(u []float64) float64 { return gammaKernel(u[0], vague, 5+vague) }},
	"a mean lifetime": {func(m *model.Model) {
		m.Observe("y", dist.RightCensored(dist.Weibull(1, m.Param("mean", dist.InverseGamma(vague, vague))), 1), []float64{2, 3})
	}, []float64{1}, func(u []float64) float64 { return gammaKernel(-u[0], vague, 5+vague) }},
	"a rate from a mean": {func(m *model.Model) {
		m.Observe("y", dist.Poisson(autodiff.Const(1).Div(m.Param("mean", dist.InverseGamma(vague, vague)))), make([]float64, 5))
	}, []float64{1}, func(u []float64) float64 { return gammaKernel(-u[0], vague, 5+vague) }},
	"a precision": {func(m *model.Model) {
		m.Observe("y", dist.Normal(0, autodiff.Const(1).Div(rates(m).Sqrt())), []float64{1, 3})
	}, []float64{-1}, func(u []float64) float64 { return gammaKernel(u[0], 1+vague, 5+vague) }},
	"a variance": {func(m *model.Model) {
		m.Observe("y", dist.Normal(0, m.Param("variance", dist.InverseGamma(vague, vague)).Sqrt()), []float64{1, 3})
	}, []float64{1}, func(u []float64) float64 { return gammaKernel(-u[0], 1+vague, 5+vague) }},
	"LogNormal": {func(m *model.Model) {
		m.Observe("y", dist.Poisson(m.Param("rate", dist.LogNormal(0, 1000))), make([]float64, 5))
	}, []float64{-1}, func(u []float64) float64 { return gammaKernel(u[0], 0, 5) - u[0]*u[0]/2e6 }},
	"truncated": {func(m *model.Model) {
		m.Observe("y", dist.Poisson(m.Param("rate", dist.Truncated(dist.Gamma(vague, 1), 0, 10))), make([]float64, 5))
	}, []float64{-1}, func(u []float64) float64 { return betaKernel(u[0], vague, 1) - 60*math.Exp(logSigmoid(u[0])) }},
	"inflated": {func(m *model.Model) {
		m.Observe("y", dist.ZeroInflated(0.5, dist.Poisson(rates(m))), make([]float64, 5))
	},
		[]float64{-1}, func(u []float64) float64 {
			return gammaKernel(u[0], vague, vague) + 5*math.Log1p(math.Exp(-math.Exp(u[0])))
		}},
	"a mean that is mixed": {func(m *model.Model) {
		m.Observe("y", dist.Mixture([]float64{0.5, 0.5}, dist.Exponential(rates(m)), dist.Exponential(1)), []float64{1})
	}, []float64{-1}, func(u []float64) float64 {
		return gammaKernel(u[0], vague, vague) + floats.LogSumExp([]float64{gammaKernel(u[0], 1, 1), -1})
	}},
	"overdispersion": {func(m *model.Model) { m.Observe("y", dist.NegativeBinomial(2, rates(m)), make([]float64, 5)) },
		[]float64{-1}, func(u []float64) float64 {
			return gammaKernel(u[0], vague, vague) + 5*math.Exp(u[0])*logSigmoid(u[0]-math.Ln2)
		}},
	"Binomial": {func(m *model.Model) { m.Observe("y", dist.Binomial(8, chances(m)), []float64{8}) },
		[]float64{1}, func(u []float64) float64 { return betaKernel(u[0], 8+vague, vague) }},
	"one minus p": {func(m *model.Model) { m.Observe("y", dist.Binomial(8, chances(m).Neg().Shift(1)), []float64{7}) },
		[]float64{-1}, func(u []float64) float64 { return betaKernel(u[0], 1+vague, 7+vague) }},
	"chances by group": {func(m *model.Model) {
		m.Observe("y", dist.Bernoulli(chances(m, 2).Gather(autodiff.Const([]int{1, 0, 1}))), []float64{1, 0, 1})
	}, []float64{-1, 1}, func(u []float64) float64 { return betaKernel(u[0], vague, 1+vague) + betaKernel(u[1], 2+vague, vague) }},
	"Multinomial": {func(m *model.Model) { m.Observe("y", dist.Multinomial(8, shares(m, 3)), []float64{0, 7, 1}) },
		[]float64{-1, 0.3}, func(u []float64) float64 { return dirichletKernel(u, vague, 7+vague, 1+vague) }},
	"Categorical": {func(m *model.Model) { m.Observe("y", dist.Categorical(shares(m, 3)), []float64{1, 1, 2}) },
		[]float64{-1, 0.3}, func(u []float64) float64 { return dirichletKernel(u, vague, 2+vague, 1+vague) }},
	"rows of shares": {func(m *model.Model) {
		m.ObserveMatrix("y", dist.Multinomial(8, shares(m, 2, 3)), mat.NewDense(2, 3, []float64{0, 7, 1, 8, 0, 0}))
	}, []float64{-1, 0.3, 1, -1}, func(u []float64) float64 {
		return dirichletKernel(u, vague, 7+vague, 1+vague) + dirichletKernel(u[2:], 8+vague, vague, vague)
	}},
	"shares by group": {func(m *model.Model) {
		m.Observe("y", dist.Categorical(shares(m, 2, 3).Gather(autodiff.Const([]int{1, 0, 1}))), []float64{0, 2, 1})
	}, []float64{-1, 0.3, 1, -1}, func(u []float64) float64 {
		return dirichletKernel(u, vague, vague, 1+vague) + dirichletKernel(u[2:], 1+vague, 1+vague, vague)
	}},
	"weights": {func(m *model.Model) {
		m.Observe("y", dist.Mixture(shares(m, 3), dist.Uniform(0, 1), dist.Uniform(1, 2), dist.Uniform(2, 3)), []float64{1.5, 1.5, 2.5})
	}, []float64{-1, 0.3}, func(u []float64) float64 { return dirichletKernel(u, vague, 2+vague, 1+vague) }},
}

func TestVaguePriorsKeepTheirLogsPastUnderflow(t *testing.T) {
	for name, c := range vagueModels {
		t.Run(name, func(t *testing.T) {
			m := model.New()
			c.build(m)
			posterior, err := target.Of(m, target.Plain)
			require.NoError(t, err)
			e, u, gradient := posterior.NewEvaluator(), make([]float64, len(c.far)), make([]float64, len(c.far))
			constant := e.LogDensityGradient(u, gradient) - c.kernel(u)
			for _, distance := range []float64{1, 40, 400, 730, 2000, 30000} {
				floats.ScaleTo(u, distance, c.far)
				assert.InDelta(t, c.kernel(u)+constant, e.LogDensityGradient(u, gradient), 1e-11*distance, "at %v", u)
				want := fd.Gradient(nil, c.kernel, u, &fd.Settings{Formula: fd.Central, Step: 1e-6 * distance})
				assert.InDeltaSlice(t, want, gradient, 1e-8, "slope at %v", u)
			}
		})
	}
}
