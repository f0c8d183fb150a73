package mcmc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// Only a start that is far out, on the right side, finds the mass.
func TestAChainThatRunsApartIsSeldomStranded(t *testing.T) {
	m := separateModes(1, mode{0, 1, -80}, mode{30, 1, 0})
	stranded := func(apart bool) (count int) {
		for chain := range 40 {
			tr, _ := mcmc.Sample(t.Context(), m, mcmc.Options{Chains: 1, FirstChain: chain, Draws: 1, Apart: apart})
			x, err := tr.Values("x[0]")
			require.NoError(t, err)
			if x[0] < 15 {
				count++
			}
		}
		return count
	}
	assert.Less(t, stranded(true), stranded(false))
}

func TestFirstChainPicksTheSameChainsAsALargerRun(t *testing.T) {
	m := separateModes(2, mode{0, 1, 0})
	all, errAll := inMemory(t, m, mcmc.Options{Draws: 200}).Values("x[0]")
	last, errLast := inMemory(t, m, mcmc.Options{Draws: 200, Chains: 2, FirstChain: 2}).Values("x[0]")
	require.NoError(t, errAll)
	require.NoError(t, errLast)
	assert.Equal(t, all[400:], last)
}

func TestMaxWarmupCutsOnlyALongerWarmup(t *testing.T) {
	m := separateModes(2, mode{0, 1, 0})
	warmup := func(most int) int {
		tr, _ := mcmc.Sample(t.Context(), m, mcmc.Options{Chains: 1, Draws: 1, MaxWarmup: most})
		return tr.Work()[0].WarmupIterations
	}
	needed := warmup(0)
	assert.Equal(t, needed, warmup(1000))
	for most := 1; most < needed; most += 7 {
		assert.LessOrEqual(t, warmup(most), most)
	}
	_, err := mcmc.Options{Warmup: 10, MaxWarmup: 20}.Resolved()
	assert.ErrorContains(t, err, "MaxWarmup")
}
