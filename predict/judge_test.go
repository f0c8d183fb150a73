package predict_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
)

// parts makes the pieces of a model of four rows. In the second draw of fitAt, k is 1 and
// the effects are 1, 2 and 3.
type parts struct{ *model.Model }

func (m parts) k() Expr      { return m.Param("k", dist.Normal(0, 1)) }
func (m parts) x() Expr      { return m.Data("x", counting(4)) }
func (m parts) index() Expr  { return m.Data("i", []float64{0, 1, 2, 0}) }
func (m parts) design() Expr { return m.Matrix("Z", mat.NewDense(4, 3, counting(12))) }
func (m parts) sized() Expr  { return m.Param("b", dist.Normal(0, 1), model.Size(3)) }
func (m parts) effects() Expr {
	return m.Param("u", dist.Normal(0, 1e-12), m.Dim("g", []string{"a", "b", "c"}))
}

func fitOfMean(mean func(m parts) Expr) *predict.Fit {
	m := parts{model.New()}
	m.Observe("y", dist.Normal(mean(m), 1), counting(4))
	return fitAt(m.Model)
}

func centred(x Expr) Expr { return x.Sub(x.Mean()) }

// products is Go code whose result is the product of its first and last arguments, times 1 to 4.
func products(args ...Expr) Expr {
	return autodiff.VectorFunc("products", 4, func(y, x []float64) {
		for i := range y {
			y[i] = x[0] * x[len(x)-1] * float64(i+1)
		}
	}, func(_, _, _ []float64) {}, autodiff.Concat(args...))
}

// solve is Go code that gives max(k, 0)·f at each of the times x.
func solve(m parts, f func(t float64, times []float64) float64) Expr {
	return autodiff.Compose("solve", func(args ...Expr) (Expr, error) {
		return autodiff.VectorFunc("solver", args[1].Shape().Size(), func(y, x []float64) {
			for i := range y {
				y[i] = max(x[0], 0) * f(x[1+i], x[1:])
			}
		}, func(_, _, _ []float64) {}, autodiff.Concat(args...)), nil
	}, m.k(), m.x())
}

func TestOperationsAcrossRowsThatKeepTheirMeaning(t *testing.T) {
	type data = []model.Binding
	dose, reordered := data{model.Set("dose", []float64{5})}, model.Set("g", []string{"c", "a", "b"})
	x := model.Set("x", []float64{5, 6, 7, 8})
	for name, c := range map[string]struct {
		mean func(m parts) Expr
		data data
		want []float64
	}{
		"membership of a new group": {
			func(m parts) Expr { return m.design().MatMul(m.effects()) },
			data{model.Set("g", []string{"a", "b", "c", "d"}), model.Set("Z", mat.NewDense(2, 4, []float64{1, 0, 0, 0, 0, 0, 0.5, 0.5}))},
			[]float64{1, 1.5},
		},
		"membership of reordered groups": {
			func(m parts) Expr { return m.design().MatMul(m.effects()) },
			data{reordered, model.Set("Z", mat.NewDense(1, 3, []float64{1, 10, 100}))},
			[]float64{213},
		},
		"a mean of reordered groups": {
			func(m parts) Expr { return centred(m.effects()).Gather(m.index()) },
			data{reordered, model.Set("i", []int{0, 1})},
			[]float64{1, -1},
		},
		"a dose in a state": {
			func(m parts) Expr {
				step := func(s Expr, in ...Expr) Expr { return s.Add(in[0]) }
				return autodiff.Scan(step, autodiff.Concat(m.Data("dose", []float64{1}), m.k()), m.x()).Col(0)
			}, dose, []float64{6, 8, 11, 15},
		},
		"a dose in Go code": {func(m parts) Expr { return products(m.k(), m.Data("dose", []float64{1})) }, dose, []float64{5, 10, 15, 20}},
		"rows in Go code": {
			func(m parts) Expr {
				x := m.x()
				return products(x, m.k()).Add(x)
			}, data{x}, []float64{10, 16, 22, 28},
		},
		"a flat matrix": {
			func(m parts) Expr { return m.Data("flat", make([]float64, 12)).Reshape(4, 3).MatMul(m.sized()) },
			data{model.Set("flat", counting(12))},
			[]float64{14, 32, 50, 68},
		},
		"columns that are joined and reshaped": {
			func(m parts) Expr {
				x := m.x()
				return m.sized().MatMul(autodiff.Concat(x, x.Square(), x).Reshape(3, -1))
			}, data{model.Set("x", []float64{2, 3})}, []float64{16, 30},
		},
		"a diagonal matrix on the right": {
			func(m parts) Expr {
				x := m.x()
				return x.MatMul(x.Mul(m.k()).Diag())
			}, data{model.Set("x", []float64{2, 3})}, []float64{4, 9},
		},
		"the first row": {
			func(m parts) Expr {
				x := m.x()
				return x.Sub(x.At(0)).Mul(m.k())
			}, data{x}, []float64{0, 1, 2, 3},
		},
		"the second row, in those after it": {
			func(m parts) Expr {
				x := m.x()
				return autodiff.Concat(x.At(0), x.At(1), x.Slice(2, autodiff.End).Sub(x.At(1))).Mul(m.k())
			}, data{x}, []float64{5, 6, 1, 2},
		},
		"the second row in an initial state": {
			func(m parts) Expr {
				x := m.x()
				return autodiff.Scan(func(s Expr, in ...Expr) Expr { return s.Add(in[0]) }, x.At(1).Mul(m.k()), x)
			}, data{x}, []float64{11, 17, 24, 32},
		},
		"a solver": {
			func(m parts) Expr { return solve(m, func(t float64, _ []float64) float64 { return 2 * t }) },
			data{model.Set("x", []float64{2, 3})},
			[]float64{4, 6},
		},
		"a solver that cannot take a time twice": {
			func(m parts) Expr {
				return solve(m, func(t float64, times []float64) float64 {
					if len(slices.Compact(slices.Clone(times))) < len(times) {
						panic("a step of length 0")
					}
					return t
				})
			}, data{x}, []float64{5, 6, 7, 8},
		},
		"a diagonal matrix": {
			func(m parts) Expr { return m.x().Diag().MatMul(m.design()).MatMul(m.sized()) },
			data{model.Set("x", []float64{1, 2}), model.Set("Z", mat.NewDense(2, 3, counting(6)))},
			[]float64{14, 64},
		},
	} {
		p, err := fitOfMean(c.mean).Predict(predict.Options{}, c.data...)
		require.NoError(t, err, name)
		assert.InDeltaSlice(t, c.want, draws(t, traceOf(p, nil), "y_mean")[1], 1e-9, name)
	}
}

func TestATriangularMatrixIsCarriedOn(t *testing.T) {
	fit := fitOfMean(func(m parts) Expr {
		x := m.x()
		return x.ExpandCols(x).GreaterEq(x.ExpandRows(x)).MatMul(m.Param("z", dist.Normal(0, 1e-12), model.SizeOf(x)))
	})
	tr := traceOf(fit.Forecast(predict.Options{}, 2, model.Set("x", []float64{5, 6})))
	assert.InDeltaSlice(t, []float64{10, 10}, draws(t, tr, "y_mean")[1], 1e-9)
	_, err := fit.Forecast(predict.Options{}, 2, model.Set("x", []float64{0, 6}))
	assert.ErrorContains(t, err, "pools over rows")
}

func TestSummariesOfWhatIsTakenFromNewDataAreRefused(t *testing.T) {
	values := model.Set("v", []float64{3, 5, 9})
	for name, c := range map[string]struct {
		mean func(m parts) Expr
		data model.Binding
	}{
		"gathered": {func(m parts) Expr { return centred(m.Data("v", counting(3)).Gather(m.index())).Mul(m.k()) }, values},
		"joined": {func(m parts) Expr {
			v := m.Data("v", counting(3))
			return v.Sub(autodiff.Concat(v, autodiff.Const(0)).Mean()).Gather(m.index()).Mul(m.k())
		}, values},
		"sliced": {func(m parts) Expr {
			x := m.x()
			return x.Sub(x.Slice(0, 2).Mean()).Mul(m.k())
		}, model.Set("x", []float64{3, 5, 9})},
		"columns of groups": {func(m parts) Expr {
			v := m.Matrix("v", mat.NewDense(3, 2, counting(6)))
			return v.Sub(v.ColSums().ExpandRows(v)).RowSums().Add(m.effects()).Gather(m.index())
		}, model.Set("v", mat.NewDense(3, 2, nil))},
		"a new group": {func(m parts) Expr { return centred(m.effects()).Gather(m.index()) }, model.Set("g", []string{"a", "b", "d"})},
	} {
		_, err := fitOfMean(c.mean).Predict(predict.Options{}, c.data)
		assert.ErrorContains(t, err, "pools over rows", name)
	}
}

func TestALaterRowMayNotReachEarlierOnes(t *testing.T) {
	for name, pick := range map[string]func(x Expr) Expr{
		"a row":         func(x Expr) Expr { return x.At(1) },
		"a running sum": func(x Expr) Expr { return x.CumSum().At(3).Sqrt() },
		"a slice":       func(x Expr) Expr { return x.Slice(2, 3).At(0) },
		"a matrix":      func(x Expr) Expr { return autodiff.StackCols(x, x).At(3).Sum() },
	} {
		for use, declare := range map[string]func(x, k Expr) dist.Distribution{
			"mean":  func(x, k Expr) dist.Distribution { return dist.Normal(x.Div(pick(x)).Mul(k), 1) },
			"scale": func(x, k Expr) dist.Distribution { return dist.Normal(x.Mul(k), pick(x)) },
			"step": func(x, k Expr) dist.Distribution {
				return dist.Normal(autodiff.Scan(func(s Expr, _ ...Expr) Expr { return s.Add(pick(x)) }, k, x), 1)
			},
		} {
			m := parts{model.New()}
			m.Observe("y", declare(m.x(), m.k()), counting(4))
			fit := fitAt(m.Model)
			for _, rows := range []int{4, 6} {
				_, err := fit.Predict(predict.Options{}, model.Set("x", counting(rows)))
				assert.ErrorContains(t, err, "pools over rows", "%s in a %s", name, use)
			}
			_, err := fit.Forecast(predict.Options{}, 2, model.Set("x", []float64{5, 6}))
			assert.NoError(t, err, "a forecast keeps the fitted rows")
		}
	}
}

func TestASolverThatPoolsIsRefused(t *testing.T) {
	fit := fitOfMean(func(m parts) Expr {
		return solve(m, func(t float64, times []float64) float64 { return t / slices.Max(times) })
	})
	for _, rows := range []int{1, 4, 6} {
		_, err := fit.Predict(predict.Options{}, model.Set("x", counting(rows)))
		assert.ErrorContains(t, err, "pools over rows", "%d rows", rows)
	}
}

func TestVectorsThatAreNoLongerEquallyLongAreNoStack(t *testing.T) {
	fit := fitOfMean(func(m parts) Expr {
		return autodiff.Concat(m.x(), m.Data("z", counting(4))).Reshape(2, -1).ColSums().Mul(m.k())
	})
	_, err := fit.Predict(predict.Options{}, model.Set("x", counting(2)))
	assert.Error(t, err)
}

func TestHeldOutScoresMayAddRowsUpButNotCentreThem(t *testing.T) {
	score := func(declare func(m parts, x, r Expr)) (*predict.LogLikelihood, error) {
		m := parts{model.New()}
		declare(m, m.x().Mul(m.k()), m.Data("r", counting(4)))
		return fitAt(m.Model).LogLikelihood(model.Set("x", []float64{1, 2}), model.Set("r", []float64{3, 5}))
	}
	for name, declare := range map[string]func(m parts, x, r Expr){
		"term":      func(m parts, x, r Expr) { m.AddLogLikelihood("y", dist.Normal(centred(x), 1).LogDensity(r)) },
		"total":     func(m parts, x, r Expr) { m.AddLogLikelihood("y", centred(x).Sub(r).Square().Sum().Neg()) },
		"responses": func(m parts, x, r Expr) { m.ObserveExpr("y", dist.Normal(x, 1), centred(r)) },
		"weights":   func(m parts, x, r Expr) { m.ObserveExpr("y", dist.Normal(x, 1), r, model.Weights(r.Div(r.Sum()))) },
	} {
		_, err := score(declare)
		assert.ErrorContains(t, err, "pools over rows", name)
	}
	l, err := score(func(m parts, x, r Expr) { m.AddLogLikelihood("y", x.Sub(r).Square().Sum().Add(r.Count()).Neg()) })
	require.NoError(t, err)
	assert.InDelta(t, -(4 + 9 + 2), readColumns(l, 0, 1)[0][1], 1e-12)
}
