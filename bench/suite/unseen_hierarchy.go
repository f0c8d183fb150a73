package suite

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// grouping declares a dimension, and the index that gives each row's place in it.
func grouping(m *model.Model, d Data, index, size string) (model.Dim, model.Expr) {
	groups := m.Dim(index, numbered(d.size(size)))
	return groups, m.Index(index+"_of", groups, d.index(index))
}

func surgical(d Data) *model.Model {
	m := model.New()
	level := m.Param("level", dist.Normal(0, 1000))
	variance := m.Param("variance", dist.InverseGamma(0.001, 0.001))
	logit := m.Param("logit", dist.Normal(level, variance.Sqrt()), model.Size(d.size("N")))
	m.Observe("r", dist.BinomialLogit(column(m, d, "n"), logit), d.vector("r"))
	return m
}

func seeds(d Data) *model.Model {
	m := model.New()
	variety := column(m, d, "x1")
	extract := column(m, d, "x2")
	design := autodiff.StackCols(autodiff.Const(1), variety, extract, variety.Mul(extract))
	weight := m.Param("weight", dist.Normal(0, 1000), model.Size(4))
	precision := m.Param("precision", dist.Gamma(0.001, 0.001))
	plate := m.Param("plate", dist.Normal(0, sdOf(precision)), model.SizeOf(variety))
	m.Observe("n", dist.BinomialLogit(column(m, d, "N"), design.MatMul(weight).Add(plate)), d.vector("n"))
	return m
}

func rats(d Data) *model.Model {
	m := model.New()
	animals, animal := grouping(m, d, "rat", "N")
	loc := m.Param("loc", dist.Normal(0, 100), model.Size(2))
	spread := m.Param("spread", dist.HalfFlat(), model.Size(2))
	noise := m.Param("noise", dist.HalfFlat())
	level := m.Param("level", dist.Normal(loc.At(0), spread.At(0)), animals)
	slope := m.Param("slope", dist.Normal(loc.At(1), spread.At(1)), animals)
	age := column(m, d, "x").Shift(-d.number("xbar"))
	m.Observe("y", dist.Normal(level.Gather(animal).Add(slope.Gather(animal).Mul(age)), noise), d.vector("y"))
	return m
}

// pilots has two crossed groupings with a mean each, of which the data tell only the sum.
func pilots(d Data) *model.Model {
	m := model.New()
	effect := func(index, size string) model.Expr {
		groups, group := grouping(m, d, index, size)
		loc := m.Param(index+"_loc", dist.Normal(0, 1))
		spread := m.Param(index+"_spread", dist.Uniform(0, 100))
		return m.Param(index+"_effect", dist.Normal(loc.Scale(10), spread), groups).Gather(group)
	}
	mean := effect("group_id", "n_groups").Add(effect("scenario_id", "n_scenarios"))
	m.Observe("y", dist.Normal(mean, m.Param("noise", dist.Uniform(0, 100))), d.vector("y"))
	return m
}

// lossCurves lets each cohort's insurance losses grow along a Weibull curve to a share of its premium.
func lossCurves(d Data) *model.Model {
	m := model.New()
	cohorts, cohort := grouping(m, d, "cohort_id", "n_cohort")
	_, period := grouping(m, d, "t_idx", "n_time")
	shape := m.Param("shape", dist.LogNormal(0, 0.5))
	scale := m.Param("scale", dist.LogNormal(0, 0.5))
	loc := m.Param("loc", dist.Normal(0, 0.5))
	spread := m.Param("spread", dist.LogNormal(0, 0.5))
	ratio := m.Param("ratio", dist.LogNormal(loc, spread), cohorts)
	noise := m.Param("noise", dist.LogNormal(0, 0.7))
	developed := column(m, d, "t_value").Div(scale).Pow(shape).Neg().Expm1().Neg()
	premium := column(m, d, "premium").Gather(cohort)
	mean := premium.Mul(ratio.Gather(cohort)).Mul(developed.Gather(period))
	m.Observe("loss", dist.Normal(mean, noise.Mul(premium)), d.vector("loss"))
	return m
}

func election(d Data) *model.Model {
	m := model.New()
	black := column(m, d, "black")
	female := column(m, d, "female")
	design := autodiff.StackCols(autodiff.Const(1), black, female, column(m, d, "v_prev_full"), black.Mul(female))
	logit := design.MatMul(m.Param("weight", dist.Normal(0, 100), model.Size(5)))
	for _, name := range []string{"age", "edu", "age_edu", "state", "region_full"} {
		groups, group := grouping(m, d, name, "n_"+name)
		spread := m.Param(name+"_spread", dist.Uniform(0, 100))
		logit = logit.Add(m.Param(name+"_effect", dist.Normal(0, spread), groups).Gather(group))
	}
	m.Observe("y", dist.BernoulliLogit(logit), d.vector("y"))
	return m
}
