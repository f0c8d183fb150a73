// Package tracetest makes and compares traces for tests of the ways to keep them.
package tracetest

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/trace"
)

// Cities labels a dimension of [Variables].
var Cities = trace.Dim{Name: "city", Size: 3, Labels: []string{"Kyoto", "Paris, TX", "東京"}}

// Variables returns variables of every rank, with and without labels.
func Variables() []trace.Variable {
	return []trace.Variable{
		{Name: "sigma"},
		{Name: "level", Dims: []trace.Dim{Cities}},
		{Name: "effect", Dims: []trace.Dim{Cities, {Size: 2}}},
		{Name: "cube", Role: trace.Derived, Dims: []trace.Dim{{Size: 2}, {Size: 3}, {Size: 2}}},
		{Name: "切片"},
		{Name: "a/b", Role: trace.Derived},
	}
}

// Value is what [Fill] records. It needs every digit, says where it belongs, and
// is the same on every processor.
func Value(chain, draw, column int) float64 {
	return float64(3*(1_000_000*chain+1000*draw+column)+1) / 3
}

// Draw returns the draw that [Fill] records.
func Draw(layout trace.Layout, chain, draw int) trace.Draw {
	width, _ := layout.Width() // A bad layout fails when it is recorded.
	row := make([]float64, width+len(layout.Priors))
	for j := range row {
		row[j] = Value(chain, draw, j)
	}
	stat := func(k int) float64 { return -Value(chain, draw, k) }
	stats := trace.Stats{
		LogDensity: stat(0), LogLikelihood: stat(1), Energy: stat(2), AcceptRate: stat(3), StepSize: -Value(chain, 0, 0),
		Steps: draw % 300, TreeDepth: draw % 5, Divergent: draw%7 == 3, MaxDepthHit: draw%5 == 4,
	}
	return trace.Draw{Values: row[:width], LogPriors: row[width:], Stats: stats}
}

// Layout returns that of a sampler's trace of [Variables].
func Layout(chains, draws int) trace.Layout {
	return trace.Layout{
		Variables: Variables(), Chains: chains, Draws: draws, HasStats: true,
		Priors: []trace.Prior{
			{Name: "sigma", SD: []float64{0.1}},
			{Name: "level", SD: []float64{2, math.NaN(), 3}, Family: "StudentT", Location: []float64{0, 1, 2}, NonCentred: true},
		},
	}
}

// Fill returns a trace with chains of the given lengths.
func Fill(t testing.TB, layout trace.Layout, lengths ...int) *trace.Trace {
	t.Helper()
	recorder, err := trace.NewRecorder(layout)
	require.NoError(t, err)
	for c, n := range lengths {
		for i := range n {
			d := Draw(layout, c, i)
			require.NoError(t, recorder.Chain(c).Append(d.Values, d.LogPriors, d.Stats))
		}
		recorder.Chain(c).SetWork(trace.Work{WarmupIterations: 100 + c, WarmupGradients: 700, SamplingGradients: 3 * n})
	}
	return recorder.Trace()
}

// Bits returns every number of a chain as its bits, so that NaN equals itself
// and 0 differs from -0.
func Bits(t testing.TB, source trace.Source, chain int) []uint64 {
	t.Helper()
	bits := []uint64{}
	add := func(values ...float64) {
		for _, v := range values {
			bits = append(bits, math.Float64bits(v))
		}
	}
	flags := map[bool]float64{true: 1}
	require.NoError(t, source.EachDraw(chain, func(d trace.Draw) error {
		s := d.Stats
		add(d.Values...)
		add(d.LogPriors...)
		add(s.LogDensity, s.LogLikelihood, s.Energy, s.AcceptRate, s.StepSize,
			float64(s.Steps), float64(s.TreeDepth), flags[s.Divergent], flags[s.MaxDepthHit])
		return nil
	}))
	return bits
}

// RequireSame fails the test unless two traces are alike in every way, bit for bit.
func RequireSame(t testing.TB, want, got trace.Source) {
	t.Helper()
	require.Equal(t, fmt.Sprintf("%+v", want.Variables()), fmt.Sprintf("%+v", got.Variables()))
	require.Equal(t, fmt.Sprint(want.Priors()), fmt.Sprint(got.Priors()))
	require.Equal(t, want.Lengths(), got.Lengths())
	require.Equal(t, want.Work(), got.Work())
	require.Equal(t, want.Incomplete(), got.Incomplete(), "incomplete")
	require.Equal(t, want.HasStats(), got.HasStats(), "has statistics")
	for c := range want.Lengths() {
		require.True(t, slices.Equal(Bits(t, want, c), Bits(t, got, c)), "the draws of chain %d differ", c)
	}
}
