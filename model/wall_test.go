package model_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/optimize"
)

var (
	inf     = math.Inf(1)
	serials = []float64{12, 61, 33, 48, 70, 25}
)

func tanks(options ...model.Option) *model.Model {
	m := model.New()
	m.Observe("y", dist.Uniform(0, m.Param("top", dist.LogNormal(4, 1))), serials, options...)
	return m
}

// ends returns the values of all parameters where every coordinate is far below 0,
// and far above it.
func ends(t *testing.T, m *model.Model) (lower, upper []float64) {
	p, err := target.Of(m, target.Recentred)
	require.NoError(t, err)
	at := func(u float64) []float64 { return record(p, p.NewEvaluator(), slices.Repeat([]float64{u}, p.Dim())) }
	lower, upper = at(-300), at(300)
	for i := range lower {
		lower[i], upper[i] = min(lower[i], upper[i]), max(lower[i], upper[i])
	}
	return lower, upper
}

func TestDataNarrowAParameter(t *testing.T) {
	type expr = model.Expr
	x, groups := autodiff.Const([]float64{1, 2, 3, 4, 5, -6}), autodiff.Const([]int{0, 1, 0, 1, 2, 0})
	each := autodiff.Const(1).Broadcast(6)
	for name, c := range map[string]struct {
		likelihood   func(p expr) dist.Distribution
		size         []int
		lower, upper []float64
	}{
		"upper end": {func(p expr) dist.Distribution { return dist.Uniform(0, p) }, nil, []float64{70}, []float64{500}},
		"lower end": {func(p expr) dist.Distribution { return dist.Uniform(p, 99) }, nil, []float64{-500}, []float64{12}},
		"both ends": {func(p expr) dist.Distribution { return dist.Uniform(p.Shift(-40), p.Shift(40)) }, nil, []float64{30}, []float64{52}},
		"multiples": {func(p expr) dist.Distribution { return dist.Uniform(p.Sub(p.Scale(0.9)), p.Scale(2)) }, nil, []float64{35}, []float64{120}},
		"falling":   {func(p expr) dist.Distribution { return dist.Uniform(0, p.Div(autodiff.Const(-2))) }, nil, []float64{-500}, []float64{-140}},
		"by data":   {func(p expr) dist.Distribution { return dist.Uniform(0, p.Add(x)) }, nil, []float64{65}, []float64{500}},
		"slopes":    {func(p expr) dist.Distribution { return dist.Uniform(0, p.Mul(x).Shift(100)) }, nil, []float64{-6}, []float64{12.5}},
		"exp":       {func(p expr) dist.Distribution { return dist.Pareto(2, p.Exp()) }, nil, []float64{-500}, []float64{math.Log(12)}},
		"Truncated": {func(p expr) dist.Distribution { return dist.Truncated(dist.Exponential(0.1), p, inf) }, nil, []float64{-500}, []float64{12}},
		"Bounded":   {func(p expr) dist.Distribution { return dist.Bounded(dist.Uniform(0, 90), -inf, p) }, nil, []float64{70}, []float64{500}},
		"hurdle":    {func(p expr) dist.Distribution { return dist.ZeroInflated(0.5, dist.Uniform(0, p)) }, nil, []float64{70}, []float64{500}},
		"right-censored": {func(p expr) dist.Distribution { return dist.RightCensored(dist.Uniform(0, p), []int{0, 0, 0, 0, 1, 0}) },
			nil, []float64{70}, []float64{500}},
		"left-censored": {func(p expr) dist.Distribution { return dist.LeftCensored(dist.Uniform(0, p), []int{0, 0, 0, 0, 1, 0}) },
			nil, []float64{61}, []float64{500}},
		"multivariate": {func(p expr) dist.Distribution { return dist.Bounded(dist.MvNormal(40, each.Diag()), 0, p) },
			nil, []float64{70}, []float64{500}},
		"vector": {func(p expr) dist.Distribution { return dist.Uniform(0, p) }, []int{6}, serials, slices.Repeat([]float64{500}, 6)},
		"groups": {func(p expr) dist.Distribution { return dist.Uniform(0, p.Gather(groups)) },
			[]int{4}, []float64{33, 61, 70, -500}, []float64{500, 500, 500, 500}},
		"matrix": {func(p expr) dist.Distribution { return dist.Uniform(p.Col(0).Gather(groups), p.Col(1).Gather(groups)) },
			[]int{3, 2}, []float64{-500, 33, -500, 61, -500, 70}, []float64{12, 500, 48, 500, 70, 500}},
		"mixture": {func(p expr) dist.Distribution {
			return dist.Mixture([]float64{0.5, 0.5}, dist.Uniform(0, p), dist.Uniform(0, 100))
		}, nil, []float64{-500}, []float64{500}},
		"shared by a mixture": {func(p expr) dist.Distribution {
			return dist.Mixture([]float64{0.5, 0.5}, dist.Pareto(1, p), dist.Pareto(3, p))
		}, nil, []float64{-500}, []float64{12}},
		"two elements": {func(p expr) dist.Distribution { return dist.Uniform(0, p.At(0).Add(p.At(1))) },
			[]int{2}, []float64{-500, -500}, []float64{500, 500}},
	} {
		t.Run(name, func(t *testing.T) {
			m := model.New()
			m.Observe("y", c.likelihood(m.Param("p", dist.Uniform(-500, 500), model.Size(c.size...))), serials)
			lower, upper := ends(t, m)
			assert.InDeltaSlice(t, c.lower, lower, 1e-11)
			assert.InDeltaSlice(t, c.upper, upper, 1e-11)
		})
	}
}

func TestOnlyRowsThatCountMakeWalls(t *testing.T) {
	lowest := func(m *model.Model) float64 {
		lower, _ := ends(t, m)
		return lower[0]
	}
	assert.InDelta(t, 61, lowest(tanks(model.Weights([]float64{1, 0.5, 1, 1, 0, 1}))), 0)
	assert.InDelta(t, 9, lowest(tanks().With(model.Set("y", []float64{9, 3}))), 0)
	assert.InDelta(t, 9, lowest(tanks(model.ImputeMissing()).With(model.Set("y", []float64{9, math.NaN(), 3}))), 0)
}

func TestWallsLeaveTheDensityAndThePriorAlone(t *testing.T) {
	prior := distuv.LogNormal{Mu: 4, Sigma: 1}
	p := compile(t, tanks())
	requireDensity(t, p, func(u []float64) float64 {
		top := 70 + math.Exp(u[0])
		return prior.LogProb(top) - 6*math.Log(top) + u[0]
	})
	values, logPriors := make([]float64, 1), make([]float64, 1)
	p.NewEvaluator().Record([]float64{0}, values, logPriors)
	assert.InDelta(t, prior.LogProb(71), logPriors[0], 1e-12)
	assert.InEpsilon(t, prior.StdDev(), p.Priors()[0].SD[0], 1e-12)

	_, err := start(t, tanks(), map[string][]float64{"top": {65}})
	assert.ErrorContains(t, err, `"top" is outside the range that its prior and the data allow`)
}

func TestDataThatNoValueAllowsAreNamed(t *testing.T) {
	m := model.New()
	m.Observe("y", dist.Uniform(0, m.Param("top", dist.Uniform(64, 65))), serials)
	_, err := start(t, m, nil)
	assert.ErrorContains(t, err, `observation "y" is not finite (-Inf in row 4)`)
}

// quadrature returns the moments of an unnormalised density, by the midpoint rule.
func quadrature(from, to float64, logDensity func(x float64) float64) mctest.Reference {
	const points = 20_000
	var mass, first, second float64
	for i := range points {
		x := from + (to-from)*(float64(i)+0.5)/points
		weight := math.Exp(logDensity(x))
		mass += weight
		first += weight * x
		second += weight * x * x
	}
	mean := first / mass
	return mctest.Reference{Mean: mean, SD: math.Sqrt(second/mass - mean*mean)}
}

func TestWalledPosteriorsMatchQuadratureWithoutDivergences(t *testing.T) {
	var family mctest.Family
	check := func(m *model.Model, want map[string]mctest.Reference) {
		tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: 1, Draws: 2000})
		require.NoError(t, err)
		assert.Empty(t, tr.Divergent(), "%v", want)
		for name, reference := range want {
			family.Trace(tr, name, reference)
		}
	}
	logPrior := distuv.LogNormal{Mu: 4, Sigma: 1}.LogProb
	top := func(largest, rows float64) mctest.Reference {
		return quadrature(largest, 5000, func(x float64) float64 { return logPrior(x) - rows*math.Log(x) })
	}
	assert.InDelta(t, 82.6, top(70, 6).Mean, 0.05)
	check(tanks(), map[string]mctest.Reference{"top": top(70, 6)})
	check(tanks(model.ImputeMissing()).With(model.Set("y", append([]float64{math.NaN()}, serials...))),
		map[string]mctest.Reference{"top": top(70, 6)})

	m := model.New()
	m.Observe("y", dist.Pareto(1.5, m.Param("least", dist.LogNormal(4, 1))), serials)
	check(m, map[string]mctest.Reference{"least": quadrature(0, 12, func(x float64) float64 { return logPrior(x) + 9*math.Log(x) })})

	m = model.New()
	m.Observe("y", dist.Truncated(dist.Normal(40, 20), m.Param("cut", dist.Normal(0, 10)), inf), serials)
	check(m, map[string]mctest.Reference{"cut": quadrature(-80, 12, func(x float64) float64 {
		return logNormalDensity(x, 0, 10) - 6*math.Log(distuv.Normal{Mu: 40, Sigma: 20}.Survival(x))
	})})

	m = model.New()
	m.AddLogLikelihood("y", dist.LogNormal(3, 1).LogDensity(m.Data("times", serials).Sub(m.Param("shift", dist.Uniform(0, 100)))))
	check(m, map[string]mctest.Reference{"shift": quadrature(0, 12, func(x float64) (sum float64) {
		for _, y := range serials {
			sum += distuv.LogNormal{Mu: 3, Sigma: 1}.LogProb(y - x)
		}
		return sum
	})})

	// The two ends of a range, in order. Each one's margin integrates the other out.
	margin := func(from, to, otherFrom, otherTo float64) mctest.Reference {
		return quadrature(from, to, func(x float64) float64 {
			return math.Log(math.Abs(math.Pow(math.Abs(x-otherFrom), -5) - math.Pow(math.Abs(x-otherTo), -5)))
		})
	}
	want := map[string]mctest.Reference{"end[0]": margin(-100, 12, 70, 200), "end[1]": margin(70, 200, -100, 12)}
	m = model.New()
	end := m.Param("end", dist.Ordered(dist.Uniform(-100, 200)), model.Size(2))
	m.Observe("y", dist.Uniform(end.At(0), end.At(1)), serials)
	check(m, want)
	m = model.New()
	low := m.Param("low", dist.Uniform(-100, 200))
	m.Observe("y", dist.Uniform(low, m.Param("high", dist.Bounded(dist.Flat(), low, 200))), serials)
	check(m, map[string]mctest.Reference{"low": want["end[0]"], "high": want["end[1]"]})

	// One element has no wall, one has two, and one's is far from its mass.
	m = model.New()
	middle := m.Param("middle", dist.Normal(0, 1), model.Size(3))
	m.Observe("near", dist.Uniform(middle.At(1).Shift(-1), middle.At(1).Shift(1)), []float64{0.2, 1.5})
	m.Observe("far", dist.Bounded(dist.Flat(), middle.At(2), inf), []float64{1e6})
	check(m, map[string]mctest.Reference{
		"middle[0]": {SD: 1}, "middle[1]": quadrature(0.5, 1.2, distuv.UnitNormal.LogProb), "middle[2]": {SD: 1},
	})

	// A hierarchy whose scale is all but known.
	m = model.New()
	tops := m.Param("top", dist.LogNormal(4, m.Param("scale", dist.LogNormal(0, 1e-4))), model.Size(2))
	m.Observe("y", dist.Uniform(0, tops.Gather(autodiff.Const([]int{0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1}))), append(slices.Clone(serials), 5, 9, 3, 4, 1))
	check(m, map[string]mctest.Reference{"top[0]": top(70, 6), "top[1]": top(9, 5)})
	assert.NoError(t, family.Err())
}

func TestAModeAtAWall(t *testing.T) {
	best, err := optimize.MAP(t.Context(), tanks(), optimize.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"top"}, best.AtEdge)
	assert.Equal(t, []float64{70}, best.Parameters()["top"])

	// With many rows the search goes so near the wall that rounding could take it across.
	r := random()
	for trial := range 60 {
		offset, factor, ys := 1000*r.NormFloat64(), 0.1+r.Float64(), make([]float64, 3000)
		for i := range ys {
			ys[i] = offset + 100*r.Float64()
		}
		m, want := model.New(), 0.0
		switch trial % 3 {
		case 0:
			m.Observe("y", dist.Uniform(offset, m.Param("p", dist.HalfFlat()).Scale(factor).Shift(offset)), ys)
			want = (slices.Max(ys) - offset) / factor
		case 1:
			m.Observe("y", dist.Uniform(m.Param("p", dist.Uniform(-9999.1, 9999)), offset+100), ys)
			want = slices.Min(ys)
		case 2:
			m.Observe("y", dist.Uniform(offset, m.Param("p", dist.Flat()).Exp().Shift(offset)), ys)
			want = math.Log(slices.Max(ys) - offset)
		}
		best, err := optimize.MAP(t.Context(), m, optimize.Options{})
		require.NoError(t, err, "trial %d", trial)
		assert.Equal(t, []string{"p"}, best.AtEdge, "trial %d", trial)
		assert.InDelta(t, want, best.Parameters()["p"][0], 1e-9)
	}
}
