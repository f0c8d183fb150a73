package suite

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// stepsPerYear keeps the solver's error in a log count under 1e-4 over the posterior,
// where the noise is 0.25.
const stepsPerYear = 5

// lotkaVolterra fits the predator-prey equations to yearly counts of hares and lynxes.
// Fixed steps are over twice as fast here as a solver with error control.
func lotkaVolterra(d Data) *model.Model { return haresAndLynxes(d, fixedSteps) }

// A solver returns the solution of dz/dt = change(z) in each of the years.
type solver func(change func(model.Expr) model.Expr, initial model.Expr, years []float64) model.Expr

func haresAndLynxes(d Data, solve solver) *model.Model {
	m := model.New()
	theta := m.Param("theta", dist.Truncated(dist.Normal([]float64{1, 0.05, 1, 0.05}, []float64{0.5, 0.05, 0.5, 0.05}), 0, math.Inf(1)))
	initial := m.Param("z_init", dist.LogNormal(math.Log(10), 1), model.Size(2))
	sigma := m.Param("sigma", dist.LogNormal(-1, 1), model.Size(2))
	change := func(z model.Expr) model.Expr {
		prey := theta.At(0).Sub(theta.At(1).Mul(z.At(1)))
		predators := theta.At(3).Mul(z.At(0)).Sub(theta.At(2))
		return z.Mul(autodiff.Concat(prey, predators))
	}
	yearly := solve(change, initial, d.vector("ts"))
	m.Observe("y_init", dist.LogNormal(initial.Log(), sigma), d.vector("y_init"))
	m.ObserveMatrix("y", dist.LogNormal(yearly.Log(), sigma.ExpandRows(yearly)), d.matrix("y"))
	return m
}

func fixedSteps(change func(model.Expr) model.Expr, initial model.Expr, years []float64) model.Expr {
	var widths, yearEnds []float64
	previous := 0.0
	for _, year := range years {
		widths = append(widths, slices.Repeat([]float64{(year - previous) / stepsPerYear}, stepsPerYear)...)
		yearEnds = append(yearEnds, float64(len(widths)-1))
		previous = year
	}
	path := autodiff.Scan(func(z model.Expr, width ...model.Expr) model.Expr {
		return rungeKutta(change, z, width[0])
	}, initial, autodiff.Const(widths))
	return path.Gather(autodiff.Const(yearEnds))
}

// rungeKutta takes one classical fourth-order step of width h along dz/dt = f(z).
func rungeKutta(f func(model.Expr) model.Expr, z, h model.Expr) model.Expr {
	k1 := f(z)
	k2 := f(z.Add(k1.Mul(h.Scale(0.5))))
	k3 := f(z.Add(k2.Mul(h.Scale(0.5))))
	k4 := f(z.Add(k3.Mul(h)))
	return z.Add(k1.Add(k2.Add(k3).Scale(2)).Add(k4).Mul(h.Scale(1.0 / 6)))
}

// arma is ARMA(1, 1), started from a value of mu and no error.
func arma(d Data) *model.Model {
	m := model.New()
	y := column(m, d, "y")
	mu := m.Param("mu", dist.Normal(0, 10))
	phi := m.Param("phi", dist.Normal(0, 2))
	theta := m.Param("theta", dist.Normal(0, 2))
	sigma := m.Param("sigma", dist.HalfCauchy(2.5))
	residual := y.Sub(mu).Sub(phi.Mul(autodiff.Concat(mu, y.Slice(0, -1))))
	shocks := autodiff.Scan(func(shock model.Expr, residual ...model.Expr) model.Expr {
		return residual[0].Sub(theta.Mul(shock))
	}, autodiff.Const(0), residual)
	m.ObserveExpr("series", dist.Normal(y.Sub(shocks), sigma), y)
	return m
}

// basketballDrive is a hidden Markov model whose states each emit two exponential values.
func basketballDrive(d Data) *model.Model {
	m := model.New()
	concentration := d.matrix("alpha")
	from1 := m.Param("theta1", dist.Dirichlet(concentration.RawRowView(0)))
	from2 := m.Param("theta2", dist.Dirichlet(concentration.RawRowView(1)))
	emission := func(rateName, name string) model.Expr {
		rate := m.Param(rateName, dist.Ordered(dist.Bounded(dist.Normal([]float64{0, 3}, 1), 0, math.Inf(1))))
		x := column(m, d, name)
		return rate.Log().ExpandRows(x).Sub(x.Outer(rate))
	}
	logEmission := emission("phi", "u").Add(emission("lambda", "v"))
	m.AddLogLikelihood("play", autodiff.MarkovLogSum(autodiff.Const([]float64{0.5, 0.5}), autodiff.Stack(from1, from2), logEmission))
	return m
}

// prophet is Prophet's model with a piecewise linear trend and additive seasons, as its data choose.
func prophet(d Data) *model.Model {
	m := model.New()
	t := column(m, d, "t")
	knots := column(m, d, "t_change")
	hinges := t.ExpandCols(knots).Sub(knots.ExpandRows(t)).Max(autodiff.Const(0))
	level := m.Param("level", dist.Normal(0, 5))
	slope := m.Param("slope", dist.Normal(0, 5))
	bend := m.Param("bend", dist.Laplace(0, d.number("tau")), model.SizeOf(knots))
	season := m.Param("season", dist.Normal(0, d.vector("sigmas")))
	noise := m.Param("noise", dist.HalfNormal(0.5))
	trend := level.Add(slope.Mul(t)).Add(hinges.MatMul(bend))
	m.Observe("y", dist.Normal(trend.Add(m.Matrix("X", d.matrix("X")).MatMul(season)), noise), d.vector("y"))
	return m
}

// levelAndSeason is a structural time series: a random walk, and monthly effects
// of which any twelve in a row sum to noise.
func levelAndSeason(d Data) *model.Model {
	m := model.New()
	y := column(m, d, "y")
	sigma := m.Param("sigma", dist.Ordered(dist.HalfStudentT(4, 1)), model.Size(3))
	margin := sampleSD(y).Scale(3)
	walk := dist.GaussianRandomWalk(0, sigma.At(1), dist.Flat())
	level := m.Param("level", dist.Bounded(walk, y.Mean().Sub(margin), y.Mean().Add(margin)), model.SizeOf(y))
	season := m.Param("season", dist.AR(0, slices.Repeat([]float64{-1}, 11), sigma.At(0), dist.Flat()), model.SizeOf(y))
	weight := m.Param("weight", dist.Flat(), model.Size(2))
	design := autodiff.StackCols(column(m, d, "x"), column(m, d, "w"))
	m.ObserveExpr("casualties", dist.Normal(level.Add(season).Add(design.MatMul(weight)), sigma.At(2)), y)
	return m
}
