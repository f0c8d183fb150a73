package predict_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/gp"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// What a model's structure decides must not depend on its draws, its data or its sizes.

// fitAt gives a model two draws, over and over. In the first every unknown is −1, which switches
// off whatever gate multiplies, and in the second they are 1, 2, 3 and so on.
func fitAt(m *model.Model) *predict.Fit {
	layout := trace.Layout{Chains: 1, Draws: 8}
	var off, on []float64
	for _, site := range must.Get(m.Definition()).Sites {
		if site.Kind != target.Parameter {
			continue
		}
		layout.Variables = append(layout.Variables, trace.Variable{Name: site.Name, Dims: site.Dims})
		for i := range site.Value.Shape().Size() {
			off = append(off, -1)
			on = append(on, float64(i+1))
		}
	}
	recorder := must.Get(trace.NewRecorder(layout))
	for _, draw := range slices.Repeat([][]float64{off, on}, layout.Draws/2) {
		must.Get(0, recorder.Chain(0).Append(draw, nil, trace.Stats{}))
	}
	return must.Get(predict.NewFit(m, recorder.Trace()))
}

func gate(m *model.Model) Expr { return m.Param("g", dist.Normal(0, 1)).Max(autodiff.Const(0)) }

func counting(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i + 1)
	}
	return values
}

func TestARunningSumIsNotCutIntoBlocks(t *testing.T) {
	m := model.New()
	m.Observe("y", dist.Normal(gate(m).Mul(m.Data("x", counting(20))).CumSum(), 1), make([]float64, 20))
	for j, column := range readColumns(must.Get(fitAt(m).LogLikelihood()), 10, 5) {
		sum := float64((j + 11) * (j + 12) / 2)
		assert.InDelta(t, -sum*sum/2-math.Log(2*math.Pi)/2, column[1], 1e-9)
	}
}

// inGo applies a function to the elements of data, out of any analysis's sight.
func inGo(x Expr, f func(values []float64) Expr) Expr {
	return autodiff.Compose("inGo", func(args ...Expr) (Expr, error) {
		values, err := args[0].Eval()
		return f(values), err
	}, x)
}

func TestPoolingIsRefusedWhateverTheDrawsAndData(t *testing.T) {
	for name, pool := range map[string]func(x Expr) Expr{
		"mean":    func(x Expr) Expr { return x.Sub(x.Mean()) },
		"largest": func(x Expr) Expr { return x.Div(x.Largest()) },
		"count":   func(x Expr) Expr { return x.Div(x.Count()) },
		"last":    func(x Expr) Expr { return x.Sub(x.At(-1)) },
		"softmax": func(x Expr) Expr { return x.Softmax() },
		"product": func(x Expr) Expr { return x.Outer(x).MatMul(x) },
		"columns": func(x Expr) Expr { return x.Sub(autodiff.StackCols(x, x).ColSums().At(0)) },
		"lead":    func(x Expr) Expr { return autodiff.Concat(x.Slice(1, autodiff.End), autodiff.Const(0)) },
		"in a step": func(x Expr) Expr {
			return autodiff.Scan(func(s Expr, in ...Expr) Expr { return s.Add(in[0]).Sub(x.Sum()) }, autodiff.Const(0), x)
		},
		"function": func(x Expr) Expr {
			return x.Sub(autodiff.Func("first", func(x, _ []float64) float64 { return x[0] }, x))
		},
		"mean in Go": func(x Expr) Expr {
			return x.Sub(inGo(x, func(values []float64) Expr { return autodiff.Const(stat.Mean(values, nil)) }))
		},
		"ranks in Go": func(x Expr) Expr {
			return inGo(x, func(values []float64) Expr {
				sorted := slices.Sorted(slices.Values(values))
				for i, v := range values {
					values[i] = float64(slices.Index(sorted, v))
				}
				return autodiff.Const(values)
			})
		},
	} {
		m := model.New()
		m.Observe("y", dist.Normal(gate(m).Mul(pool(m.Data("x", []float64{1, 2, 6}))), 1), []float64{1, 0, 2})
		fit := fitAt(m)
		for _, rows := range [][]float64{{2}, {3, 2, 2}, {0, 1, 2, 3}} {
			x := model.Set("x", rows)
			_, err := fit.Predict(predict.Options{}, x)
			assert.ErrorContains(t, err, "pools over rows", "%s, on %v", name, rows)
			_, err = fit.LogLikelihood(x, model.Set("y", rows))
			assert.ErrorContains(t, err, "pools over rows", "%s, scoring %v", name, rows)
			_, err = fit.Forecast(predict.Options{}, len(rows), x)
			assert.ErrorContains(t, err, "pools over rows", "%s, forecasting %v", name, rows)
		}
	}
}

// Each mean is x, or 2x, in the second draw, whatever other rows there are.
func TestWhatDoesNotPoolIsPredicted(t *testing.T) {
	unit := dist.Normal(0, 1)
	for name, mean := range map[string]func(m *model.Model, x Expr) Expr{
		"a sum over columns": func(m *model.Model, x Expr) Expr {
			return autodiff.StackCols(x, x, x).MatMul(m.Param("b", unit, model.Size(3))).Scale(1.0 / 6)
		},
		"a mean of other data": func(m *model.Model, x Expr) Expr { return x.Mul(m.Data("other", []float64{0, 1, 2}).Mean()) },
		"a mean of parameters": func(m *model.Model, x Expr) Expr { return x.Mul(m.Param("b", unit, model.Size(3)).Mean()).Scale(0.5) },
		"a transpose":          func(_ *model.Model, x Expr) Expr { return autodiff.Stack(x, x).ColSums().Scale(0.5) },
		"a reshape":            func(_ *model.Model, x Expr) Expr { return x.Reshape(-1, 1).RowSums() },
		"a shape":              func(_ *model.Model, x Expr) Expr { return autodiff.Const(1).Expand(x).Mul(x) },
		"a lag": func(_ *model.Model, x Expr) Expr {
			return x.CumSum().Sub(autodiff.Concat(autodiff.Const(0), x.CumSum().Slice(0, -1)))
		},
		"a Go function":       func(_ *model.Model, x Expr) Expr { return x.Map("abs", math.Abs, math.Abs) },
		"a column made in Go": func(_ *model.Model, x Expr) Expr { return inGo(x, autodiff.Const[[]float64]) },
		"a density":           func(_ *model.Model, x Expr) Expr { return dist.Exponential(1).LogDensity(x).Neg() },
	} {
		m := model.New()
		m.Observe("y", dist.Normal(gate(m).Mul(mean(m, m.Data("x", []float64{1, 2, 3}))), 1), []float64{1, 0, 2})
		for _, rows := range [][]float64{{2}, {3, 2, 7}, {0, 1, 2, 3}} {
			p, err := fitAt(m).Predict(predict.Options{}, model.Set("x", rows))
			require.NoError(t, err, name)
			assert.InDeltaSlice(t, rows, draws(t, traceOf(p, nil), "y_mean")[1], 1e-12, name)
			p, err = fitAt(m).Forecast(predict.Options{}, len(rows), model.Set("x", rows))
			require.NoError(t, err, name)
			assert.InDeltaSlice(t, rows, draws(t, traceOf(p, nil), "y_mean")[1], 1e-12, name)
		}
	}
}

func TestRowsAreNotTakenForColumnsOfTheSameLength(t *testing.T) {
	m := model.New()
	x := m.Matrix("x", mat.NewDense(2, 2, []float64{1, 0, 0, 1}))
	m.Observe("y", dist.Normal(x.Softmax().MatMul(m.Param("b", dist.Normal(0, 1), model.Size(2))), 1), []float64{1, 2})
	tr := traceOf(fitAt(m).Predict(predict.Options{}, model.Set("x", mat.NewDense(2, 2, []float64{5, 5, 0, 0}))))
	assert.InDeltaSlice(t, []float64{1.5, 1.5}, draws(t, tr, "y_mean")[1], 1e-12)
}

func TestSizesThatAgreeByChanceDecideNothing(t *testing.T) {
	unit := dist.Normal(0, 1)
	for _, rows := range []int{2, 11, 12, 13} {
		m := model.New()
		months := make([]float64, rows)
		for i := range months {
			months[i] = float64(i % 12)
		}
		season := m.Param("season", unit, model.Size(12))
		pair := m.Param("pair", unit, model.Size(2))
		m.Observe("y", dist.Normal(season.Gather(m.Data("month", months)).Sub(season.Mean()).Add(pair.Sum()), 1), make([]float64, rows))
		m.Observe("side", dist.Normal(pair, 1), []float64{0, 0})
		m.Observe("aside", dist.Normal(pair.At(0), 1), make([]float64, rows))
		tr := traceOf(fitAt(m).Forecast(predict.Options{}, 2, model.Set("month", []float64{0, 11})))
		assert.Equal(t, []string{"y", "y_mean", "aside", "aside_mean"}, names(tr), "%d rows", rows)
		assert.InDeltaSlice(t, []float64{1 - 6.5 + 3, 12 - 6.5 + 3}, draws(t, tr, "y_mean")[1], 1e-12)
	}
}

func TestGroupsAreNotTakenForRowsOfTheSameNumber(t *testing.T) {
	for _, rows := range []int{2, 3} {
		m := model.New()
		level := m.Param("level", dist.Normal(m.Data("u", []float64{1, 2}), 1))
		m.Observe("y", dist.Normal(level.Gather(m.Data("of", make([]float64, rows))), 1), make([]float64, rows))
		_, err := fitAt(m).Predict(predict.Options{}, model.Set("u", []float64{1, 2, 3}))
		assert.ErrorContains(t, err, "with a Dim")
		tr := traceOf(fitAt(m).Predict(predict.Options{}, model.Set("of", []float64{1, 1, 0})))
		assert.Equal(t, []float64{2, 2, 1}, draws(t, tr, "y_mean")[1])
	}
}

func TestALatentProcessIsCarriedOn(t *testing.T) {
	for _, kernel := range []gp.Kernel{gp.Matern12(1, 1e9), gp.Matern12(1, 1e9).Add(gp.Linear(1e-6))} {
		m := model.New()
		f := gp.Process{Kernel: kernel}.Latent(m, "z", m.Data("x", []float64{1, 2, 3}))
		m.Observe("y", dist.Normal(f.Values, 1), []float64{1, 0, 2})
		tr := traceOf(fitAt(m).Forecast(predict.Options{}, 2, model.Set("x", []float64{4, 5})))
		assert.InDeltaSlice(t, []float64{1, 1}, draws(t, tr, "y_mean")[1], 1e-3, "so long a length scale makes it a constant")
	}
}

// randomModel builds the mean of y from operations that keep rows apart, and from others that do not.
type randomModel struct {
	*model.Model
	*rand.Rand
	rows  int
	names int
}

func (m *randomModel) name() string {
	m.names++
	return fmt.Sprint("v", m.names)
}

func (m *randomModel) numbers(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = m.NormFloat64()
	}
	return values
}

func (m *randomModel) param(size ...int) Expr {
	return m.Param(m.name(), dist.Normal(0, 1), model.Size(size...))
}

// size is often the number of rows, by chance.
func (m *randomModel) size() int { return []int{2, 3, m.rows}[m.IntN(3)] }

func (m *randomModel) index(bound int) Expr {
	positions := make([]float64, m.rows)
	for i := range positions {
		positions[i] = float64(m.IntN(bound))
	}
	return m.Data(m.name(), positions)
}

func (m *randomModel) matrix(depth, columns int) Expr {
	makers := []func() Expr{
		func() Expr { return m.Matrix(m.name(), mat.NewDense(m.rows, columns, m.numbers(m.rows*columns))) },
		func() Expr { return m.param(columns, m.rows).T() },
		func() Expr { return m.param(3, columns).Gather(m.index(3)) },
		func() Expr { return m.vector(depth - 1).Outer(m.param(columns)) },
		func() Expr { return m.matrix(depth-1, columns).Softmax() },
		func() Expr { return m.matrix(depth-1, columns).CumSum() },
		func() Expr { return m.matrix(depth-1, columns).T().CumSum().T() },
		func() Expr { return m.matrix(depth-1, columns).Reshape(columns, -1).T() },
		func() Expr { return m.matrix(depth-1, 2).MatMul(m.param(2, columns)) },
		func() Expr { return m.array(depth-1, columns).SumOver(autodiff.Axis(1)) },
	}
	if depth <= 0 {
		makers = makers[:3]
	}
	return makers[m.IntN(len(makers))]()
}

// array has the shape rows × 2 × columns.
func (m *randomModel) array(depth, columns int) Expr {
	data := autodiff.ConstArray(m.numbers(m.rows*2*columns), m.rows, 2, columns)
	makers := []func() Expr{
		func() Expr {
			return m.param(2, columns, m.rows).Transpose(autodiff.Axis(2), autodiff.Axis(0), autodiff.Axis(1))
		},
		func() Expr { return m.matrix(depth, 2).ExpandAlong(autodiff.Axis(2), data) },
		func() Expr { return m.matrix(depth, 2*columns).Reshape(-1, 2, columns) },
		func() Expr { return m.array(depth, columns).CumSumAlong(autodiff.Axis(m.IntN(3))) },
	}
	return makers[m.IntN(len(makers))]().Mul(data)
}

func (m *randomModel) vector(depth int) Expr {
	next := func() Expr { return m.vector(depth - 1) }
	size := m.size()
	makers := []func() Expr{
		func() Expr { return m.Data(m.name(), m.numbers(m.rows)) },
		func() Expr { return autodiff.Const(m.numbers(m.rows)) },
		func() Expr { return m.param(m.rows) },
		func() Expr { return m.param(size).Gather(m.index(size)) },
		func() Expr { return next().Add(next()) },
		func() Expr { return next().Mul(m.param().Max(autodiff.Const(0))) },
		func() Expr { return autodiff.Where(next().Greater(m.param()), next(), next().Sigmoid()) },
		func() Expr { return next().Sub(next().Mean()) },
		func() Expr { x := next(); return x.Sub(x.At(m.IntN(m.rows))) },
		func() Expr { return next().CumSum() },
		func() Expr { return next().Softmax() },
		func() Expr { return next().Gather(m.index(m.rows)) },
		func() Expr { return autodiff.Concat(m.param(), next().Slice(0, -1)) },
		func() Expr { return m.param().Expand(next()) },
		func() Expr { return m.matrix(depth-1, size).MatMul(m.param(size)) },
		func() Expr { return next().MatMul(m.matrix(depth-1, m.rows)) },
		func() Expr { return m.matrix(depth-1, m.rows).ColSums() },
		func() Expr { return m.matrix(depth-1, m.rows).Diagonal() },
		func() Expr { return m.matrix(depth-1, size).LogSumExp() },
		func() Expr { return m.matrix(depth-1, size).Choose(m.index(size)) },
		func() Expr { return m.matrix(depth-1, size).Col(-1) },
		func() Expr { return autodiff.StackCols(next(), m.param()).RowSums() },
		func() Expr {
			return autodiff.Scan(func(s Expr, in ...Expr) Expr { return s.Scale(0.5).Add(in[0]) }, m.param(), next())
		},
	}
	if depth <= 0 {
		makers = makers[:4]
	}
	return makers[m.IntN(len(makers))]()
}

// observe gives y so little noise that a prediction of it is its mean.
func (m *randomModel) observe() {
	const noise = 1e-9
	columns := m.size()
	cells := mat.NewDense(m.rows, columns, m.numbers(m.rows*columns))
	m.Observe("y", dist.Normal(m.vector(3).Add(m.param()), noise), m.numbers(m.rows))
	m.Observe("weighted", dist.StudentT(3, m.vector(2), m.vector(1).Sigmoid()), m.numbers(m.rows), model.Weights(m.index(3)))
	m.Observe("class", dist.CategoricalLogit(m.matrix(2, columns)), must.Get(m.index(columns).Eval()))
	m.Observe("mixed", dist.Mixture([]float64{0.3, 0.7}, dist.Normal(m.vector(1), 1), dist.Laplace(m.param(), 1)), m.numbers(m.rows))
	m.ObserveMatrix("cells", dist.Normal(m.matrix(2, columns), 1), cells)
	m.ObserveMatrix("vectors", dist.MvNormal(m.matrix(1, columns), m.param(columns).Sigmoid().Diag()), cells)
	m.Observe("array", dist.Normal(m.array(1, columns), 1), m.numbers(m.rows*2*columns), model.Size(m.rows, 2, columns))
	m.AddLogLikelihood("term", m.vector(2))
}

func TestBlocksOfRandomModelsEqualTheWhole(t *testing.T) {
	for seed := range uint64(150) {
		m := &randomModel{Model: model.New(), Rand: rand.New(rand.NewPCG(seed, 13))}
		m.rows = 3 + m.IntN(5)
		m.observe()
		fit := fitAt(m.Model)

		l := must.Get(fit.LogLikelihood())
		var whole [][]float64
		require.NoError(t, l.EachDraw(0, func(d trace.Draw) error {
			whole = append(whole, slices.Clone(d.Values))
			return nil
		}))
		for first, count := 0, 0; first < len(whole[0]); first += count {
			count = min(1+m.IntN(m.rows), len(whole[0])-first)
			for j, column := range readColumns(l, first, count) {
				for s, got := range column {
					want := whole[s][first+j]
					require.InDelta(t, want, got, 1e-9*(1+math.Abs(want)), "seed %d, point %d", seed, first+j)
				}
			}
		}

		p := must.Get(fit.Predict(predict.Options{}))
		means := draws(t, traceOf(p, nil), "y_mean")
		predict.SetBlockValues(t, p.Len()*(1+m.IntN(m.rows-1)))
		for i, got := range must.Get(p.Intervals(t.Context(), "y", 0.9)) {
			low, high := min(means[0][i], means[1][i]), max(means[0][i], means[1][i])
			require.InDeltaSlice(t, []float64{low, high, low, high}, []float64{got.Low, got.High, got.MeanLow, got.MeanHigh},
				1e-7*(1+high-low), "seed %d, row %d", seed, i)
		}
	}
}

func TestAFamilyThatMixesRowsIsNotCutIntoBlocks(t *testing.T) {
	running := &dist.Family{Name: "Running", Params: []dist.Param{{Name: "step"}}, LogDensity: func(x Expr, p []Expr) Expr {
		return x.Sub(p[0].CumSum()).Square().Neg()
	}}
	m := model.New()
	m.Observe("y", running.New(gate(m).Mul(m.Data("x", counting(20)))), make([]float64, 20))
	for j, column := range readColumns(must.Get(fitAt(m).LogLikelihood()), 10, 5) {
		sum := float64((j + 11) * (j + 12) / 2)
		assert.InDelta(t, -sum*sum, column[1], 1e-9)
	}
}

func TestALatentIsRedrawnOnlyIfItsPriorFollowsData(t *testing.T) {
	predicted := func(centre func(m *model.Model) Expr) *trace.Trace {
		m := model.New()
		e := m.Param("e", dist.Normal(m.Param("centre", dist.Normal(centre(m), 1)), 1))
		m.Observe("y", dist.Normal(e.Add(m.Data("w", counting(3))), 1), counting(3))
		return traceOf(fitAt(m).Predict(predict.Options{}, model.Set("w", []float64{10, 20, 30})))
	}
	kept := predicted(func(*model.Model) Expr { return autodiff.Const(counting(3)) })
	assert.Equal(t, []float64{11, 22, 33}, draws(t, kept, "y_mean")[1])
	redrawn := predicted(func(m *model.Model) Expr { return m.Data("x", counting(3)) })
	assert.Equal(t, []string{"centre", "e", "y", "y_mean"}, names(redrawn))
}
