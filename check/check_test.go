package check

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
)

func fitted(t *testing.T, m *model.Model) *predict.Fit {
	t.Helper()
	draws, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: 1, Chains: 2, Draws: 500})
	require.NoError(t, err)
	fit, err := predict.NewFit(m, draws)
	require.NoError(t, err)
	return fit
}

func checked(t *testing.T, m *model.Model, predictors ...Predictor) *Result {
	t.Helper()
	result, err := Run(t.Context(), fitted(t, m), Options{Predictors: predictors})
	require.NoError(t, err)
	return result
}

func generate(rows int, value func(r *rand.Rand, row int) float64) []float64 {
	r, values := rand.New(rand.NewPCG(uint64(rows), 1)), make([]float64, rows)
	for row := range values {
		values[row] = value(r, row)
	}
	return values
}

func normals(r *rand.Rand, _ int) float64 { return r.NormFloat64() }

func onlyFault(t *testing.T, r *Result) Fault {
	t.Helper()
	require.Len(t, r.Findings, 1)
	assert.Equal(t, diagnostics.PoorFit, r.Findings[0].Kind)
	return r.Observations[0].Faults[0]
}

func TestColumnsOfAMatrixArePredictors(t *testing.T) {
	x := mat.NewDense(80, 2, generate(160, normals))
	y := generate(80, func(r *rand.Rand, i int) float64 { return x.At(i, 0) + math.Abs(x.At(i, 1)) + r.NormFloat64()/4 })
	m := model.New()
	mean := m.Matrix("X", x).MatMul(m.Param("b", dist.Normal(0, 5), model.Size(2))).Add(m.Param("a", dist.Normal(0, 5)))
	m.Observe("y", dist.Normal(mean, m.Param("sigma", dist.HalfNormal(5))), y)
	f := onlyFault(t, checked(t, m))
	assert.Equal(t, []any{Curvature, "column 1 of X"}, []any{f.Kind, f.Predictor})
}

func TestTheCallerMayNameOtherPredictors(t *testing.T) {
	site := Predictor{Name: "site", Values: generate(90, func(_ *rand.Rand, i int) float64 { return float64(i % 2) }), Levels: []string{"north", "south"}}
	m := model.New()
	m.Observe("y", dist.Normal(m.Param("mu", dist.Normal(0, 5)), m.Param("sigma", dist.HalfNormal(5))),
		generate(90, func(r *rand.Rand, i int) float64 { return r.NormFloat64() * (1 + 2*site.Values[i]) }))
	result := checked(t, m, site)
	assert.InDelta(t, math.Log(3), math.Log(onlyFault(t, result).Size), 3/math.Sqrt(45))
	assert.Contains(t, result.Findings[0].Message, "where site is south as where it is north")

	fit := fitted(t, m)
	for want, p := range map[string]Predictor{
		"no observation has as many": {Name: "x", Values: []float64{1, 2}},
		"value 0 is NaN":             {Name: "x", Values: []float64{math.NaN()}},
		"one of 1 levels":            {Name: "x", Values: site.Values, Levels: []string{"one"}},
		"has no name":                {Values: site.Values},
	} {
		_, err := Run(t.Context(), fit, Options{Predictors: []Predictor{p}})
		assert.ErrorContains(t, err, want)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, err := Run(stopped, fit, Options{})
	require.ErrorIs(t, err, context.Canceled)
	_, err = Run(t.Context(), nil, Options{})
	assert.Error(t, err)
}

func TestObservationsFromALoopAreTakenTogether(t *testing.T) {
	m := model.New()
	mu, sigma := m.Param("mu", dist.Normal(0, 5)), m.Param("sigma", dist.HalfNormal(5))
	y := generate(40, normals)
	y[17] = 15
	for i := range 20 {
		m.Observe(fmt.Sprint("y", i), dist.Normal(mu, sigma), y[2*i:][:2])
	}
	result := checked(t, m)
	assert.Equal(t, []int{17}, onlyFault(t, result).Rows)
	assert.Contains(t, result.Findings[0].Message, "in y0 and 19 like it: y8[1] lies")
}

func TestAMatrixWithMissingResponses(t *testing.T) {
	y := generate(60, func(r *rand.Rand, i int) float64 { return float64(10*(i%3)) + r.NormFloat64() })
	y[4], y[31] = math.NaN(), 30
	m := model.New()
	responses := mat.NewDense(20, 3, y)
	mu := m.Param("mu", dist.Normal(0, 30), model.Size(3)).ExpandRows(autodiff.Const(0).Broadcast(20))
	m.ObserveMatrix("y", dist.Normal(mu, m.Param("sigma", dist.HalfNormal(5))), responses, model.ImputeMissing())
	result := checked(t, m)
	assert.Contains(t, result.Findings[0].Message, "An outlier in y: y[10,1] lies")
	assert.Len(t, result.Observations[0].Points, 59)
}

func TestAFamilyWithOnlyDrawsIsSimulated(t *testing.T) {
	unitNormal := &dist.Family{
		Name: "UnitNormal", Params: []dist.Param{{Name: "mu"}},
		LogDensity: func(x dist.Expr, p []dist.Expr) dist.Expr { return x.Sub(p[0]).Square().Scale(-0.5) },
		Draw:       func(r *rand.Rand, p []float64) float64 { return p[0] + r.NormFloat64() },
	}
	for _, sd := range []float64{1, 2} {
		m := model.New()
		m.Observe("y", unitNormal.New(m.Param("mu", dist.Normal(0, 5))), generate(200, func(r *rand.Rand, _ int) float64 { return sd * r.NormFloat64() }))
		result := checked(t, m)
		assert.Contains(t, result.AddTo(diagnostics.Summary{}).Verdict(), "Could not look for outliers in y: UnitNormal has no distribution function.")
		assert.Nil(t, result.Observations[0].R2)
		if sd == 1 {
			assert.Empty(t, result.Findings)
		} else {
			assert.InDelta(t, 4, onlyFault(t, result).Size, 3*4*math.Sqrt(2.0/200))
		}
	}
}

func TestWhatCannotBeCheckedIsSaid(t *testing.T) {
	m := model.New()
	sigma := m.Param("sigma", dist.HalfNormal(5))
	m.Observe("walk", dist.GaussianRandomWalk(0, sigma, dist.Normal(0, 9)), generate(20, normals))
	m.Observe("few", dist.Normal(0, sigma), []float64{1, 2})
	m.AddLogLikelihood("term", sigma.Neg())
	assert.Equal(t, "No problems found in the sampling. The fit to the data was not checked. "+
		"Could not check walk: GaussianRandomWalk ties its values together. Could not check few: it has fewer than 8 rows. "+
		"Could not check term: a log-likelihood term has no distribution.", checked(t, m).AddTo(diagnostics.Summary{}).Verdict())
}

// With a known sd and a flat prior, the slope is normal about its least-squares value, and R² is a function of it.
func TestR2MatchesQuadrature(t *testing.T) {
	for _, rows := range []int{30, 40_000} {
		x := generate(rows, func(r *rand.Rand, _ int) float64 { return 4*r.Float64() - 2 })
		y := generate(rows+1, func(r *rand.Rand, i int) float64 { return x[i%rows] + r.NormFloat64() })[:rows]
		m := model.New()
		m.Observe("y", dist.Normal(m.Param("b", dist.Flat()).Mul(m.Data("x", x)).Add(m.Param("a", dist.Flat())), 1), y)
		got := checked(t, m).Observations[0].R2

		xx, xy, yy := stat.Variance(x, nil), stat.Covariance(x, y, nil), stat.Variance(y, nil)
		slope := distuv.Normal{Mu: xy / xx, Sigma: 1 / math.Sqrt(xx*float64(rows-1))}
		want := make([]float64, 2000)
		for k := range want {
			b := slope.Quantile((float64(k) + 0.5) / float64(len(want)))
			want[k] = b * b * xx / (2*b*b*xx - 2*b*xy + yy)
		}
		mean, sd := stat.MeanStdDev(want, nil)
		mcse := sd / math.Sqrt(float64(len(got.Draws))/2)
		assert.InDelta(t, mean, got.Mean, 4*mcse)
		assert.InDelta(t, sd, got.SD, 4*mcse)
		wantLow, wantHigh, _ := diagnostics.HDI(want, 0.8)
		low, high := got.Interval(0.8)
		assert.InDeltaSlice(t, []float64{wantLow, wantHigh}, []float64{low, high}, 8*mcse)
	}
}
