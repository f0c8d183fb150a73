package suite

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// rasch has data that list each pattern of answers once, with a running count of students.
func rasch(d Data) *model.Model {
	m := model.New()
	var patternOf []int
	for pattern, total := range d.vector("culm") {
		for len(patternOf) < int(total) {
			patternOf = append(patternOf, pattern)
		}
	}
	pattern := m.Index("pattern_of", m.Dim("pattern", numbered(d.size("R"))), patternOf)
	answers := m.Matrix("response", d.matrix("response")).Gather(pattern)
	difficulty := m.Param("difficulty", dist.Normal(0, 100), model.Size(d.size("T")))
	spread := m.Param("spread", dist.HalfNormal(100))
	ability := spread.Mul(m.Param("z", dist.Normal(0, 1), model.Size(d.size("N"))))
	m.ObserveExpr("answers", dist.BernoulliLogit(ability.ExpandCols(answers).Sub(difficulty.ExpandRows(answers))), answers)
	return m
}

// latentRegression is a two-parameter item response model whose abilities follow
// a regression. posteriordb's program divides every covariate by two sds, even a binary one.
func latentRegression(d Data) *model.Model {
	m := model.New()
	items, item := grouping(m, d, "ii", "I")
	persons, person := grouping(m, d, "jj", "J")
	covariates := m.Matrix("W", d.matrix("W"))
	columns := []model.Expr{covariates.Col(0)}
	for k := 1; k < d.size("K"); k++ {
		x := covariates.Col(k)
		columns = append(columns, x.Sub(x.Mean()).Div(sampleSD(x).Scale(2)))
	}
	weight := m.Param("weight", dist.StudentT(3, 0, 1), model.Size(len(columns)))
	ability := m.Param("ability", dist.Normal(autodiff.StackCols(columns...).MatMul(weight), 1), persons)
	sharpness := m.Param("sharpness", dist.LogNormal(1, 1), items)
	difficulty := m.Param("difficulty", dist.ZeroSumNormal(3), items)
	logit := sharpness.Gather(item).Mul(ability.Gather(person)).Sub(difficulty.Gather(item))
	m.Observe("y", dist.BernoulliLogit(logit), d.vector("y"))
	return m
}

func sampleSD(x model.Expr) model.Expr {
	return x.Sub(x.Mean()).Square().Sum().Div(x.Count().Shift(-1)).Sqrt()
}

// correlatedItems gives each item's log sharpness and difficulty a joint normal prior.
func correlatedItems(d Data) *model.Model {
	m := model.New()
	items, item := grouping(m, d, "ii", "I")
	persons, person := grouping(m, d, "jj", "J")
	loc := m.Param("loc", dist.Normal(0, []float64{1, 5}))
	spread := m.Param("spread", dist.Exponential(0.1), model.Size(2))
	correlation := m.Param("correlation", dist.LKJCholesky(4), model.Size(2, 2))
	traits := m.Param("traits", dist.MvNormalCholesky(loc, spread.Diag().MatMul(correlation)), items, model.Size(2))
	ability := m.Param("ability", dist.Normal(0, 1), persons)
	logit := traits.Col(0).Exp().Gather(item).Mul(ability.Gather(person).Sub(traits.Col(1).Gather(item)))
	m.Observe("y", dist.BernoulliLogit(logit), d.vector("y"))
	return m
}
