package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

func exactPosterior(page int) distuv.Beta {
	return distuv.Beta{Alpha: 1 + buyers[page], Beta: 1 + visitors[page] - buyers[page]}
}

// exactBest integrates one page's density times the others' distribution functions.
func exactBest(page int) float64 {
	return quad.Fixed(func(rate float64) float64 {
		density := exactPosterior(page).Prob(rate)
		for other := range pages {
			if other != page {
				density *= exactPosterior(other).CDF(rate)
			}
		}
		return density
	}, 0, 0.25, 200, nil, 0)
}

func TestAgreesWithTheBetaPosterior(t *testing.T) {
	tr, err := mcmc.Sample(t.Context(), experiment(), mcmc.Options{Draws: 4000})
	require.NoError(t, err)
	draws, err := tr.Draws("rate")
	require.NoError(t, err)
	best, _ := compare(draws)

	var family mctest.Family
	for i, page := range pages {
		family.Trace(tr, "rate["+page+"]", mctest.Reference{Mean: exactPosterior(i).Mean(), SD: exactPosterior(i).StdDev()})
		wins := make([]float64, len(draws))
		for d, rates := range draws {
			if rates[i] == slices.Max(rates) {
				wins[d] = 1
			}
		}
		mcse, err := diagnostics.MCSEMean(slices.Collect(slices.Chunk(wins, tr.Lengths()[0])))
		require.NoError(t, err)
		family.Estimate("P(best) of "+page, best[i], mcse, exactBest(i), 0)
	}
	assert.NoError(t, family.Err())
}

func TestPrintsEveryPage(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	assert.Regexp(t, `(?s)P\(best\).*\nA +0\.04.*\nB +0\.06.*\nC +0\.05`, out.String())
}
