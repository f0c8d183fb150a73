package predict_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
)

const horizon = 3

var (
	sales   = []float64{0.3, 1.1, 0.4, 2.0, 2.6, 1.9, 3.4, 4.1}
	mirrors = []float64{-0.3, -1.1, -0.4, -2.0, -2.6, -1.9, -3.4, -4.1}
)

// kalman forecasts a state that starts as Normal(0, 1) and moves to
// Normal(rho·state, 1), seen through unit noise.
func kalman(y []float64, rho float64) (forecasts []mctest.Reference) {
	mean, variance := 0.0, 1.0
	for t := range len(y) + horizon {
		if t < len(y) {
			gain := variance / (variance + 1)
			mean, variance = mean+gain*(y[t]-mean), (1-gain)*variance
		} else {
			forecasts = append(forecasts, normal(mean, variance+1))
		}
		mean, variance = rho*mean, rho*rho*variance+1
	}
	return forecasts
}

func TestLatentStatesMatchAKalmanFilter(t *testing.T) {
	unit, length := dist.Normal(0, 1), model.Size(len(sales))
	weeks := []string{"1", "2", "3", "4", "5", "6", "7", "8"}
	var family mctest.Family
	for _, c := range []struct {
		rho    float64
		state  func(m *model.Model) Expr
		future []model.Binding
	}{
		{1, func(m *model.Model) Expr { return m.Param("state", dist.GaussianRandomWalk(0, 1, unit), length) }, nil},
		{1, func(m *model.Model) Expr { return m.Param("z", unit, length).CumSum() }, nil},
		{0.7, func(m *model.Model) Expr { return m.Param("state", dist.AR(0, 0.7, 1, unit), length) }, nil},
		{0.7, func(m *model.Model) Expr {
			step := func(state Expr, in ...Expr) Expr { return state.Mul(in[0]).Add(in[1]) }
			rho := m.Data("rho", []float64{0.7, 0.7, 0.7, 0.7, 0.7, 0.7, 0.7, 0.7})
			return autodiff.Scan(step, autodiff.Const(0), rho, m.Param("z", unit, model.SizeOf(rho)))
		}, []model.Binding{model.Set("rho", []float64{0.7, 0.7, 0.7})}},
		{1, func(m *model.Model) Expr {
			week := m.Dim("week", weeks)
			return m.Param("state", dist.GaussianRandomWalk(0, 1, unit), week).Gather(m.Index("week_of", week, []int{0, 1, 2, 3, 4, 5, 6, 7}))
		}, []model.Binding{model.Set("week", []string{"9", "10", "11"}), model.Set("week_of", []int{8, 9, 10})}},
	} {
		m := model.New()
		m.Observe("y", dist.Normal(c.state(m), 1), sales)
		tr := traceOf(fitOf(m).Forecast(predict.Options{}, horizon, c.future...))
		for h, want := range kalman(sales, c.rho) {
			family.Trace(tr, fmt.Sprintf("y[%d]", h), want)
			family.Trace(tr, fmt.Sprintf("y_mean[%d]", h), normal(want.Mean, want.SD*want.SD-1))
		}
	}
	assert.NoError(t, family.Err())
}

func TestAStateSpaceCarriesOnThroughMissingSteps(t *testing.T) {
	m, one := withIdleParameter()
	shift := m.Data("shift", make([]float64, len(sales)+1))
	system := dist.StateSpace{
		Transition: autodiff.ConstArray([]float64{0.7}, 1, 1), Design: autodiff.Const([]float64{1}),
		Shocks: one, InitialScale: one, Noise: one, Mean: shift,
	}
	m.Observe("y", system.Distribution(), append(sales[:8:8], math.NaN()))
	tr := traceOf(fitOf(m).Forecast(predict.Options{}, 2, model.Set("shift", []float64{100, 200})))
	var family mctest.Family
	for h, want := range kalman(sales, 0.7)[1:] {
		family.Trace(tr, fmt.Sprintf("y[%d]", h), normal(want.Mean+100*float64(h+1), want.SD*want.SD))
	}
	assert.NoError(t, family.Err())
}

func TestManySeriesAndAnUnseenOne(t *testing.T) {
	m := model.New()
	stores := m.Dim("store", []string{"up", "down"})
	state := m.Param("state", dist.GaussianRandomWalk(0, 1, dist.Normal(0, 1)), stores, model.Size(len(sales)))
	m.ObserveMatrix("y", dist.Normal(state, 1), mat.NewDense(2, len(sales), append(sales[:8:8], mirrors...)), stores, model.Size(len(sales)))
	fit := fitOf(m)
	var family mctest.Family
	for _, future := range [][]model.Binding{nil, {model.Set("store", []string{"new"})}} {
		tr := traceOf(fit.Forecast(predict.Options{}, horizon, future...))
		for h := range horizon {
			family.Trace(tr, fmt.Sprintf("y[up,%d]", h), kalman(sales, 1)[h])
			family.Trace(tr, fmt.Sprintf("y[down,%d]", h), kalman(mirrors, 1)[h])
			if future != nil {
				family.Trace(tr, fmt.Sprintf("y[new,%d]", h), normal(0, float64(len(sales)+h+2)))
			}
		}
	}
	assert.NoError(t, family.Err())
}

// withIdleParameter gives a model with known arguments something to sample.
func withIdleParameter() (*model.Model, Expr) {
	m := model.New()
	return m, autodiff.Const(1).Add(m.Param("idle", dist.Normal(0, 1)).Scale(1e-9))
}

func TestObservedRecursionsCarryOn(t *testing.T) {
	var family mctest.Family
	check := func(m *model.Model, want ...mctest.Reference) {
		tr := traceOf(fitOf(m).Forecast(predict.Options{}, len(want)))
		for h := range want {
			family.Trace(tr, fmt.Sprintf("next[%d]", h), want[h])
		}
	}
	first := 1 + 0.5*4.1 + 0.2*3.4
	second := []mctest.Reference{normal(first, 1), normal(1+0.5*first+0.2*4.1, 1.25)}

	m, one := withIdleParameter()
	m.Observe("next", dist.AR(1, []float64{0.5, 0.2}, one, dist.Flat()), sales)
	check(m, second...)

	m, one = withIdleParameter() // the same, with lagged data
	y := m.Data("y", sales)
	m.ObserveExpr("next", dist.Normal(y.Slice(1, -1).Scale(0.5).Add(y.Slice(0, -2).Scale(0.2)).Shift(1), one), y.Slice(2, autodiff.End))
	check(m, second...)

	m, one = withIdleParameter() // the last step is imputed
	m.Observe("next", dist.AR(0, 0.5, one, dist.Normal(0, 1)), []float64{1, 8, math.NaN()}, model.ImputeMissing())
	check(m, normal(2, 1.25))

	m, one = withIdleParameter() // exponential smoothing
	y = m.Data("y", sales)
	level := autodiff.Scan(func(s Expr, in ...Expr) Expr { return s.Add(in[0].Sub(s).Scale(0.6)) }, autodiff.Const(0), y)
	m.ObserveExpr("next", dist.Normal(level.Slice(0, -1), one), y.Slice(1, autodiff.End))
	last := 0.0
	for _, v := range sales {
		last += 0.6 * (v - last)
	}
	check(m, normal(last, 1), normal(last, 1.36), normal(last, 1.72))

	m, one = withIdleParameter() // the same, lagged by Concat, plus a tenth of the running sum
	y = m.Data("y", sales)
	level = autodiff.Scan(func(s Expr, in ...Expr) Expr { return s.Add(in[0].Sub(s).Scale(0.6)) }, autodiff.Const(0), y)
	m.ObserveExpr("next", dist.Normal(autodiff.Concat(one, level.Add(y.CumSum().Scale(0.1)).Slice(0, -1)), one), y)
	total := 0.0
	for _, v := range sales {
		total += 0.1 * v
	}
	check(m, normal(last+total, 1), normal(0.4*last+total+0.7*(last+total), 1.49))
	assert.NoError(t, family.Err())
}

func TestALongForecastFollowsItsOwnResponses(t *testing.T) {
	const steps = 131
	m, one := withIdleParameter()
	y := m.Data("y", sales)
	states := must.Get(autodiff.ScanMany(func(s, in []Expr) []Expr {
		return []Expr{s[0].Scale(0.5).Add(in[0].Sin()), s[0]}
	}, []Expr{autodiff.Const(0)}, y))
	m.ObserveExpr("next", dist.Normal(states[0].Add(states[1].CumSum().Scale(0.1)).Slice(0, -1), one.Scale(1e-9)), y.Slice(1, autodiff.End))
	for _, path := range must.Get(traceOf(roughFit(m).Forecast(predict.Options{}, steps)).Draws("next")) {
		state, total := 0.0, 0.0
		for i, v := range append(sales[:8:8], path[:steps-1]...) {
			state, total = 0.5*state+math.Sin(v), total+0.1*state
			if h := i + 1 - len(sales); h >= 0 {
				assert.InDelta(t, state+total, path[h], 1e-8)
			}
		}
	}
}

func TestHiddenStatesCarryOn(t *testing.T) {
	// The last responses leave no doubt of the state, which stays with probability 0.9 or 0.8.
	after := func(high, shift float64) mctest.Reference { return normal(20*high+shift, 400*high*(1-high)+1) }
	transition := autodiff.ConstMatrix(mat.NewDense(2, 2, []float64{0.9, 0.1, 0.2, 0.8}))
	var family mctest.Family

	m, one := withIdleParameter()
	x := m.Data("x", []float64{0, 0, 0})
	m.Observe("y", dist.HiddenMarkov([]float64{0.5, 0.5}, transition, dist.Normal(x, one), dist.Normal(x.Shift(20), one)), []float64{0, 1, 20})
	tr := traceOf(fitOf(m).Forecast(predict.Options{}, 2, model.Set("x", []float64{100, 200})))
	family.Trace(tr, "y[0]", after(0.8, 100))
	family.Trace(tr, "y[1]", after(0.66, 200))

	m, one = withIdleParameter()
	m.ObserveMatrix("y", dist.HiddenMarkov([]float64{0.5, 0.5}, transition, dist.Normal(0, one), dist.Normal(20, one)),
		mat.NewDense(2, 2, []float64{0, 20, 20, 0}))
	tr = traceOf(fitOf(m).Forecast(predict.Options{}, 2))
	family.Trace(tr, "y[0,0]", after(0.8, 0))
	family.Trace(tr, "y[1,1]", after(0.17, 0))
	assert.NoError(t, family.Err())
}

func TestForecastsThatWouldBeWrongAreRefused(t *testing.T) {
	future := model.Set("x", []float64{9, 10})
	for want, c := range map[string]struct {
		observe func(m *model.Model, x, b Expr)
		future  []model.Binding
	}{
		"no observation grows": {func(m *model.Model, x, b Expr) { m.Observe("y", dist.Normal(b.Mul(x), 1), lineY) }, nil},
		"takes no responses":   {func(m *model.Model, _, b Expr) { m.Observe("y", dist.Normal(b, 1), lineY) }, []model.Binding{model.Set("y", lineY)}},
		"cannot follow":        {func(m *model.Model, _, b Expr) { m.Observe("y", dist.Normal(b, 1), lineY) }, []model.Binding{model.Set("x", mat.NewDense(1, 1, nil))}},
		"pools over rows": {func(m *model.Model, x, b Expr) {
			m.Observe("y", dist.Normal(b.Mul(x.Div(x.Count())), 1), lineY)
		}, []model.Binding{future}},
		"ties its elements": {func(m *model.Model, x, b Expr) {
			m.Observe("y", dist.MvNormal(b.Mul(x), x.Outer(x).AddDiag(autodiff.Const(1))), lineY)
		}, []model.Binding{future}},
		"before they are drawn": {func(m *model.Model, x, b Expr) {
			m.ObserveExpr("y", dist.Normal(b.Mul(x.Slice(0, -1)), 1), x.Slice(1, autodiff.End).Exp())
		}, nil},
	} {
		m := model.New()
		c.observe(m, m.Data("x", lineX), m.Param("b", dist.Normal(0, 1)))
		_, err := roughFit(m).Forecast(predict.Options{}, 2, c.future...)
		assert.ErrorContains(t, err, want)
	}
	_, err := roughFit(groups(true)).Forecast(predict.Options{}, 0)
	assert.ErrorContains(t, err, "at least 1")
}

func TestAForecastCoversItsSteps(t *testing.T) {
	fit, future := roughFit(line(lineX, lineY)), model.Set("x", []float64{4, 5})
	_, err := fit.Forecast(predict.Options{}, 12, future)
	assert.ErrorContains(t, err, "12 steps")
	_, err = fit.Forecast(predict.Options{}, 1, future)
	assert.NoError(t, err, "a step may have several rows")
}

func TestFutureRowsDoNotLengthenASideObservation(t *testing.T) {
	unit := dist.Normal(0, 1)
	for _, prior := range []dist.Distribution{unit, dist.Ordered(unit)} {
		for _, rows := range []int{2, 6} {
			m := model.New()
			b := m.Param("b", prior, model.Size(2))
			m.Observe("side", dist.Normal(b, 1), counting(2))
			m.ObserveExpr("computed", dist.Normal(b, 1), m.Data("raw", counting(2)).Log())
			m.Observe("y", dist.Normal(b.At(0).Add(b.At(1).Mul(m.Data("x", counting(rows)))), 1), counting(rows))
			tr := traceOf(fitAt(m).Forecast(predict.Options{}, 3, model.Set("x", []float64{7, 8, 9})))
			assert.Equal(t, []string{"y", "y_mean"}, names(tr))
			assert.Equal(t, []float64{15, 17, 19}, draws(t, tr, "y_mean")[1])
		}
	}
}

func TestOnlyTheDataCoverTheSteps(t *testing.T) {
	m := line(lineX, lineY)
	m.Observe("side", dist.Normal(m.Param("c", dist.Normal(0, 1)), 1), counting(2))
	_, err := fitAt(m).Forecast(predict.Options{}, 3, model.Set("x", []float64{7, 8}))
	assert.ErrorContains(t, err, "3 steps")
}

func TestARunningSumGrowsWhenAnIndexOutrunsIt(t *testing.T) {
	m := model.New()
	level := m.Param("z", dist.Normal(0, 1e-9), model.Size(3)).CumSum()
	m.Observe("y", dist.Normal(level.Gather(m.Data("time", []float64{0, 1, 1, 2})), 1), counting(4))
	fit := fitAt(m)
	tr := traceOf(fit.Forecast(predict.Options{}, 2, model.Set("time", []float64{3, 3, 4})))
	assert.InDeltaSlice(t, []float64{6, 6, 6}, draws(t, tr, "y_mean")[1], 1e-6)
	tr = traceOf(fit.Forecast(predict.Options{}, 2, model.Set("time", []float64{0, 1})))
	assert.Equal(t, []string{"y", "y_mean"}, names(tr))
	_, err := fit.Forecast(predict.Options{}, 2, model.Set("time", []float64{3, 9}))
	assert.ErrorContains(t, err, "of the index is 9")
	assert.NotContains(t, err.Error(), "plan.go")
}

// The responses feed back through a filter of 2,000 steps.
func BenchmarkForecastThroughAFilter(b *testing.B) {
	m, history := model.New(), make([]float64, 2000)
	for t := range history {
		history[t] = math.Sin(float64(t * t))
	}
	y, gain := m.Data("y", history), m.Param("gain", dist.Beta(2, 2))
	level := autodiff.Scan(func(s Expr, in ...Expr) Expr { return s.Add(in[0].Sub(s).Tanh().Mul(gain)) }, autodiff.Const(0), y)
	m.ObserveExpr("next", dist.Normal(level.Slice(0, -1), 1), y.Slice(1, autodiff.End))
	fit := fitOf(m)
	for _, horizon := range []int{1, 40} {
		b.Run(fmt.Sprint(horizon), func(b *testing.B) {
			for b.Loop() {
				traceOf(fit.Forecast(predict.Options{}, horizon))
			}
		})
	}
}
