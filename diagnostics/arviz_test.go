package diagnostics

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/inference/verdict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// arvizCase is an entry of testdata/arviz.json, made by arviz_reference.py.
type arvizCase struct {
	Name     string
	Chains   [][]float64
	Mean, SD float64
	HDI94    [2]float64 `json:"hdi_94"`
	HDI50    [2]float64 `json:"hdi_50"`
	MCSEMean float64    `json:"mcse_mean"`
	MCSESD   float64    `json:"mcse_sd"`
	BulkESS  float64    `json:"ess_bulk"`
	TailESS  float64    `json:"ess_tail"`
	RHat     float64    `json:"r_hat"`
	BFMI     []float64
}

func forEachArviZCase(t *testing.T, test func(*testing.T, arvizCase)) {
	data, err := os.ReadFile("testdata/arviz.json")
	require.NoError(t, err)
	var cases []arvizCase
	require.NoError(t, json.Unmarshal(data, &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) { test(t, c) })
	}
}

func assertMatches(t *testing.T, want, got float64, figure string) {
	t.Helper()
	assert.InDelta(t, want, got, 1e-8*math.Abs(want), figure)
}

func TestFunctionsMatchArviZ(t *testing.T) {
	forEachArviZCase(t, func(t *testing.T, c arvizCase) {
		for name, figure := range map[string]struct {
			compute func([][]float64) (float64, error)
			want    float64
		}{
			"R-hat":        {RHat, c.RHat},
			"bulk ESS":     {BulkESS, c.BulkESS},
			"tail ESS":     {TailESS, c.TailESS},
			"MCSE of mean": {MCSEMean, c.MCSEMean},
			"MCSE of sd":   {MCSESD, c.MCSESD},
		} {
			got, err := figure.compute(c.Chains)
			require.NoError(t, err)
			assertMatches(t, figure.want, got, name)
		}
		for mass, want := range map[float64][2]float64{0.94: c.HDI94, 0.5: c.HDI50} {
			low, high, err := HDI(slices.Concat(c.Chains...), mass)
			require.NoError(t, err)
			assert.Equal(t, want, [2]float64{low, high})
		}
		for i, chain := range c.Chains {
			got, err := BFMI(chain)
			require.NoError(t, err)
			assertMatches(t, c.BFMI[i], got, "E-BFMI")
		}
	})
}

func TestSummaryAndCheckMatchArviZ(t *testing.T) {
	forEachArviZCase(t, func(t *testing.T, c arvizCase) {
		// The second column finds the workspace as the first left it.
		tr, err := trace.FromChains(map[string][][]float64{"a": c.Chains, "b": c.Chains})
		require.NoError(t, err)
		row, err := Summarize(tr).Row("b")
		require.NoError(t, err)
		assertMatches(t, c.Mean, row.Mean, "mean")
		assertMatches(t, c.SD, row.SD, "sd")
		assertMatches(t, c.MCSEMean, row.MCSEMean, "MCSE of mean")
		assertMatches(t, c.MCSESD, row.MCSESD, "MCSE of sd")
		assertMatches(t, c.BulkESS, row.BulkESS, "bulk ESS")
		assertMatches(t, c.TailESS, row.TailESS, "tail ESS")
		assertMatches(t, c.RHat, row.RHat, "R-hat")
		assert.Equal(t, c.HDI94, [2]float64{row.HDILow, row.HDIHigh})

		v, err := verdict.Judge(tr, verdict.Known{}, 1)
		require.NoError(t, err)
		if v.ESS > 0 && !v.Broken {
			assertMatches(t, min(c.BulkESS, c.TailESS), v.ESS, "the check's ESS")
		}
	})
}
