package suite

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func wells(d Data) *model.Model {
	m := model.New()
	centred := func(name string, scale float64) model.Expr {
		x := m.Data(name, d.vector(name))
		return x.Sub(x.Mean()).Scale(scale)
	}
	a, b, c := centred("dist", 0.01), centred("arsenic", 1), centred("educ", 0.25)
	design := autodiff.StackCols(a, b, c, a.Mul(b), a.Mul(c), b.Mul(c))
	level := m.Param("level", dist.Flat())
	weight := m.Param("weight", dist.Flat(), model.Size(6))
	m.Observe("switched", dist.BernoulliLogit(level.Add(design.MatMul(weight))), d.vector("switched"))
	return m
}

// predictor declares the matrix X and its weights, and returns their product.
func predictor(m *model.Model, d Data) model.Expr {
	return m.Matrix("X", d.matrix("X")).MatMul(m.Param("weight", dist.Normal(0, 2.5), model.Size(d.size("K"))))
}

func logistic(d Data) *model.Model {
	m := model.New()
	logit := m.Param("level", dist.Normal(0, 2.5)).Add(predictor(m, d))
	m.Observe("y", dist.BernoulliLogit(logit), d.vector("y"))
	return m
}

func robust(d Data) *model.Model {
	m := model.New()
	mean := m.Param("level", dist.Normal(0, 2.5)).Add(predictor(m, d))
	nu := m.Param("nu", dist.Gamma(2, 0.1))
	sigma := m.Param("sigma", dist.HalfNormal(2))
	m.Observe("y", dist.StudentT(nu, mean, sigma), d.vector("y"))
	return m
}

func ordinal(d Data) *model.Model {
	m := model.New()
	cuts := m.Param("cuts", dist.Ordered(dist.Normal(0, 3)), model.Size(d.size("C")-1))
	m.Observe("y", dist.OrderedLogistic(predictor(m, d), cuts), model.Floats(d.index("y")))
	return m
}

func survival(d Data) *model.Model {
	m := model.New()
	scale := m.Param("level", dist.Normal(0, 2.5)).Add(predictor(m, d)).Exp()
	shape := m.Param("shape", dist.Gamma(2, 1))
	censored := m.Data("censored", d.vector("censored"))
	m.Observe("time", dist.RightCensored(dist.Weibull(shape, scale), censored), d.vector("time"))
	return m
}

// scalarLoop is a logistic regression written one observation at a time.
func scalarLoop(d Data) *model.Model {
	m := model.New()
	level, slope := m.Param("level", dist.Normal(0, 2.5)), m.Param("slope", dist.Normal(0, 2.5))
	y := d.vector("y")
	for i, x := range d.vector("x") {
		m.Observe(fmt.Sprint("y", i), dist.BernoulliLogit(level.Add(slope.Scale(x))), y[i:i+1])
	}
	return m
}
