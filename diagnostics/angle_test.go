package diagnostics

import (
	"encoding/json"
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// The second column is the first, turned to lie across ±π.
func turned(by, offsetOfChain0 float64) *trace.Trace {
	return run{
		variables: []trace.Variable{{Name: "plain"}, {Name: "angle", Angle: true}}, coefficient: 0.5,
		spoil: func(chain, _ int, values []float64, _ *trace.Stats) {
			values[0] *= 0.08
			if chain == 0 {
				values[0] += offsetOfChain0
			}
			values[1] = math.Remainder(values[0]+by, 2*math.Pi)
		},
	}.trace()
}

func TestAnAngleHasNoSeam(t *testing.T) {
	for _, by := range []float64{3.134, -3.1, 0.5} {
		for _, offset := range []float64{0, 0.1} {
			s := Summarize(turned(by, offset))
			plain, angle := s.Rows[0], s.Rows[1]
			assert.InDelta(t, math.Remainder(plain.Mean+by, 2*math.Pi), angle.Mean, 1e-4) // they differ by skew·sd³/6
			assert.InDelta(t, plain.HDILow-plain.Mean, angle.HDILow-angle.Mean, 1e-4)
			assert.InDelta(t, plain.HDIHigh-plain.Mean, angle.HDIHigh-angle.Mean, 1e-4)
			assert.InEpsilon(t, plain.MCSEMean, angle.MCSEMean, 0.01) // and these by sd²
			assert.InEpsilonSlice(t, []float64{plain.SD, plain.BulkESS, plain.TailESS, plain.RHat},
				[]float64{angle.SD, angle.BulkESS, angle.TailESS, angle.RHat}, 1e-5) // rounding may break the tie about the median
		}
	}
}

func TestAnAngleWithNoDirectionHasAnUncertainMean(t *testing.T) {
	s := Summarize(run{
		variables: []trace.Variable{{Name: "angle", Angle: true}},
		spoil:     func(_, _ int, v []float64, _ *trace.Stats) { v[0] = math.Pi * math.Erf(v[0]/math.Sqrt2) },
	}.trace())
	assert.InDelta(t, math.Pi/math.Sqrt(3), s.Rows[0].SD, 0.06)
	assert.Greater(t, s.Rows[0].MCSEMean, 0.25) // 1/χ with 2 degrees of freedom
	assert.Empty(t, s.Findings)
}

func TestAnAngleStaysOneInAStoreAndInJSON(t *testing.T) {
	tr, path := turned(3.134, 0), filepath.Join(t.TempDir(), "fit")
	require.NoError(t, store.Save(path, tr, store.Options{}))
	want := Summarize(tr)
	assert.Equal(t, want.Rows, must.Get(SummarizeStore(must.Get(store.Open(path)))).Rows)
	var back Summary
	require.NoError(t, json.Unmarshal(must.Get(json.Marshal(want)), &back))
	assert.Equal(t, want.Rows, back.Rows)
	assert.Contains(t, back.String(), "(angle)")
}

func TestUnwrapLeavesUndefinedAnglesAlone(t *testing.T) {
	angles := []float64{3, -3, math.Inf(1)}
	assert.True(t, math.IsNaN(draws.Unwrap(angles)))
	assert.Equal(t, []float64{3, -3, math.Inf(1)}, angles)
}
