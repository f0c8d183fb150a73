package calibrate_test

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/model"
)

// families are written as a user would write them. Every hierarchy is centred,
// and its groups run from one row to many, so that no one centring suits them all.
var families = []struct {
	name  string
	build func(m *model.Model)
}{
	{"linear", func(m *model.Model) {
		beta := m.Param("beta", dist.Normal(0, 2), model.Size(3))
		sigma := m.Param("sigma", dist.HalfNormal(1))
		m.Derived("signal", beta.Square().Sum().Div(sigma.Square()))
		m.Observe("y", dist.Normal(m.Matrix("x", predictors(30, 3)).MatMul(beta), sigma), ones(30))
	}},
	{"logistic", func(m *model.Model) {
		beta := m.Param("beta", dist.Normal(0, 1), model.Size(4))
		m.Observe("y", dist.BernoulliLogit(m.Matrix("x", predictors(100, 4)).MatMul(beta)), ones(100))
	}},
	{"normal_hierarchy", func(m *model.Model) {
		effect := m.Param("effect", dist.Normal(m.Param("mu", dist.Normal(0, 5)), m.Param("tau", dist.HalfNormal(5))), model.Size(8))
		m.Observe("y", dist.Normal(effect, []float64{15, 10, 16, 11, 9, 11, 10, 18}), ones(8))
	}},
	{"unbalanced_hierarchy", func(m *model.Model) {
		effect := m.Param("effect", dist.Normal(m.Param("mu", dist.Normal(0, 1)), m.Param("tau", dist.HalfNormal(1))), model.Size(groups))
		m.Observe("y", dist.Normal(effect.Gather(groupOf), m.Param("sigma", dist.LogNormal(0, 0.5))), ones(groupRows))
	}},
	{"lognormal_hierarchy", func(m *model.Model) {
		rate := m.Param("rate", dist.LogNormal(m.Param("mu", dist.Normal(1, 0.5)), m.Param("tau", dist.HalfNormal(0.5))), model.Size(groups))
		m.Observe("y", dist.Poisson(rate.Gather(groupOf)), ones(groupRows))
	}},
	{"studentt_hierarchy", func(m *model.Model) {
		effect := m.Param("effect", dist.StudentT(4, m.Param("mu", dist.Normal(0, 1)), m.Param("tau", dist.HalfNormal(1))), model.Size(groups))
		m.Observe("y", dist.BinomialLogit(3, effect.Gather(groupOf)), ones(groupRows))
	}},
	{"correlated_hierarchy", func(m *model.Model) {
		correlation := m.Param("correlation", dist.LKJCholesky(2), model.Size(2, 2))
		factor := m.Param("tau", dist.HalfNormal(1), model.Size(2)).Diag().MatMul(correlation)
		effect := m.Param("effect", dist.MvNormalCholesky(m.Param("mu", dist.Normal(0, 1), model.Size(2)), factor), model.Size(groups, 2))
		m.Derived("omega", correlation.MatMul(correlation.T()))
		slope := effect.Col(1).Gather(groupOf).Mul(m.Data("x", predictors(groupRows, 1).RawMatrix().Data))
		m.Observe("y", dist.Normal(effect.Col(0).Gather(groupOf).Add(slope), 1), ones(groupRows))
	}},
	{"mixture", func(m *model.Model) {
		weights := m.Param("weights", dist.Dirichlet([]float64{5, 5}))
		low, high := m.Param("low", dist.Normal(-2, 0.7)), m.Param("high", dist.Normal(2, 0.7))
		sigma := m.Param("sigma", dist.LogNormal(0, 0.3))
		m.Observe("y", dist.Mixture(weights, dist.Normal(low, sigma), dist.Normal(high, sigma)), ones(30))
	}},
	{"ordinal", func(m *model.Model) {
		cutpoints := m.Param("cutpoints", dist.Ordered(dist.Normal(0, 2)), model.Size(3))
		beta := m.Param("beta", dist.Normal(0, 1), model.Size(2))
		m.Observe("y", dist.OrderedLogistic(m.Matrix("x", predictors(30, 2)).MatMul(beta), cutpoints), ones(30))
	}},
	{"simplex", func(m *model.Model) {
		shares := m.Param("shares", dist.Dirichlet([]float64{0.5, 1, 2, 4}))
		m.ObserveMatrix("y", dist.Multinomial(4, shares), mat.NewDense(3, 4, ones(12)))
	}},
	{"censored", func(m *model.Model) {
		shape, beta := m.Param("shape", dist.Gamma(8, 5)), m.Param("beta", dist.Normal(0, 0.5), model.Size(2))
		scale := m.Matrix("x", predictors(25, 2)).MatMul(beta).Exp()
		m.Observe("y", dist.Censored(dist.Weibull(shape, scale), math.Inf(-1), 1.2), ones(25))
	}},
	{"autoregression", func(m *model.Model) {
		rho := m.Param("rho", dist.Uniform(-0.9, 0.9), model.Size(1))
		series := dist.AR(m.Param("constant", dist.Normal(0, 1)), rho, m.Param("sigma", dist.HalfNormal(1)), dist.Normal(0, 1))
		m.Observe("y", series, ones(30))
	}},
	{"robust_with_gaps", func(m *model.Model) {
		y := ones(20)
		y[3], y[11] = math.NaN(), math.NaN()
		mean := m.Matrix("x", predictors(20, 2)).MatMul(m.Param("beta", dist.Normal(0, 1), model.Size(2)))
		m.Observe("y", dist.StudentT(m.Param("nu", dist.Gamma(8, 1)), mean, m.Param("sigma", dist.LogNormal(0, 0.5))), y, model.ImputeMissing())
	}},
	{"overdispersed", func(m *model.Model) {
		logMean := m.Matrix("x", predictors(30, 2)).MatMul(m.Param("beta", dist.Normal(0.5, 0.5), model.Size(2)))
		counts := dist.NegativeBinomialLog(logMean, m.Param("alpha", dist.Gamma(4, 1)))
		m.Observe("y", dist.ZeroInflated(m.Param("psi", dist.Beta(6, 2)), counts), ones(30))
	}},
	{"array", func(m *model.Model) {
		geo, shop := m.Dim("geo", []string{"a", "b"}), m.Dim("shop", []string{"s", "t"})
		week := m.Dim("week", []string{"1", "2", "3"})
		price := m.Array("price", []float64{1, 2, 3}, week)
		effect := m.Param("effect", dist.Normal(0, m.Param("tau", dist.HalfNormal(1))), week, shop, geo)
		m.Observe("y", dist.Normal(effect.Mul(price), 1), append(ones(11), math.NaN()), geo, week, shop, model.ImputeMissing())
	}},
	{"nested", func(m *model.Model) {
		block := m.Param("block", dist.Normal(m.Param("mu", dist.Normal(0, 5)), m.Param("block_sd", dist.HalfNormal(2))), model.Size(3))
		blockOf := autodiff.Const([]int{0, 1, 1, 2, 2, 2})
		plot := m.Param("plot", dist.Normal(block.Gather(blockOf), m.Param("plot_sd", dist.HalfNormal(2))), model.Size(groups))
		m.Observe("y", dist.Normal(plot.Gather(groupOf), m.Param("sigma", dist.LogNormal(0, 0.5))), ones(groupRows))
	}},
	{"crossed_logistic", func(m *model.Model) {
		const items = 4
		itemOf := make([]int, groupRows)
		for i := range itemOf {
			itemOf[i] = i % items
		}
		person := m.Param("person", dist.Normal(0, m.Param("person_sd", dist.HalfNormal(1))), model.Size(groups))
		item := m.Param("item", dist.Normal(0, m.Param("item_sd", dist.HalfNormal(1))), model.Size(items))
		logit := m.Param("mu", dist.Normal(0, 1)).Add(person.Gather(groupOf)).Add(item.Gather(autodiff.Const(itemOf)))
		m.Observe("y", dist.BernoulliLogit(logit), ones(groupRows))
	}},
	{"latent_trend", func(m *model.Model) {
		const steps = 30
		walk := func(name string, scale float64) model.Expr {
			sd := m.Param(name+"_sd", dist.HalfNormal(scale))
			return m.Param(name, dist.GaussianRandomWalk(0, sd, dist.Normal(0, 1)), model.Size(steps))
		}
		trend := walk("level", 0.5).Add(walk("slope", 0.1).CumSum())
		m.Observe("y", dist.Normal(trend, m.Param("sigma", dist.LogNormal(-0.5, 0.5))), ones(steps))
	}},
	{"horseshoe", func(m *model.Model) {
		const columns = 8
		sd := m.Param("global", dist.HalfCauchy(0.2)).Mul(m.Param("local", dist.HalfCauchy(1), model.Size(columns)))
		beta := m.Param("beta", dist.Normal(0, sd), model.Size(columns))
		m.Observe("y", dist.Normal(m.Matrix("x", predictors(20, columns)).MatMul(beta), m.Param("sigma", dist.LogNormal(0, 0.5))), ones(20))
	}},
}

const groups, groupRows = 6, 36

// groupOf gives the groups 1, 3, 5, 7, 9 and 11 rows.
var groupOf = func() model.Expr {
	index := make([]int, groupRows)
	for i := range index {
		index[i] = int(math.Sqrt(float64(i)))
	}
	return autodiff.Const(index)
}()

func ones(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = 1
	}
	return values
}

// predictors returns correlated columns.
func predictors(rows, columns int) *mat.Dense {
	random, x := stream.New(1, 0), mat.NewDense(rows, columns, nil)
	for i := range rows {
		shared := random.NormFloat64()
		for j := range columns {
			x.Set(i, j, 0.7*(shared+random.NormFloat64()))
		}
	}
	return x
}

func build(declare func(m *model.Model)) *model.Model {
	m := model.New()
	declare(m)
	return m
}
