package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// Four sds hold all of seven calibrated estimates with probability above 0.999.
func TestRecoversThePopulation(t *testing.T) {
	if testing.Short() {
		t.Skip("a whole fit takes minutes under an emulator")
	}
	var out strings.Builder
	picture := filepath.Join(t.TempDir(), "picture.svg")
	summary, err := run(t.Context(), &out, mcmc.Options{Chains: 2, Draws: 400}, picture)
	require.NoError(t, err)
	require.Len(t, summary.Rows, len(truth))
	for _, row := range summary.Rows {
		assert.InDelta(t, truth[row.Name], row.Mean, 4*row.SD, row.Name)
	}
	assert.Regexp(t, `400 mg every 12 hours, passes 20 mg/L with probability 0\.\d\d\n`, out.String())
	assert.FileExists(t, picture)
}
