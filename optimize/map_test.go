package optimize_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/optimize"
)

// fromEverySeed checks the outcome of MAP from each of several random starts.
func fromEverySeed(t *testing.T, m *model.Model, check func(best *optimize.Result, err error)) {
	for seed := range uint64(*optimize.Starts) {
		if check(optimize.MAP(t.Context(), m, optimize.Options{Seed: seed})); t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

func valueOf(t *testing.T, best *optimize.Result, name string) float64 {
	t.Helper()
	value, err := best.Value(name)
	require.NoError(t, err)
	return value
}

// line is a regression whose residuals are orthogonal to the design and have a mean square of
// noise², so that the mode is at the given intercept, slope and noise.
func line(firstX, intercept, slope, noise float64) *model.Model {
	xs, ys := make([]float64, 8), make([]float64, 8)
	for i, sign := range []float64{1, -1, -1, 1, 1, -1, -1, 1} {
		xs[i] = firstX + float64(i)
		ys[i] = intercept + slope*xs[i] + noise*sign
	}
	m := model.New()
	a, b := m.Param("intercept", dist.Flat()), m.Param("slope", dist.Flat())
	sigma := m.Param("sigma", dist.HalfNormal(1e6*noise))
	m.Observe("y", dist.Normal(a.Add(b.Mul(m.Data("x", xs))), sigma), ys)
	m.Derived("root", a.Div(b).Neg())
	return m
}

func TestRegressionInAnyUnits(t *testing.T) {
	for _, c := range []struct{ firstX, intercept, slope, noise float64 }{
		{0, 3, 2, 1},
		{2000, -4e4, 21, 0.5},
		{1e6, 5e6, -3, 2},
		{0, 3e9, 2e8, 1e8},
		{0, 3e-9, 2e-9, 1e-10},
		{0, 1e6, 1e-2, 1e-3},
	} {
		fromEverySeed(t, line(c.firstX, c.intercept, c.slope, c.noise), func(best *optimize.Result, err error) {
			require.NoError(t, err, "%+v", c)
			assert.True(t, best.Converged)
			assert.Empty(t, best.AtEdge)
			assert.InEpsilon(t, c.intercept, valueOf(t, best, "intercept"), 1e-6, "%+v", c)
			assert.InEpsilon(t, c.slope, valueOf(t, best, "slope"), 1e-6, "%+v", c)
			assert.InEpsilon(t, c.noise, valueOf(t, best, "sigma"), 1e-6, "%+v", c)
			assert.InEpsilon(t, -c.intercept/c.slope, valueOf(t, best, "root"), 2e-6)
			assert.InDelta(t, math.Log(c.noise), best.Unconstrained[2], 1e-6)
		})
	}
}

func boundedMean(observation float64) *model.Model {
	m := model.New()
	m.Observe("y", dist.Normal(m.Param("mu", dist.Uniform(4, 8)), 1), []float64{observation})
	return m
}

func TestLeavesOutTheJacobian(t *testing.T) {
	fromEverySeed(t, boundedMean(5), func(best *optimize.Result, err error) {
		require.NoError(t, err)
		assert.InDelta(t, 5, valueOf(t, best, "mu"), 1e-7)
		assert.InDelta(t, -math.Log(4*math.Sqrt(2*math.Pi)), best.LogDensity, 1e-12)
	})
}

func TestModeAtEitherBound(t *testing.T) {
	for observation, want := range map[float64]float64{-1000: 4, 3: 4, 4: 4, 8.5: 8, 1000: 8} {
		fromEverySeed(t, boundedMean(observation), func(best *optimize.Result, err error) {
			require.NoError(t, err, "observation %v", observation)
			assert.Equal(t, want, valueOf(t, best, "mu"))
			assert.Equal(t, []string{"mu"}, best.AtEdge, "observation %v", observation)
			assert.Contains(t, best.String(), "at an edge: mu")
		})
	}
}

// The coaching effects of Rubin (1981), and their standard errors.
var (
	schoolEffects = []float64{28, 8, -3, 7, -1, 1, 18, 12}
	schoolErrors  = []float64{15, 10, 16, 11, 9, 11, 10, 18}
)

func TestCentredEightSchoolsHasNoMode(t *testing.T) {
	m := model.New()
	mu, tau := m.Param("mu", dist.Normal(0, 5)), m.Param("tau", dist.HalfCauchy(5))
	theta := m.Param("theta", dist.Normal(mu, tau), model.Size(8))
	m.Observe("y", dist.Normal(theta, schoolErrors), schoolEffects)
	fromEverySeed(t, m, func(best *optimize.Result, err error) {
		assert.Nil(t, best)
		assert.ErrorIs(t, err, optimize.ErrNoMode)
		assert.ErrorContains(t, err, "tau")
	})
}

func TestScaleAtZero(t *testing.T) {
	m := model.New()
	mu, tau := m.Param("mu", dist.Flat()), m.Param("tau", dist.HalfNormal(5))
	offset := m.Param("offset", dist.Normal(0, 1), model.Size(3))
	m.Observe("y", dist.Normal(mu.Add(tau.Mul(offset)), 10), []float64{1, 2, 6})
	fromEverySeed(t, m, func(best *optimize.Result, err error) {
		require.NoError(t, err)
		assert.Equal(t, []string{"tau"}, best.AtEdge)
		assert.Zero(t, valueOf(t, best, "tau"))
		assert.InDelta(t, 3, valueOf(t, best, "mu"), 1e-6)
		offsets, err := best.Values("offset")
		require.NoError(t, err)
		assert.InDeltaSlice(t, make([]float64, 3), offsets, 1e-6)
	})
}

func TestImproperPosteriorsNameTheVariable(t *testing.T) {
	xs := []float64{-2, -1, 0, 0, 1, 3}
	logistic := func(ys ...float64) func(m *model.Model) {
		return func(m *model.Model) {
			a, b := m.Param("a", dist.Flat()), m.Param("b", dist.Flat())
			m.Observe("y", dist.BernoulliLogit(a.Add(b.Mul(m.Data("x", xs)))), ys)
		}
	}
	for want, build := range map[string]func(m *model.Model){
		"x runs off":  func(m *model.Model) { m.AddLogLikelihood("y", m.Param("x", dist.Flat()).LogSigmoid()) },
		" b runs off": logistic(0, 0, 0, 1, 1, 1),
		"[ab] runs":   logistic(0, 0, 0, 0, 1, 1),
		"level along unused": func(m *model.Model) {
			m.Param("used", dist.Normal(0, 1))
			m.Param("unused", dist.Flat())
		},
		"combination of a and b": func(m *model.Model) {
			m.Observe("y", dist.Normal(m.Param("a", dist.Flat()).Add(m.Param("b", dist.Flat())), 1), xs)
		},
		"without bound as sigma": func(m *model.Model) {
			m.Observe("y", dist.Normal(m.Param("mu", dist.Flat()), m.Param("sigma", dist.HalfNormal(1))), []float64{3, 3})
		},
		"s runs off": func(m *model.Model) { // the prior is cancelled, which leaves -1/s
			s := m.Param("s", dist.HalfCauchy(1))
			m.AddLogPrior("term", s.Square().Log1p().Sub(autodiff.Const(1).Div(s)))
		},
	} {
		m := model.New()
		build(m)
		fromEverySeed(t, m, func(_ *optimize.Result, err error) {
			assert.ErrorIs(t, err, optimize.ErrNoMode, want)
			assert.Regexp(t, want, err)
		})
	}
}

func TestSeparationInManyColumns(t *testing.T) {
	for _, columns := range []int{20, 160} {
		random, x, ys := stream.New(1, 0), mat.NewDense(columns+5, columns, nil), make([]float64, columns+5)
		x.Apply(func(_, j int, _ float64) float64 { return random.NormFloat64() * math.Pow10(j%5-2) }, x)
		for i := range ys {
			ys[i] = float64(i % 2)
		}
		m := model.New()
		m.Param("other", dist.Normal(7, 1))
		weight := m.Param("weight", dist.Flat(), model.Size(columns))
		logit := m.Matrix("x", x).MatMul(weight).Add(m.Param("intercept", dist.Normal(1, 2)))
		m.Observe("y", dist.BernoulliLogit(logit), ys)
		fromEverySeed(t, m, func(_ *optimize.Result, err error) {
			assert.ErrorIs(t, err, optimize.ErrNoMode, "%d columns", columns)
			assert.ErrorContains(t, err, "weight[")
		})
	}
}

func TestThousandsOfBounds(t *testing.T) {
	random, ys, want, outside := stream.New(1, 0), make([]float64, 3000), make([]float64, 3000), 0
	for i := range ys {
		ys[i] = 1.5 * random.NormFloat64()
		if want[i] = min(max(ys[i], -1), 1); want[i] != ys[i] {
			outside++
		}
	}
	m := model.New()
	m.Observe("y", dist.Normal(m.Param("x", dist.Uniform(-1, 1), model.Size(len(ys))), 1), ys)
	fromEverySeed(t, m, func(best *optimize.Result, err error) {
		require.NoError(t, err)
		assert.Less(t, floats.Distance(want, best.Parameters()["x"], math.Inf(1)), 1e-6)
		assert.Equal(t, outside, len(best.AtEdge))
	})
}

// With separate coordinates the lasso shrinks each observation towards 0, and stops at the corner there.
func TestLasso(t *testing.T) {
	m := model.New()
	x := m.Param("x", dist.Flat(), model.Size(4))
	m.AddLogPrior("penalty", x.Abs().Neg())
	m.Observe("y", dist.Normal(x, 1), []float64{3, 0.5, -0.9, -1.5})
	fromEverySeed(t, m, func(best *optimize.Result, err error) {
		require.NoError(t, err)
		assert.InDeltaSlice(t, []float64{2, 0, 0, -0.5}, best.Parameters()["x"], 1e-3)
	})
}

func TestUnreachableToleranceReturnsAtOnce(t *testing.T) {
	m := line(0, 3, 2, 0.7)
	best, err := optimize.MAP(t.Context(), m, optimize.Options{})
	require.NoError(t, err)
	again, err := optimize.MAP(t.Context(), m, optimize.Options{Start: best.Parameters(), Tolerance: 1e-300})
	require.NoError(t, err)
	assert.Less(t, again.Iterations, 100)
	assert.InDeltaSlice(t, best.Unconstrained, again.Unconstrained, 1e-8)
}

func TestStartChoosesAmongModes(t *testing.T) {
	m := model.New()
	m.Observe("y", dist.Normal(m.Param("x", dist.Flat()).Square(), 1), []float64{9})
	for _, mode := range []float64{-3, 3} {
		best, err := optimize.MAP(t.Context(), m, optimize.Options{Start: map[string][]float64{"x": {mode / 2}}})
		require.NoError(t, err)
		assert.InDelta(t, mode, valueOf(t, best, "x"), 1e-7)
	}
}

func TestIterationLimitReturnsThePointReached(t *testing.T) {
	best, err := optimize.MAP(t.Context(), line(2000, -4e4, 21, 0.5), optimize.Options{MaxIterations: 3})
	require.ErrorIs(t, err, optimize.ErrNotConverged)
	assert.False(t, best.Converged)
	assert.Equal(t, 3, best.Iterations)
	assert.Contains(t, best.String(), "not converged")
}

// interrupted is a smooth density that calls interrupt at the given evaluation.
func interrupted(evaluation int, interrupt func()) (m *model.Model, calls *int) {
	calls = new(int)
	return model.FromFunc("x", 2, func(x, gradient []float64) float64 {
		if *calls++; *calls == evaluation {
			interrupt()
		}
		gradient[0], gradient[1] = -math.Sinh(x[0]-5), -x[1]
		return -math.Cosh(x[0]-5) - x[1]*x[1]/2
	}), calls
}

func TestCancellingStopsAtOnce(t *testing.T) {
	for evaluation := 5; evaluation < 60; evaluation += 9 {
		ctx, cancel := context.WithCancel(t.Context())
		m, calls := interrupted(evaluation, cancel)
		best, err := optimize.MAP(ctx, m, optimize.Options{})
		require.ErrorIs(t, err, context.Canceled)
		assert.False(t, best.Converged)
		assert.Equal(t, evaluation, *calls)
	}
}

func TestPanicBecomesAnError(t *testing.T) {
	cause := errors.New("out of order")
	m, _ := interrupted(30, func() { panic(cause) })
	_, err := optimize.MAP(t.Context(), m, optimize.Options{})
	assert.ErrorContains(t, err, "out of order")
	m, _ = interrupted(1, func() { panic("out of order") })
	_, err = optimize.Laplace(t.Context(), m, optimize.Options{})
	assert.ErrorContains(t, err, "out of order")
}

func TestBadInput(t *testing.T) {
	for want, options := range map[string]optimize.Options{
		"Tolerance is NaN":    {Tolerance: math.NaN()},
		"MaxIterations is -1": {MaxIterations: -1},
		"Draws is -1":         {Draws: -1},
		`"nu"`:                {Start: map[string][]float64{"nu": {5}}},
		`"mu"`:                {Start: map[string][]float64{"mu": {9}}},
	} {
		_, err := optimize.MAP(t.Context(), boundedMean(5), options)
		assert.ErrorContains(t, err, want)
	}
	_, err := optimize.MAP(t.Context(), nil, optimize.Options{})
	assert.ErrorContains(t, err, "model is nil")

	best, err := optimize.MAP(t.Context(), boundedMean(5), optimize.Options{})
	require.NoError(t, err)
	_, err = best.Value("sigma")
	assert.ErrorContains(t, err, "sigma")
}

// manyGroups returns a model of levels around a common mean, and the levels' mode.
func manyGroups(n int) (*model.Model, []float64) {
	random := stream.New(1, 0)
	ys, sds, weights := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range ys {
		sds[i] = math.Pow(10, 4*random.Float64()-3)
		ys[i], weights[i] = 50+(1+sds[i])*random.NormFloat64(), 1/(1+sds[i]*sds[i])
	}
	m := model.New()
	level := m.Param("level", dist.Normal(m.Param("mu", dist.Flat()), 1), model.Size(n))
	m.Observe("y", dist.Normal(level, sds), ys)
	mu, mode := floats.Dot(weights, ys)/floats.Sum(weights), make([]float64, n)
	for i := range mode {
		mode[i] = mu + weights[i]*(ys[i]-mu)
	}
	return m, mode
}

func TestManyParameters(t *testing.T) {
	m, mode := manyGroups(20_000)
	best, err := optimize.MAP(t.Context(), m, optimize.Options{})
	require.NoError(t, err)
	levels, err := best.Values("level")
	require.NoError(t, err)
	assert.Less(t, floats.Distance(mode, levels, math.Inf(1)), 1e-6)
	assert.Equal(t, levels[2], valueOf(t, best, "level[2]"))
}

func BenchmarkMAP(b *testing.B) {
	large, _ := manyGroups(100_000)
	for name, m := range map[string]*model.Model{"line": line(0, 3, 2, 1), "100000 parameters": large} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := optimize.MAP(b.Context(), m, optimize.Options{})
				require.NoError(b, err)
			}
		})
	}
}
