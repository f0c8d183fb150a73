package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/mcmc"
)

func TestASmallMarketRecoversItsTruth(t *testing.T) {
	if testing.Short() {
		t.Skip("a whole fit takes minutes under an emulator")
	}
	var out strings.Builder
	picture := filepath.Join(t.TempDir(), "marketing.svg")
	require.NoError(t, run(t.Context(), &out, simulateMarket(4, 52), mcmc.Options{Chains: 2, Draws: 500}, picture))
	assert.FileExists(t, picture)
	_, table, _ := strings.Cut(out.String(), "true\n")
	require.Equal(t, 21, strings.Count(table, "\n"))
	for line := range strings.Lines(table) {
		var name string
		var mean, sd, ess, truth float64
		_, err := fmt.Sscan(line, &name, &mean, &sd, &ess, &truth)
		require.NoError(t, err)
		assert.InDelta(t, truth, mean, 4*sd, name)
	}
}
