package predict_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
)

// cube has three dimensions of one length, so that only their names tell them apart.
type cube struct {
	*model.Model
	geo, week, shop model.Dim
}

func newCube() cube {
	m := model.New()
	return cube{m, m.Dim("geo", []string{"a", "b"}), m.Dim("week", []string{"1", "2"}), m.Dim("shop", []string{"s", "t"})}
}

// sales has the mean effect[shop, geo]·x[geo, week], where x is 1 to 4.
func (c cube) sales(y []float64, through func(x Expr) Expr, options ...model.Option) *model.Model {
	x := c.Array("x", counting(4), c.geo, c.week)
	effect := c.Param("effect", dist.Normal(0, 3), c.shop, c.geo)
	c.Observe("y", dist.Normal(effect.Mul(through(x)), 1), y, append(options, c.geo, c.week, c.shop)...)
	return c.Model
}

func unchanged(x Expr) Expr { return x }

// The effects are 1 to 4 in the second draw of fitAt.
var cubeMeans = []float64{1, 3, 2, 6, 6, 12, 8, 16}

func TestAnArrayIsPredictedOnOtherLabels(t *testing.T) {
	fit := fitAt(newCube().sales(counting(8), unchanged))
	means := func(p *predict.Prediction, err error) []float64 { return draws(t, traceOf(p, err), "y_mean")[1] }
	options, weeks := predict.Options{}, model.Set("week", []string{"3", "4"})
	assert.Equal(t, cubeMeans, means(fit.Predict(options)))
	assert.Equal(t, []float64{10, 30, 40, 80}, means(fit.Predict(options, model.Set("week", []string{"9"}), model.Set("x", []float64{10, 20}))))
	assert.Equal(t, []float64{2, 4, 0, 0}, means(fit.Predict(options, model.Set("geo", []string{"b"}), model.Set("x", []float64{1, 0}))))

	c := newCube()
	byWeek := autodiff.ConstArray([]float64{1, 3, 2, 4}, 2, 2).On(c.week, c.geo)
	for _, x := range []any{counting(4), autodiff.ConstArray(counting(4), 2, 2), byWeek} {
		assert.Equal(t, cubeMeans, means(fit.Predict(options, weeks, model.Set("x", x))))
		assert.Equal(t, cubeMeans, means(fit.Forecast(options, 2, weeks, model.Set("x", x))))
	}
	tr := traceOf(fit.Forecast(options, 1, model.Set("week", []string{"3"}), model.Set("x", []float64{10, 20})))
	assert.Equal(t, 80.0, must.Get(tr.Values("y_mean[b,3,t]"))[1])

	_, err := fit.Predict(options, model.Set("geo", []string{"b", "a"}))
	assert.ErrorContains(t, err, "follow its fitted labels")
	_, err = fit.Predict(options, model.Set("x", counting(3)))
	assert.ErrorContains(t, err, "a vector of 3")
}

func TestAnArrayPoolsOnlyAlongWhatIsNew(t *testing.T) {
	c := newCube()
	fit := fitAt(c.sales(counting(8), func(x Expr) Expr { return x.Div(x.MeanOver(c.week)) }))
	x := model.Set("x", []float64{4, 3, 2, 1})
	for _, data := range [][]model.Binding{{x}, {x, model.Set("week", []string{"3", "4"})}} {
		_, err := fit.Predict(predict.Options{}, data...)
		assert.ErrorContains(t, err, "pools over rows")
	}
	_, err := fit.Predict(predict.Options{}, x, model.Set("geo", []string{"c", "a"}))
	assert.NoError(t, err)
}

func TestAnArrayIsScoredByBlocksAndPredictedInThem(t *testing.T) {
	y := counting(8)
	fit := fitAt(newCube().sales(y, unchanged))
	for _, l := range []*predict.LogLikelihood{must.Get(fit.LogLikelihood()), must.Get(fit.LogLikelihood(model.Set("x", counting(4)), model.Set("y", y)))} {
		assert.Equal(t, "y[b,1,t]", l.Variables()[0].ElementName(5))
		for first := range y {
			for j, column := range readColumns(l, first, min(3, len(y)-first)) {
				assert.InDelta(t, distuv.UnitNormal.LogProb(y[first+j]-cubeMeans[first+j]), column[1], 1e-12)
			}
		}
	}
	p := must.Get(fit.Predict(predict.Options{}))
	predict.SetBlockValues(t, 1)
	for i, interval := range must.Get(p.Intervals(t.Context(), "y", 0.9)) {
		assert.Equal(t, cubeMeans[i], interval.MeanHigh)
	}
}

func TestLOOOfAnArrayLeavesOutItsMissingCells(t *testing.T) {
	c, y := newCube(), []float64{0.5, -1, 0.2, math.NaN(), 1, 0.3, -0.4, 0.8}
	c.Observe("y", dist.Normal(c.Param("mu", dist.Flat()), 1), y, c.geo, c.week, c.shop, model.ImputeMissing())
	fit := fitOf(c.Model)
	l, loo := must.Get(fit.LogLikelihood()), must.Get(fit.LOO(t.Context()))
	assert.Equal(t, []string{"a,1,s", "a,1,t", "a,2,s", "b,1,s", "b,1,t", "b,2,s", "b,2,t"}, l.Variables()[0].Dims[0].Labels)
	var family mctest.Family
	for i, known := range slices.DeleteFunc(y, math.IsNaN) {
		exact := distuv.Normal{Mu: (1.4 - known) / 6, Sigma: math.Sqrt(7.0 / 6)}.LogProb(known)
		weights := readColumns(l, i, 1)[0]
		for s := range weights {
			weights[s] = math.Exp(exact - weights[s])
		}
		family.Estimate("elpd", loo.Points[i], must.Get(diagnostics.MCSEMean(slices.Collect(slices.Chunk(weights, 1000)))), exact, 0)
	}
	assert.NoError(t, family.Err())
}

func TestAnArrayOfSeriesIsCarriedOn(t *testing.T) {
	var family mctest.Family
	y := slices.Concat(sales, mirrors, mirrors, sales)
	for _, labelled := range []bool{true, false} {
		c := newCube()
		time := model.Size(len(sales))
		var future []model.Binding
		steps := []string{"0", "1", "2"}
		if labelled {
			time, steps = c.Dim("day", []string{"1", "2", "3", "4", "5", "6", "7", "8"}), []string{"9", "10", "11"}
			future = append(future, model.Set("day", steps))
		}
		unit := c.Array("unit", []float64{1, 1}, c.shop)
		state := c.Param("state", dist.GaussianRandomWalk(0, unit, dist.Normal(0, 1)), c.geo, c.shop, time)
		c.Observe("y", dist.Normal(state, unit), y, c.geo, c.shop, time)
		tr := traceOf(fitOf(c.Model).Forecast(predict.Options{}, horizon, future...))
		for h, step := range steps {
			family.Trace(tr, fmt.Sprintf("y[a,t,%s]", step), kalman(mirrors, 1)[h])
			family.Trace(tr, fmt.Sprintf("y[b,t,%s]", step), kalman(sales, 1)[h])
		}
	}
	assert.NoError(t, family.Err())
}

func TestResponsesOfAnArrayGrowAlongTime(t *testing.T) {
	c := newCube()
	y := c.Array("sales", counting(8), c.geo, c.week, c.shop)
	c.ObserveExpr("y", dist.Normal(c.Param("base", dist.Normal(0, 1), c.geo), 1), y.Log())
	tr := traceOf(fitAt(c.Model).Forecast(predict.Options{}, 1, model.Set("week", []string{"3"})))
	assert.Equal(t, []float64{1, 1, 2, 2}, draws(t, tr, "y_mean")[1])

	c = newCube()
	c.Observe("y", dist.Normal(c.Param("base", dist.Normal(0, 1), c.geo), 1), counting(12), model.Size(3), c.geo, c.shop)
	assert.Equal(t, []float64{1, 1, 2, 2}, draws(t, traceOf(fitAt(c.Model).Forecast(predict.Options{}, 1)), "y_mean")[1])
}

func TestAnArrayIsSimulatedFromItsPrior(t *testing.T) {
	y := counting(8)
	y[5] = math.NaN()
	tr := must.Get(predict.Prior(t.Context(), newCube().sales(y, unchanged, model.ImputeMissing()), predict.Options{Draws: 4000}))
	var family mctest.Family
	for i := range y {
		x := float64(i/2 + 1)
		family.Trace(tr, tr.Variables()[2].ElementName(i), normal(0, 9*x*x+1))
	}
	assert.NoError(t, family.Err())
	require.Equal(t, must.Get(tr.Values("y[b,1,t]")), must.Get(tr.Values("y_missing[b,1,t]")))
}
