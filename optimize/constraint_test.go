package optimize_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/optimize"
)

// measured has a parameter x whose elements are each observed once, with normal noise.
func measured(prior dist.Distribution, noise float64, values ...float64) *model.Model {
	m := model.New()
	m.Observe("y", dist.Normal(m.Param("x", prior, model.Size(len(values))), noise), values)
	return m
}

// shares has a uniform simplex x, whose mode is the shares of the counts.
func shares(counts ...float64) *model.Model {
	m := model.New()
	x := m.Param("x", dist.Dirichlet(autodiff.Const(1).Broadcast(len(counts))))
	m.AddLogLikelihood("counts", autodiff.Const(counts).MulOrZero(x.Log()))
	return m
}

// correlated has a uniform correlation and rows whose second moments are 1, 1 and 0.6.
func correlated(repeats int) *model.Model {
	var rows []float64
	for range repeats {
		rows = append(rows, 1, 1, -1, -1, 1, 1, -1, -1, 1, -1)
	}
	m := model.New()
	x := m.Param("x", dist.LKJCholesky(1), model.Size(2, 2))
	m.ObserveMatrix("y", dist.MvNormalCholesky(0, x), mat.NewDense(len(rows)/2, 2, rows))
	return m
}

func angles(mu ...float64) *model.Model {
	m := model.New()
	m.Param("x", dist.VonMises(mu, 2500))
	return m
}

func TestModesUnderConstraints(t *testing.T) {
	partly := dist.Truncated(dist.Normal(0, 1e15), []float64{0, math.Inf(-1)}, math.Inf(1))
	for name, c := range map[string]struct {
		model  *model.Model
		want   []float64
		atEdge bool
	}{
		"simplex":                {shares(5, 3, 2), []float64{0.5, 0.3, 0.2}, false},
		"simplex, last at 0":     {shares(5, 3, 0), []float64{0.625, 0.375, 0}, true},
		"simplex, first at 0":    {shares(0, 5, 3, 2), []float64{0, 0.5, 0.3, 0.2}, true},
		"simplex, two at 0":      {shares(4, 0, 6, 0, 10), []float64{0.2, 0, 0.3, 0, 0.5}, true},
		"simplex, corner":        {shares(0, 7, 0), []float64{0, 1, 0}, true},
		"simplex, one rare":      {shares(1, 1e9), []float64{1e-9, 1}, false},
		"ordered":                {measured(dist.Ordered(dist.Flat()), 1, -2, 0.5, 4), []float64{-2, 0.5, 4}, false},
		"ordered, far out":       {measured(dist.Ordered(dist.Flat()), 1e3, 1e6, 2e6, 4e6), []float64{1e6, 2e6, 4e6}, false},
		"ordered, tied":          {measured(dist.Ordered(dist.Flat()), 1, -2, 3, 1), []float64{-2, 2, 2}, true},
		"zero sum":               {measured(dist.ZeroSumNormal(1), 1, 1, 3, 8), []float64{-1.5, -0.5, 2}, false},
		"zero sum, far out":      {measured(dist.ZeroSumNormal(1e6), 1e6, 1e6, 3e6, 8e6), []float64{-1.5e6, -0.5e6, 2e6}, false},
		"correlation":            {correlated(1), []float64{1, 0, 0.6, 0.8}, false},
		"angles":                 {angles(0.3, -3.1), []float64{0.3, -3.1}, false},
		"one element is bounded": {measured(partly, 1, -1, -1e6), []float64{0, -1e6}, true},
	} {
		t.Run(name, func(t *testing.T) {
			fromEverySeed(t, c.model, func(best *optimize.Result, err error) {
				require.NoError(t, err)
				for i, got := range best.Parameters()["x"] {
					assert.InDelta(t, c.want[i], got, 1e-6*max(1, math.Abs(c.want[i])))
				}
				assert.Equal(t, c.atEdge, len(best.AtEdge) > 0)
			})
		})
	}
}

func TestModeOfASparseSimplex(t *testing.T) {
	r := stream.New(1, 0)
	for _, size := range []int{10, 20, 40, 160} {
		counts := make([]float64, size)
		for i := range counts {
			counts[i] = float64(r.IntN(3) * r.IntN(9))
		}
		want := floats.ScaleTo(make([]float64, size), 1/floats.Sum(counts), counts)
		fromEverySeed(t, shares(counts...), func(best *optimize.Result, err error) {
			require.NoError(t, err)
			assert.InDeltaSlice(t, want, best.Parameters()["x"], 1e-6)
			assert.Equal(t, []string{"x"}, best.AtEdge)
		})
	}
}

func TestAnAnglesModeHasItsOwnDensity(t *testing.T) {
	m := model.New()
	m.Param("x", dist.VonMises(1, 1))
	best, err := optimize.MAP(t.Context(), m, optimize.Options{})
	require.NoError(t, err)
	const besselI0 = 1.2660658777520084
	assert.InDelta(t, 1-math.Log(2*math.Pi*besselI0), best.LogDensity, 1e-10)
}

// Each posterior is narrow enough to be close to normal, with a known mean and sd.
func TestLaplaceUnderConstraints(t *testing.T) {
	for name, c := range map[string]struct {
		model    *model.Model
		element  string
		mean, sd float64
	}{
		"simplex":     {shares(49_999, 29_999, 19_999), "x[0]", 0.5, math.Sqrt(0.25 / 100_001)},
		"ordered":     {measured(dist.Ordered(dist.Flat()), 0.01, -2, 0.5, 4), "x[1]", 0.5, 0.01},
		"zero sum":    {measured(dist.ZeroSumNormal(1e6), 1e6, 1e6, 3e6, 8e6), "x[2]", 2e6, 1e6 / math.Sqrt(3)},
		"correlation": {correlated(4000), "x[1,0]", 0.6, 0.64 / math.Sqrt(1.36*20_000)},
		"angle":       {angles(0.3), "x[0]", 0.3, 0.02},
	} {
		t.Run(name, func(t *testing.T) {
			draws, err := optimize.Laplace(t.Context(), c.model, optimize.Options{})
			require.NoError(t, err)
			values, err := draws.Values(c.element)
			require.NoError(t, err)
			mean, sd := stat.MeanStdDev(values, nil)
			const bound = 3.89 // for 10 comparisons
			assert.InDelta(t, c.mean, mean, bound*c.sd/math.Sqrt(float64(len(values))))
			assert.InDelta(t, c.sd, sd, bound*c.sd/math.Sqrt(2*float64(len(values))))
		})
	}
}
