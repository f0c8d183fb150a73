package mcmc_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

// With delayed entry the likelihood is a difference of two cumulative hazards. Given the mean, both grow
// without bound as the shape falls, until they swallow the other terms and leave a false peak.
func TestAPeakMadeByRoundingIsNotSampled(t *testing.T) {
	const rows, groups, trueShape = 200, 20, 1.5
	r := rand.New(rand.NewPCG(1, 2))
	var entries, times []float64
	var group []float64
	for i := range rows {
		entry := r.Float64()
		entries, group = append(entries, entry), append(group, float64(i%groups))
		times = append(times, 3*math.Pow(math.Pow(entry/3, trueShape)+r.ExpFloat64(), 1/trueShape))
	}
	m := model.New()
	shape := m.Param("shape", dist.LogNormal(0, 3))
	frailty := m.Param("frailty", dist.Normal(0, m.Param("spread", dist.HalfNormal(9))), model.Size(groups))
	logMean := m.Param("intercept", dist.Normal(1, 9)).Add(frailty.Gather(m.Data("group", group)))
	lifetime := dist.Weibull(shape, logMean.Sub(shape.Reciprocal().Shift(1).Lgamma()).Exp())
	m.Observe("time", dist.Truncated(lifetime, m.Data("entry", entries), math.Inf(1)), times)

	for seed := range uint64(30) {
		tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed, Draws: 200})
		require.NoError(t, err, "seed %d", seed)
		mean, sd := stat.MeanStdDev(must.Get(tr.Values("shape")), nil)
		require.InDelta(t, trueShape, mean, 4*sd, "seed %d", seed)
	}
}
