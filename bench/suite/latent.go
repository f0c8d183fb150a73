package suite

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/gp"
	"github.com/kurumi-mcmc/kurumi/model"
)

func normalMixture(d Data) *model.Model {
	m := model.New()
	mu := m.Param("mu", dist.Ordered(dist.Normal(0, 2)), model.Size(2))
	sigma := m.Param("sigma", dist.HalfNormal(2), model.Size(2))
	theta := m.Param("theta", dist.Beta(5, 5))
	weights := autodiff.Concat(theta, theta.Neg().Shift(1))
	m.Observe("y", dist.Mixture(weights, dist.Normal(mu.At(0), sigma.At(0)), dist.Normal(mu.At(1), sigma.At(1))), d.vector("y"))
	return m
}

func garch(d Data) *model.Model {
	m := model.New()
	y := m.Data("y", d.vector("y"))
	mu := m.Param("mu", dist.Flat())
	alpha0 := m.Param("alpha0", dist.HalfFlat())
	alpha1 := m.Param("alpha1", dist.Uniform(0, 1))
	beta1 := m.Param("beta1", dist.Bounded(dist.Flat(), 0, alpha1.Neg().Shift(1)))
	first := autodiff.Const(d.number("sigma1")).Square()
	later := autodiff.Scan(func(variance model.Expr, y ...model.Expr) model.Expr {
		return alpha0.Add(alpha1.Mul(y[0].Sub(mu).Square())).Add(beta1.Mul(variance))
	}, first, y.Slice(0, -1))
	m.ObserveExpr("returns", dist.Normal(mu, autodiff.Concat(first, later).Sqrt()), y)
	return m
}

func hiddenMarkov(d Data) *model.Model {
	m := model.New()
	from1 := m.Param("theta1", dist.Dirichlet([]float64{1, 1}))
	from2 := m.Param("theta2", dist.Dirichlet([]float64{1, 1}))
	mu := m.Param("mu", dist.Ordered(dist.Bounded(dist.Normal([]float64{3, 10}, 1), 0, math.Inf(1))))
	m.Observe("y", dist.HiddenMarkov([]float64{0.5, 0.5}, autodiff.Stack(from1, from2),
		dist.Normal(mu.At(0), 1), dist.Normal(mu.At(1), 1)), d.vector("y"))
	return m
}

func latentGP(d Data) *model.Model {
	m := model.New()
	x := m.Data("x", d.vector("x"))
	rho := m.Param("rho", dist.Gamma(25, 4))
	alpha := m.Param("alpha", dist.HalfNormal(2))
	process := gp.Process{Kernel: gp.SquaredExponential(alpha, rho), Jitter: 1e-10}
	m.Observe("k", dist.PoissonLog(process.Latent(m, "z", x).Values), d.vector("k"))
	return m
}

// volatility is the stochastic volatility model: log variances follow a
// stationary autoregression, written through its innovations.
func volatility(d Data) *model.Model {
	m := model.New()
	mu := m.Param("mu", dist.Normal(0, 5))
	phi := m.Param("phi", dist.Uniform(-1, 1))
	sigma := m.Param("sigma", dist.HalfNormal(1))
	shocks := sigma.Mul(m.Param("z", dist.Normal(0, 1), model.Size(d.size("T"))))
	first := shocks.At(0).Div(phi.Square().Neg().Shift(1).Sqrt())
	later := autodiff.Scan(func(h model.Expr, shock ...model.Expr) model.Expr {
		return phi.Mul(h).Add(shock[0])
	}, first, shocks.Slice(1, autodiff.End))
	m.Observe("y", dist.Normal(0, autodiff.Concat(first, later).Add(mu).Scale(0.5).Exp()), d.vector("y"))
	return m
}
