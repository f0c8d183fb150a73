package predict_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func readColumns(l *predict.LogLikelihood, first, count int) [][]float64 {
	columns := make([][]float64, count)
	for j := range columns {
		columns[j] = make([]float64, l.Len())
	}
	must.Get(0, l.ReadColumns(columns, first))
	return columns
}

func TestLOOMatchesExactLeaveOneOut(t *testing.T) {
	fit := fitOf(line(lineX, lineY))
	loo := must.Get(fit.LOO(t.Context()))
	assert.Empty(t, loo.Findings)
	var family mctest.Family
	for i, column := range readColumns(must.Get(fit.LogLikelihood()), 0, len(lineY)) {
		without := func(x []float64) []float64 { return slices.Delete(slices.Clone(x), i, i+1) }
		mean, variance := exactLine(without(lineX), without(lineY), lineX[i])
		exact := distuv.Normal{Mu: mean, Sigma: math.Sqrt(variance + 1)}.LogProb(lineY[i])
		// The estimate is minus the log of the mean weight, so it has that mean's relative error.
		for s := range column {
			column[s] = math.Exp(exact - column[s])
		}
		family.Estimate("elpd", loo.Points[i], must.Get(diagnostics.MCSEMean(slices.Collect(slices.Chunk(column, 1000)))), exact, 0)
	}
	assert.NoError(t, family.Err())
}

func TestPointsAreWeightedAndMissingOnesLeftOut(t *testing.T) {
	x, y, weights := []float64{0, 1, 2, 3, 4}, []float64{1, math.NaN(), 2, 99, 5}, []float64{1, 1, 2, 0, 0.5}
	m := line(x, y, model.Weights(weights), model.ImputeMissing())
	tr := sample(m)
	fit := must.Get(predict.NewFit(m, tr))
	a, b := must.Get(tr.Values("a")), must.Get(tr.Values("b"))
	l := must.Get(fit.LogLikelihood())
	require.Equal(t, []string{"0", "2", "4"}, l.Variables()[0].Dims[0].Labels)
	for j, row := range []int{0, 2, 4} {
		for s, got := range readColumns(l, j, 1)[0] {
			require.InDelta(t, weights[row]*distuv.UnitNormal.LogProb(y[row]-a[s]-b[s]*x[row]), got, 1e-10)
		}
	}
	assert.Len(t, draws(t, traceOf(fit.Predict(predict.Options{})), "y")[0], len(y), "every row is simulated")
}

func TestHeldOutRowsAreScored(t *testing.T) {
	m := groups(true)
	tr := sample(m)
	fit := must.Get(predict.NewFit(m, tr))
	scores := readColumns(must.Get(fit.LogLikelihood(model.Set("group_of", []int{1}), model.Set("y", []int{4}))), 0, 1)[0]
	for s, level := range must.Get(tr.Values("level[b]")) {
		require.InDelta(t, distuv.UnitNormal.LogProb(4-level), scores[s], 1e-10)
	}
	_, err := fit.LogLikelihood(model.Set("group", []string{"c", "b", "a"}))
	assert.ErrorContains(t, err, "keep the fitted labels")
}

// Cutting the data down to a block is right only for some of these terms.
func TestAnyBlockIsThatPartOfTheWhole(t *testing.T) {
	m := model.New()
	x, b, group := m.Data("x", lineX), m.Param("b", dist.Normal(0, 1)), m.Dim("group", []string{"a", "b"})
	level := m.Param("level", dist.Normal(0, 1), group)
	pairs := mat.NewDense(5, 2, lineY)
	m.Observe("plain", dist.Normal(b.Mul(x).Add(level.Gather(m.Index("of", group, []int{0, 1, 0, 1, 1, 1, 0, 0, 1, 0}))), 1), lineY)
	m.Observe("centred", dist.Normal(b.Mul(x.Sub(x.Mean())), 1), lineY)
	m.Observe("running", dist.Normal(b.Mul(x).CumSum(), 1), lineY)
	m.Observe("unnamed data", dist.Normal(b.Mul(autodiff.Const(lineX)), 1), lineY)
	m.ObserveMatrix("cells", dist.Normal(b, 1), pairs)
	m.ObserveMatrix("pairs", dist.MvNormal(level, autodiff.Const([]float64{1, 2}).Diag()), pairs)
	m.Observe("series", dist.AR(0, b, 1, dist.Normal(0, 1)), lineY)
	m.AddLogLikelihood("term", b.Sub(x).Square().Neg())
	l := must.Get(roughFit(m).LogLikelihood())
	var whole [][]float64
	require.NoError(t, l.EachDraw(0, func(d trace.Draw) error {
		whole = append(whole, slices.Clone(d.Values))
		return nil
	}))
	const points = 66
	require.Len(t, whole[0], points)
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.IntRange(0, points).Draw(t, "first")
		for j, column := range readColumns(l, first, rapid.IntRange(0, points-first).Draw(t, "count")) {
			for s, got := range column {
				if want := whole[s][first+j]; !scalar.EqualWithinAbsOrRel(got, want, 1e-10, 1e-10) {
					t.Fatalf("point %d, draw %d: got %v, want %v", first+j, s, got, want)
				}
			}
		}
	})
	assert.Error(t, l.ReadColumns(make([][]float64, 1), 0))
}

func TestModelsThatLeaveOutOtherRowsAreNotCompared(t *testing.T) {
	without := func(row int) diagnostics.ELPD {
		weights := slices.Repeat([]float64{1}, len(lineY))
		weights[row] = 0
		return must.Get(roughFit(line(lineX, lineY, model.Weights(weights))).LOO(t.Context()))
	}
	_, err := diagnostics.Compare(map[string]diagnostics.ELPD{"a": without(0), "b": without(9)})
	assert.ErrorContains(t, err, "the same rows")
	_, err = diagnostics.Compare(map[string]diagnostics.ELPD{"a": without(0), "b": without(0)})
	assert.NoError(t, err)
}
