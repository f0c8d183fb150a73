package cli

import (
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/table"
)

func TestBarsAppearOnlyForASlowFit(t *testing.T) {
	drawn := func(wait time.Duration) (text string) {
		synctest.Test(t, func(*testing.T) {
			var screen strings.Builder
			report, erase := showProgress(&screen, mcmc.Options{Chains: 3, Draws: 1000}, nil)
			report(mcmc.Progress{Chain: 0, Draws: 100})
			report(mcmc.Progress{Chain: 1, Warming: true, Warmup: 40})
			time.Sleep(wait)
			report(mcmc.Progress{Chain: 0, Draws: 400, Divergences: 2})
			time.Sleep(wait / 5)
			erase()
			text = screen.String()
		})
		return text
	}
	assert.Empty(t, drawn(barDelay/2))
	assert.Regexp(t, `chain 0 \[=+> +\] 400/1000 draws, 2 divergent, 3s left\nchain 1 .* warming up, 40 iterations\nchain 2 .* waiting`, drawn(time.Second))
}

func TestPredictionsLineUp(t *testing.T) {
	rows, err := table.Read(strings.NewReader("shop\n京都\nNara\n"), table.Options{})
	require.NoError(t, err)
	var screen strings.Builder
	require.NoError(t, sheet{
		count: 2, headings: []string{"hdi_low", "hdi_high", "mean_low", "mean_high"},
		labels: append([]label{counter("line", rows.Line)}, inputLabels(rows.Columns(), func(row int) int { return row })...),
		figures: func(row int) []float64 {
			return [][]float64{{3, 14, 10.1234, 12.5}, {11, 20, math.NaN(), math.NaN()}}[row]
		},
	}.writeAligned(&screen))
	assert.Equal(t, ""+
		"line  shop  hdi_low  hdi_high  mean_low  mean_high\n"+
		"   2  京都        3        14     10.12      12.50\n"+
		"   3  Nara       11        20         -          -\n", screen.String())
}
