package dist_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
)

type table struct {
	levels []string
	x, y   []float64
	grades []int
	pairs  *mat.Dense
}

// wideModel uses every kind of constraint and combinator.
func wideModel(data table) *model.Model {
	m := model.New()
	level, x := m.Dim("level", data.levels), m.Data("x", data.x)
	scale := m.Param("scale", dist.Truncated(dist.Normal(1, 1), 0, math.Inf(1)))
	slope := m.Param("slope", dist.Bounded(dist.Flat(), scale.Neg(), scale))
	angle := m.Param("angle", dist.VonMises(0, 1), level)
	cuts := m.Param("cuts", dist.Ordered(dist.Normal(0, 3)), level)
	effect := m.Param("effect", dist.ZeroSumNormal(scale), level)
	share := m.Param("share", dist.Dirichlet(2), model.Size(2))
	moves := m.Param("moves", dist.Dirichlet([]int{2, 1}), model.Size(2, 2))
	factor := m.Param("factor", dist.LKJCholesky(2), model.Size(2, 2))
	walk := m.Param("walk", dist.GaussianRandomWalk(0, scale, dist.Normal(0, 1)), model.SizeOf(x))
	m.Observe("grades", dist.OrderedLogistic(slope.Mul(x).Add(angle.Dot(effect)), cuts), model.Floats(data.grades))
	m.ObserveMatrix("pairs", dist.MvNormalCholesky(autodiff.StackCols(walk, x), factor), data.pairs, model.ImputeMissing())
	blend := dist.Mixture(share, dist.Normal(walk, 1), dist.StudentT(3, 0, scale))
	y := m.Observe("y", dist.Censored(blend, x.Shift(-9), 2), data.y)
	chain := dist.HiddenMarkov(share, moves, dist.Normal(walk, 1), dist.Normal(0, scale))
	m.ObserveExpr("again", chain, y)
	m.Derived("labels", blend.LabelProbabilities(y))
	m.Derived("states", chain.LabelProbabilities(y))
	return m
}

func TestRebindingEqualsBuildingAnew(t *testing.T) {
	before := table{[]string{"a", "b"}, []float64{0, 1}, []float64{0.5, 1}, []int{0, 2}, mat.NewDense(2, 2, []float64{1, 2, 3, 4})}
	after := table{[]string{"a", "b", "c"}, []float64{1, -1, 2}, []float64{2, -1, 0}, []int{3, 0, 1}, mat.NewDense(3, 2, []float64{1, math.NaN(), 0, 1, 2, 2})}
	rebound, err := target.Of(wideModel(before).With(model.Set("level", after.levels), model.Set("x", after.x), model.Set("y", after.y),
		model.Set("grades", after.grades), model.Set("pairs", after.pairs)), target.Plain)
	require.NoError(t, err)
	anew, err := target.Of(wideModel(after), target.Plain)
	require.NoError(t, err)
	require.Equal(t, anew.Variables(), rebound.Variables())
	position, err := anew.Start(rand.New(rand.NewPCG(1, 2)), anew.NewEvaluator(), map[string][]float64{
		"angle": {3, 0, -3}, "cuts": {-1, 0, 2}, "effect": {1, 1, -2}, "moves": {0.9, 0.1, 0.3, 0.7}, "factor": {1, 0, -0.6, 0.8},
	})
	require.NoError(t, err)
	want, got := make([]float64, anew.Dim()), make([]float64, anew.Dim())
	assert.InEpsilon(t, anew.NewEvaluator().LogDensityGradient(position, want), rebound.NewEvaluator().LogDensityGradient(position, got), 1e-13)
	assert.InDeltaSlice(t, want, got, 1e-11)
}

func TestPointMassesCannotBeUnknowns(t *testing.T) {
	censored := dist.Censored(dist.Normal(0, 1), -1, 1)
	m := model.New()
	m.Param("a", censored)
	assert.ErrorContains(t, m.Err(), "use it as a likelihood")
	m = model.New()
	m.Observe("y", censored, []float64{0, math.NaN()}, model.ImputeMissing())
	assert.ErrorContains(t, m.Err(), "row 1 is missing")
	m = model.New()
	m.ObserveMatrix("y", dist.Dirichlet(2), mat.NewDense(1, 2, []float64{0.5, math.NaN()}), model.ImputeMissing())
	assert.ErrorContains(t, m.Err(), "cannot be imputed")
}

// The plain spelling of a regression costs no guard and no log for each row.
func TestProvenArgumentsNeedNoGuard(t *testing.T) {
	for _, likelihood := range []func(dist.Expr) dist.Distribution{
		func(eta dist.Expr) dist.Distribution { return dist.Poisson(eta.Exp()) },
		func(eta dist.Expr) dist.Distribution { return dist.Bernoulli(eta.Sigmoid()) },
		func(eta dist.Expr) dist.Distribution { return dist.Binomial(3, eta.Sigmoid()) },
		func(eta dist.Expr) dist.Distribution { return dist.NegativeBinomial(eta.Exp(), 2) },
	} {
		m := model.New()
		m.Observe("y", likelihood(m.Param("eta", dist.Flat(), model.Size(4))), []float64{0, 1, 1, 0})
		p, err := target.Of(m, target.Plain)
		require.NoError(t, err)
		assert.NotContains(t, strings.Fields(p.String()), "lessequal")
		assert.NotContains(t, strings.Fields(p.String()), "log")
	}
}
