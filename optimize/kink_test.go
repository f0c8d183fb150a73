package optimize_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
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

// reaches checks that every search converges to within delta of the given value of a parameter.
func reaches(t *testing.T, m *model.Model, name string, want []float64, delta float64) {
	t.Helper()
	fromEverySeed(t, m, func(best *optimize.Result, err error) {
		require.NoError(t, err)
		assert.True(t, best.Converged)
		assert.Less(t, floats.Distance(want, best.Parameters()[name], math.Inf(1)), delta)
	})
}

// sparseRegression makes up columns whose neighbours are correlated, and a response that depends on
// every fifth.
func sparseRegression(rows, columns int, correlation float64) (x *mat.Dense, ys []float64) {
	random := stream.New(1, 0)
	x, ys = mat.NewDense(rows, columns, nil), make([]float64, rows)
	for i := range rows {
		z := random.NormFloat64()
		for j := range columns {
			z = correlation*z + math.Sqrt(1-correlation*correlation)*random.NormFloat64()
			x.Set(i, j, z)
			if j%5 == 0 {
				ys[i] += z * math.Cos(float64(j))
			}
		}
		ys[i] += random.NormFloat64()
	}
	return x, ys
}

// coordinateDescent minimises |y - x·b|²/2 + penalty·Σ|b - centre|.
func coordinateDescent(x *mat.Dense, ys []float64, penalty, centre float64) []float64 {
	columns := mat.DenseCopyOf(x.T())
	b, residuals := make([]float64, x.RawMatrix().Cols), slices.Clone(ys)
	for change := 1.0; change > 1e-13; {
		change = 0
		for j, old := range b {
			column := columns.RawRowView(j)
			squares := floats.Dot(column, column)
			free := old + floats.Dot(column, residuals)/squares - centre
			b[j] = centre + math.Copysign(max(0, math.Abs(free)-penalty/squares), free)
			floats.AddScaled(residuals, old-b[j], column)
			change = max(change, math.Abs(old-b[j]))
		}
	}
	return b
}

func TestLassoAgreesWithCoordinateDescent(t *testing.T) {
	for _, c := range []struct {
		rows, columns                int
		correlation, penalty, centre float64
	}{
		{30, 1, 0, 100, 0},
		{50, 10, 0.5, 10, 0},
		{50, 10, 0.5, 1e4, 0.3},
		{100, 40, 0.99, 5, 0},
		{30, 60, 0.5, 3, -0.1},
		{200, 160, 0.7, 20, 0},
		{100, 200, 0.5, 20, 0.01},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			x, ys := sparseRegression(c.rows, c.columns, c.correlation)
			m := model.New()
			b := m.Param("b", dist.Laplace(c.centre, 1/c.penalty), model.Size(c.columns))
			m.Observe("y", dist.Normal(m.Matrix("x", x).MatMul(b), 1), ys)
			reaches(t, m, "b", coordinateDescent(x, ys, c.penalty, c.centre), 1e-5)
		})
	}
}

// A trend whose slope may change at each of many times, as in Prophet, with unknown noise.
func TestChangePoints(t *testing.T) {
	const rows, changes, scale = 200, 15, 0.05
	random, x, ys := stream.New(1, 0), mat.NewDense(rows, changes, nil), make([]float64, rows)
	x.Apply(func(i, j int, _ float64) float64 { return max(0, float64(i)/rows-float64(j)/changes) }, x)
	for i := range ys {
		ys[i] = 0.5*x.At(i, 0) - x.At(i, 6) + 0.8*x.At(i, 11) + 0.03*random.NormFloat64()
	}
	m := model.New()
	delta, sigma := m.Param("delta", dist.Laplace(0, scale), model.Size(changes)), m.Param("sigma", dist.HalfNormal(1e6))
	m.Observe("y", dist.Normal(m.Matrix("x", x).MatMul(delta), sigma), ys)

	var want []float64
	var fitted mat.VecDense
	for variance, last := 1e-3, 0.0; math.Abs(variance-last) > 1e-13; {
		want = coordinateDescent(x, ys, variance/scale, 0)
		fitted.MulVec(x, mat.NewVecDense(changes, want))
		last, variance = variance, math.Pow(floats.Distance(ys, fitted.RawVector().Data, 2), 2)/rows
	}
	reaches(t, m, "delta", want, 1e-5)
}

// optimalVertex returns the coefficients that fit exactly the rows that b fits best, and checks by
// linear programming duality that they solve the quantile regression.
func optimalVertex(t *testing.T, x *mat.Dense, ys, b []float64, quantile float64) []float64 {
	residual := func(i int) float64 { return ys[i] - floats.Dot(x.RawRowView(i), b) }
	order := make([]int, len(ys))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(math.Abs(residual(i)), math.Abs(residual(j))) })
	basis, fitted := mat.NewDense(len(b), len(b), nil), mat.NewVecDense(len(b), nil)
	for k, i := range order[:len(b)] {
		basis.SetRow(k, x.RawRowView(i))
		fitted.SetVec(k, ys[i])
	}
	var vertex, duals mat.VecDense
	require.NoError(t, vertex.SolveVec(basis, fitted))
	b = vertex.RawVector().Data
	pull := make([]float64, len(b))
	for _, i := range order[len(b):] {
		floats.AddScaled(pull, 0.5-quantile-math.Copysign(0.5, residual(i)), x.RawRowView(i))
	}
	require.NoError(t, duals.SolveVec(basis.T(), mat.NewVecDense(len(b), pull)))
	require.Greater(t, mat.Min(&duals), quantile-1)
	require.Less(t, mat.Max(&duals), quantile)
	return b
}

func TestQuantileRegression(t *testing.T) {
	for _, c := range []struct {
		rows, columns          int
		quantile, offset, unit float64
	}{
		{21, 1, 0.5, 0, 1},
		{40, 2, 0.5, 2000, 1},
		{100, 4, 0.9, 0, 1e6},
		{100, 4, 0.25, 10, 1e-6},
		{3000, 5, 0.05, 0, 1},
		{300, 30, 0.5, 0, 1},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			x, ys := sparseRegression(c.rows, c.columns, 0.5)
			x.Apply(func(_, _ int, v float64) float64 { return v + c.offset }, x)
			x.SetCol(0, slices.Repeat([]float64{1}, c.rows))
			floats.Scale(c.unit, ys)
			m := model.New()
			b, scale := m.Param("b", dist.Flat(), model.Size(c.columns)), m.Param("scale", dist.HalfNormal(10*c.unit))
			z := m.Data("y", ys).Sub(m.Matrix("x", x).MatMul(b)).Div(scale)
			m.AddLogLikelihood("check", z.Scale(c.quantile).Max(z.Scale(c.quantile-1)).Add(scale.Log()).Neg())
			best, err := optimize.MAP(t.Context(), m, optimize.Options{})
			require.NoError(t, err)
			want := optimalVertex(t, x, ys, best.Parameters()["b"], c.quantile)
			reaches(t, m, "b", want, 1e-6*c.unit*(1+c.offset))
		})
	}
}

// Total variation has oblique kinks. Its dual is solved by coordinate descent.
func TestFusedLasso(t *testing.T) {
	const penalty = 2
	for _, n := range []int{30, 160} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			random, ys := stream.New(1, 0), make([]float64, n)
			for i := range ys {
				ys[i] = float64(i/10%3*2) + random.NormFloat64()
			}
			want, duals := slices.Clone(ys), make([]float64, n-1)
			for range 10_000 {
				for i, old := range duals {
					duals[i] = min(max(old+(want[i+1]-want[i])/2, -penalty), penalty)
					want[i] += duals[i] - old
					want[i+1] -= duals[i] - old
				}
			}
			m := model.New()
			x := m.Param("x", dist.Flat(), model.Size(n))
			m.AddLogPrior("variation", x.Slice(1, n).Sub(x.Slice(0, n-1)).Abs().Scale(-penalty))
			m.Observe("y", dist.Normal(x, 1), ys)
			reaches(t, m, "x", want, 1e-5)
		})
	}
}

func TestKinksOfOtherShapes(t *testing.T) {
	for name, c := range map[string]struct {
		want []float64
		loss func(x autodiff.Expr) autodiff.Expr
	}{
		"curved": {[]float64{1, 1}, func(x autodiff.Expr) autodiff.Expr {
			return x.At(1).Sub(x.At(0).Square()).Abs().Scale(10).Add(x.At(0).Shift(-1).Square())
		}},
		"largest": {slices.Repeat([]float64{3}, 20), func(x autodiff.Expr) autodiff.Expr { return x.Shift(-3).Abs().Largest() }},
		"cone": {[]float64{1, 1, 1}, func(x autodiff.Expr) autodiff.Expr {
			return x.Shift(-1).Square().Sum().Sqrt().Add(x.Sum().Scale(0.5))
		}},
		"narrow valley": {[]float64{500, 500}, func(x autodiff.Expr) autodiff.Expr {
			return x.At(0).Sub(x.At(1)).Abs().Scale(1e4).Add(x.Sum().Shift(-1000).Abs().Scale(0.01))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			m := model.New()
			m.AddLogPrior("loss", c.loss(m.Param("x", dist.Flat(), model.Size(len(c.want)))).Neg())
			reaches(t, m, "x", c.want, 1e-5)
		})
	}
}

func TestAnyMedianOfAnEvenNumberIsAMode(t *testing.T) {
	for _, prior := range []dist.Distribution{dist.Flat(), dist.Uniform(-50, 50)} {
		m := model.New()
		m.Observe("y", dist.Laplace(m.Param("mu", prior), 1), []float64{-7, 1, 3, 9, 10, 30})
		reaches(t, m, "mu", []float64{6}, 3+1e-6)
	}
}

func TestAKinkBesideAnEdge(t *testing.T) {
	m := model.New()
	a, b := m.Param("a", dist.Flat()), m.Param("b", dist.Exponential(1))
	m.Observe("y", dist.Laplace(a.Add(b.Mul(m.Data("x", []float64{1, 2, 3, 4, 5}))), 1), []float64{9, 7, 4, 3, 1})
	fromEverySeed(t, m, func(best *optimize.Result, err error) {
		require.NoError(t, err)
		assert.Equal(t, []string{"b"}, best.AtEdge)
		assert.InDelta(t, 4, valueOf(t, best, "a"), 1e-6)
	})
}

// Non-negative least absolute deviations, with a column for each group: each level is its group's
// median, or 0 if that is negative.
func TestMediansWithinBounds(t *testing.T) {
	for _, groups := range []int{6, 200} {
		random, m := stream.New(1, 0), model.New()
		level := m.Param("level", dist.Exponential(0.1), model.Size(groups))
		rows := mat.NewDense(5, groups, nil)
		rows.Apply(func(_, j int, _ float64) float64 { return float64(j%3-1) + random.NormFloat64() }, rows)
		for k := range 5 {
			m.Observe(fmt.Sprint("y", k), dist.Laplace(level, 1), rows.RawRowView(k))
		}
		want := make([]float64, groups)
		for j := range want {
			want[j] = max(0, slices.Sorted(slices.Values(mat.Col(nil, j, rows)))[2])
		}
		reaches(t, m, "level", want, 1e-5)
	}
}

func TestKinksHideNoMissingMode(t *testing.T) {
	ys := []float64{9, 7, 4, 3, 1}
	for want, build := range map[string]func(m *model.Model){
		"combination of a and b": func(m *model.Model) {
			m.Observe("y", dist.Laplace(m.Param("a", dist.Flat()).Add(m.Param("b", dist.Flat())), 1), ys)
		},
		"level along unused": func(m *model.Model) {
			m.Observe("y", dist.Laplace(m.Param("a", dist.Flat()), 1), ys)
			m.Param("unused", dist.Flat())
		},
		"x runs off": func(m *model.Model) {
			m.Observe("y", dist.Laplace(m.Param("a", dist.Flat()), 1), ys)
			m.AddLogLikelihood("z", m.Param("x", dist.Flat()).LogSigmoid())
		},
		"without bound as tau": func(m *model.Model) {
			prior := dist.Laplace(m.Param("mu", dist.Normal(0, 5)), m.Param("tau", dist.HalfCauchy(5)))
			m.Observe("y", dist.Normal(m.Param("theta", prior, model.Size(8)), schoolErrors), schoolEffects)
		},
		"without bound as scale": func(m *model.Model) {
			m.Observe("y", dist.Laplace(m.Param("mu", dist.Flat()), m.Param("scale", dist.HalfNormal(1))), []float64{3, 3})
		},
	} {
		t.Run(want, func(t *testing.T) {
			m := model.New()
			build(m)
			fromEverySeed(t, m, func(_ *optimize.Result, err error) {
				assert.ErrorIs(t, err, optimize.ErrNoMode)
				assert.ErrorContains(t, err, want)
			})
		})
	}
}

// Each density rises along an oblique kink, up to an obstacle that is no mode.
func TestAStallOnAKinkDoesNotConverge(t *testing.T) {
	for name, beyond := range map[string]float64{"wall": math.Inf(-1), "jump": -50} {
		m := model.FromFunc("x", 2, func(x, gradient []float64) float64 {
			side := math.Copysign(5, x[0]-x[1])
			gradient[0], gradient[1] = 10-x[0]-side, side
			log := -side*(x[0]-x[1]) - (x[0]-10)*(x[0]-10)/2
			if x[0]+x[1] > 8 {
				log += beyond
			}
			return log
		})
		fromEverySeed(t, m, func(best *optimize.Result, err error) {
			if err == nil { // a long step may clear the jump
				assert.InDeltaSlice(t, []float64{10, 10}, best.Parameters()["x"], 1e-5, name)
				return
			}
			assert.ErrorIs(t, err, optimize.ErrNotConverged, name)
			assert.False(t, best.Converged)
		})
	}
}

func TestMoreKinksThanADenseFrameTakes(t *testing.T) {
	random, ys, want := stream.New(1, 0), make([]float64, 2100), make([]float64, 2100)
	for i := range ys {
		ys[i] = 2 * random.NormFloat64()
		want[i] = math.Copysign(max(0, math.Abs(ys[i])-1), ys[i])
	}
	m := model.New()
	m.Observe("y", dist.Normal(m.Param("x", dist.Laplace(0, 1), model.Size(len(ys))), 1), ys)
	reaches(t, m, "x", want, 1e-5)
}
