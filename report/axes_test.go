package report_test

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/report"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/stancsv"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// manyAxes has variables of three and four axes. The mean of each element is its column.
func manyAxes(t *testing.T) *trace.Trace {
	geo := trace.Dim{Name: "geo", Size: 2, Labels: []string{"east", "west"}}
	channel := trace.Dim{Name: "channel", Size: 2, Labels: []string{"tv", "web"}}
	recorder := must.Get(trace.NewRecorder(trace.Layout{Chains: 2, Draws: 100, HasStats: true, Variables: []trace.Variable{
		{Name: "lift", Dims: []trace.Dim{geo, {Name: "week", Size: 3}, channel}},
		{Name: "cross", Dims: []trace.Dim{geo, channel, {Size: 1}, channel}},
	}}))
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]float64, 12+8)
	for i := range 200 {
		for column := range values {
			values[column] = float64(column) + random.NormFloat64()/10
		}
		require.NoError(t, recorder.Chain(i%2).Append(values, nil, trace.Stats{Energy: random.Float64(), Divergent: i == 7}))
	}
	return recorder.Trace()
}

func TestManyAxesReadAlikeFromMemoryStoreAndStanCSV(t *testing.T) {
	tr := manyAxes(t)
	path := filepath.Join(t.TempDir(), "fit")
	require.NoError(t, store.Save(path, tr, store.Options{}))
	sources := []trace.Draws{tr, must.Get(store.Open(path)), must.Get(stancsv.ReadFiles(must.Get(stancsv.WriteFiles(path, tr))...))}

	outputs := make([][]string, len(sources))
	for i, draws := range sources {
		summary := diagnostics.Summarize(draws)
		for name, column := range map[string]float64{"lift[east,1,web]": 3, "lift[west,2,tv]": 10, "cross[west,tv,0,web]": 17} {
			row := must.Get(summary.Row(name))
			assert.Equal(t, name, row.Name)
			assert.InDelta(t, column, row.Mean, 0.05)
			assert.Equal(t, must.Get(tr.Values(name)), must.Get(draws.Values(name)))
		}
		// The values stand in for log likelihoods here, and are read by blocks that span both variables.
		loo := must.Get(diagnostics.LOO(t.Context(), draws, draws))
		assert.Equal(t, must.Get(diagnostics.LOO(t.Context(), tr, tr)).Points, loo.Points)

		const a, b = "lift[east,1,web]", "cross[west,tv,0,web]"
		for _, f := range []*plot.Figure{
			plot.Trace(draws, a), plot.Forest(draws), plot.Posterior(draws, "cross"), plot.Pairs(draws, a, b),
			plot.JointContour(draws, a, b), plot.PriorPosterior(draws, draws, b), plot.Energy(draws),
		} {
			var picture strings.Builder
			require.NoError(t, f.Write(&picture, plot.SVG))
			outputs[i] = append(outputs[i], picture.String())
		}
		var page strings.Builder
		require.NoError(t, report.Write(&page, draws, report.Options{}))
		assert.Contains(t, page.String(), b)
		outputs[i] = append(outputs[i], page.String())
		for k, output := range outputs[i] {
			assert.True(t, output == outputs[0][k], "output %d of source %d differs", k, i)
		}
	}
}

func TestModelOfThreeAxesIsStoredAndReported(t *testing.T) {
	m := model.New()
	geo := m.Dim("geo", []string{"east", "west"})
	week := m.Dim("week", []string{"w1", "w2", "w3"})
	channel := m.Dim("channel", []string{"tv", "web"})
	ys := []float64{0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22}
	lift := m.Param("lift", dist.Normal(m.Array("guess", make([]float64, len(ys)), geo, week, channel), 1), geo, week, channel)
	m.Observe("y", dist.Normal(lift, 1), ys, geo, week, channel)
	s := must.Get(mcmc.SampleTo(t.Context(), m, filepath.Join(t.TempDir(), "fit"), mcmc.Options{Chains: 2, Draws: 300}))

	for _, data := range [][]trace.Data{must.Get(s.Observed()), must.Get(s.Constant())} {
		require.Len(t, data, 1)
		assert.Equal(t, s.Variables()[0].Dims, data[0].Dims)
	}
	assert.Equal(t, ys, must.Get(s.Observed())[0].Values)
	// Each element's posterior is Normal(y/2, √½).
	row := must.Get(diagnostics.Summarize(s).Row("lift[west,w2,tv]"))
	assert.InDelta(t, ys[8]/2, row.Mean, 4*row.MCSEMean)
	var page strings.Builder
	require.NoError(t, report.Write(&page, s, report.Options{}))
	assert.Contains(t, page.String(), row.Name)
}
