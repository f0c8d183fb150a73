package check

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
)

func TestAResponseHasItsIntervalOfTheDistributionFunction(t *testing.T) {
	counts, times, infinity := distuv.Poisson{Lambda: 3}.CDF, distuv.Exponential{Rate: 1}.CDF, math.Inf(1)
	for i, c := range []struct {
		d            dist.Distribution
		y, low, high float64
	}{
		{dist.Exponential(1), 2, times(2), times(2)},
		{dist.Poisson(3), 0, 0, counts(0)},
		{dist.Poisson(3), 7, counts(6), counts(7)},
		{dist.Bernoulli(0.2), 1, 0.8, 1},
		{dist.Categorical([]float64{0.2, 0.3, 0.5}), 1, 0.2, 0.5},
		{dist.ZeroInflated(0.6, dist.Exponential(1)), 0, 0, 0.4},
		{dist.ZeroInflated(0.6, dist.Exponential(1)), 1, 0.4 + 0.6*times(1), 0.4 + 0.6*times(1)},
		{dist.Truncated(dist.Poisson(3), 1, infinity), 1, 0, (counts(1) - counts(0)) / (1 - counts(0))},
		{dist.Censored(dist.Exponential(1), 0.5, 2), 2, times(2), 1},
		{dist.RightCensored(dist.Exponential(1), 1), 2, times(2), 1},
		{dist.RightCensored(dist.Poisson(3), 1), 2, counts(1), 1},
		{dist.RightCensored(dist.Exponential(1), 0), 2, times(2), times(2)},
		{dist.LeftCensored(dist.Exponential(1), 1), 2, 0, times(2)},
		{dist.IntervalCensored(dist.Exponential(1), 1, 3), 1, times(1), times(3)},
	} {
		got := intervalOf(t, c.d, c.y)
		assert.InDeltaSlice(t, []float64{c.low, c.high}, []float64{distuv.UnitNormal.CDF(got.low), distuv.UnitNormal.CDF(got.high)}, 1e-12, i)
	}
	for _, far := range []float64{-300, 300} {
		assert.InDelta(t, far, intervalOf(t, dist.Normal(0, 1), far).low, 1e-9)
	}
}

func intervalOf(t *testing.T, d dist.Distribution, y float64) interval {
	atMost, above, mass := families.Bracket(d, autodiff.Const([]float64{y}))
	logs, err := autodiff.Concat(atMost, above, mass).Eval()
	require.NoError(t, err)
	return bracket{logs[0], logs[1], logs[2]}.interval()
}

func TestALatentNormalIsRecoveredFromCoarseIntervals(t *testing.T) {
	const rows, mean, sd = 20_000, 0.5, 2
	var intervals []interval
	for _, z := range generate(rows, normals) {
		switch z = mean + sd*z; {
		case z < -1:
			intervals = append(intervals, interval{math.Inf(-1), -1})
		case z < 2:
			intervals = append(intervals, interval{math.Floor(z), math.Floor(z) + 1})
		default:
			intervals = append(intervals, interval{z, z})
		}
	}
	n, _ := fitLatent(runsOf(intervals), true)
	assert.InDeltaSlice(t, []float64{mean, sd}, []float64{n.shift / n.precision, 1 / n.precision}, 4*sd/math.Sqrt(rows))
}

func TestTheScoresOfShapeAreStandardNormal(t *testing.T) {
	const samples, rows = 10_000, 30
	r, z := rand.New(rand.NewPCG(1, 2)), make([]float64, rows)
	var skews, heavy []float64
	for range samples {
		for i := range z {
			z[i] = r.NormFloat64()
		}
		skew, kurtosis := shapeOf(z)
		skews = append(skews, skewScore(skew, rows))
		heavy = append(heavy, 0)
		if kurtosisScore(kurtosis, rows) > distuv.UnitNormal.Quantile(0.99) {
			heavy[len(heavy)-1] = 1
		}
	}
	assert.InDelta(t, 1, stat.StdDev(skews, nil), 4/math.Sqrt(2*samples))
	assert.InDelta(t, 0.01, stat.Mean(heavy, nil), 4*math.Sqrt(0.01/samples))
}
