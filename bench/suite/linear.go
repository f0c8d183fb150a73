package suite

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// The likelihoods in this file are Normal with a linear mean, so they fold.

func linreg(d Data) *model.Model {
	m := model.New()
	x := m.Data("x", d.vector("x"))
	intercept := m.Param("intercept", dist.Flat())
	slope := m.Param("slope", dist.Flat())
	sigma := m.Param("sigma", dist.HalfNormal(1))
	m.Observe("y", dist.Normal(intercept.Add(slope.Mul(x)), sigma), d.vector("y"))
	return m
}

func kidIQ(d Data) *model.Model {
	m := model.New()
	school, iq := m.Data("mom_hs", d.vector("mom_hs")), m.Data("mom_iq", d.vector("mom_iq"))
	beta := m.Param("beta", dist.Flat(), model.Size(4))
	sigma := m.Param("sigma", dist.HalfCauchy(2.5))
	design := autodiff.StackCols(autodiff.Const(1), school, iq, school.Mul(iq))
	m.Observe("kid_score", dist.Normal(design.MatMul(beta), sigma), d.vector("kid_score"))
	return m
}

func diamonds(d Data) *model.Model {
	m := model.New()
	x := m.Matrix("X", d.matrix("X")).SliceCols(1, autodiff.End)
	centred := x.Sub(x.ColSums().Scale(1 / d.number("N")).ExpandRows(x))
	b := m.Param("b", dist.Normal(0, 1), model.Size(d.size("K")-1))
	intercept := m.Param("Intercept", dist.StudentT(3, 8, 10))
	sigma := m.Param("sigma", dist.HalfStudentT(3, 10))
	m.Observe("Y", dist.Normal(intercept.Add(centred.MatMul(b)), sigma), d.vector("Y"))
	return m
}

func autoregression(d Data) *model.Model {
	m := model.New()
	y, order := m.Data("y", d.vector("y")), d.size("K")
	mean := m.Param("alpha", dist.Normal(0, 10))
	beta := m.Param("beta", dist.Normal(0, 10), model.Size(order))
	sigma := m.Param("sigma", dist.HalfCauchy(2.5))
	for lag := 1; lag <= order; lag++ {
		mean = mean.Add(beta.At(lag - 1).Mul(y.Slice(order-lag, -lag)))
	}
	m.ObserveExpr("next", dist.Normal(mean, sigma), y.Slice(order, autodiff.End))
	return m
}

func radon(effects spelling) func(Data) *model.Model {
	return func(d Data) *model.Model {
		m := model.New()
		counties := m.Dim("county", numbered(d.size("J")))
		county := m.Index("county_of", counties, d.index("county_idx"))
		floor := m.Data("floor", d.vector("floor_measure"))
		loc := m.Param("loc", dist.Normal(0, 10), model.Size(2))
		spread := m.Param("spread", dist.HalfNormal(1), model.Size(2))
		noise := m.Param("noise", dist.HalfNormal(1))
		level := effects(m, "z_level", loc.At(0), spread.At(0), counties)
		slope := effects(m, "z_slope", loc.At(1), spread.At(1), counties)
		mean := level.Gather(county).Add(slope.Gather(county).Mul(floor))
		m.Observe("log_radon", dist.Normal(mean, noise), d.vector("log_radon"))
		return m
	}
}
