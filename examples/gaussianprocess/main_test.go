package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

func TestBandCoversTheCurveAndWidensAwayFromData(t *testing.T) {
	tr, err := mcmc.Sample(t.Context(), curveModel(simulate()), mcmc.Options{Draws: 500, Chains: 2})
	require.NoError(t, err)
	truth := map[string]float64{"noise": trueNoise}
	for i, x := range grid {
		truth[fmt.Sprintf("curve[%d]", i)] = trueCurve(x)
	}
	summary, sd := diagnostics.Summarize(tr), map[string]float64{}
	for name, want := range truth {
		row, err := summary.Row(name)
		require.NoError(t, err)
		assert.InDelta(t, want, row.Mean, 4*row.SD, name)
		sd[name] = row.SD
	}
	assert.Less(t, sd["curve[2]"], trueNoise)
	assert.IsIncreasing(t, []float64{sd["curve[2]"], sd["curve[5]"], sd["curve[12]"]})
}

func TestPrintsTheCurve(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	assert.Regexp(t, `\n +2 +1\.18 +\d\.\d\d +\S+ to +\S+\n`, out.String())
}
