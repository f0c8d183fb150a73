package suite

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A spelling declares effects that are Normal(mean, spread), and their
// standardised values under the name z.
type spelling func(m *model.Model, z string, mean, spread model.Expr, size model.Option) model.Expr

func nonCentred(m *model.Model, z string, mean, spread model.Expr, size model.Option) model.Expr {
	return mean.Add(spread.Mul(m.Param(z, dist.Normal(0, 1), size)))
}

func centred(m *model.Model, z string, mean, spread model.Expr, size model.Option) model.Expr {
	effect := m.Param("effect of "+z, dist.Normal(mean, spread), size)
	m.Derived(z, effect.Sub(mean).Div(spread)) // what the reference holds
	return effect
}

func eightSchools(effects spelling) func(Data) *model.Model {
	return func(d Data) *model.Model {
		m := model.New()
		mu := m.Param("mu", dist.Normal(0, 5))
		tau := m.Param("tau", dist.HalfCauchy(5))
		m.Observe("y", dist.Normal(effects(m, "z", mu, tau, model.Size(d.size("J"))), d.vector("sigma")), d.vector("y"))
		return m
	}
}

func poissonTrend(effects spelling) func(Data) *model.Model {
	return func(d Data) *model.Model {
		m := model.New()
		year := m.Data("year", d.vector("year"))
		powers := autodiff.StackCols(year, year.Square(), year.Square().Mul(year))
		level := m.Param("level", dist.Uniform(-20, 20))
		trend := m.Param("trend", dist.Uniform(-10, []float64{10, 20, 10}))
		spread := m.Param("spread", dist.Uniform(0, 5))
		effect := effects(m, "z", autodiff.Const(0), spread, model.SizeOf(year))
		m.Observe("C", dist.PoissonLog(level.Add(powers.MatMul(trend)).Add(effect)), d.vector("C"))
		return m
	}
}

func itemResponse(d Data) *model.Model {
	m := model.New()
	items, persons := model.Size(d.size("I")), model.Size(d.size("J"))
	spread := m.Param("spread", dist.HalfCauchy(2), model.Size(3))
	meanDifficulty := m.Param("mean_difficulty", dist.Normal(0, 5))
	ability := m.Param("ability", dist.Normal(0, spread.At(0)), persons)
	sharpness := m.Param("sharpness", dist.LogNormal(0, spread.At(1)), items)
	difficulty := m.Param("difficulty", dist.Normal(meanDifficulty, spread.At(2)), items)
	logit := sharpness.ExpandCols(ability).Mul(ability.ExpandRows(difficulty).Sub(difficulty.ExpandCols(ability)))
	m.ObserveMatrix("y", dist.BernoulliLogit(logit), d.matrix("y"))
	return m
}

func countHierarchy(d Data) *model.Model {
	m := model.New()
	groups := m.Dim("group", numbered(d.size("J")))
	group := m.Index("group_of", groups, d.index("group"))
	level := m.Param("level", dist.Normal(0, 2.5))
	spread := m.Param("spread", dist.HalfNormal(1))
	effect := m.Param("effect", dist.Normal(level, spread), groups)
	dispersion := m.Param("dispersion", dist.Gamma(2, 0.1))
	m.Observe("y", dist.NegativeBinomialLog(effect.Gather(group).Add(predictor(m, d)), dispersion), d.vector("y"))
	return m
}
