package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// assertCovers checks that the truth is within four posterior sds, which a few dozen
// calibrated posteriors all manage with probability above 0.998.
func assertCovers(t *testing.T, tr *trace.Trace, name string, truth float64) diagnostics.Row {
	t.Helper()
	chains, err := tr.Chains(name)
	require.NoError(t, err)
	row := diagnostics.Describe(chains)
	assert.InDelta(t, truth, row.Mean, 4*row.SD, name)
	return row
}

func TestRecoversTheTruth(t *testing.T) {
	tr, err := mcmc.Sample(t.Context(), rentModel(simulateFlats()), mcmc.Options{})
	require.NoError(t, err)
	assertCovers(t, tr, "sigma", trueSigma)
	sds := map[string]float64{}
	for i, name := range cityNames {
		sds[name] = assertCovers(t, tr, "level["+name+"]", trueLevels[i]).SD
		assertCovers(t, tr, "slope["+name+"]", trueSlopes[i])
	}
	assert.Less(t, 2*sds["Tokyo"], sds["Naha"], "60 flats should say more than 2")
	assert.Less(t, sds["Naha"], 0.25, "pooling should leave far less than the prior's sd of 1")
}

func TestPrintsEveryCity(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	assert.Contains(t, out.String(), "level[Tokyo]")
	assert.Regexp(t, `\nNaha +2 +4\.\d\d ± `, out.String())
}
