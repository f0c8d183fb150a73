package diagnostics_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/stream"
	"github.com/kurumi-mcmc/kurumi/trace"
)

var tallied = []trace.Variable{{Name: "a"}, {Name: "b"}, {Name: "derived", Role: trace.Derived}, {Name: "simulated", Role: trace.Simulated}}

// judgeBothWays lets spoil change draws that are otherwise standard normal.
func judgeBothWays(t require.TestingT, seed uint64, chains, draws int, spoil func(chain, draw int, values []float64) (divergent bool)) (plainly bool, verdict error) {
	recorder, err := trace.NewRecorder(trace.Layout{Variables: tallied, Chains: chains, Draws: draws, HasStats: true})
	require.NoError(t, err)
	random, tallies := stream.New(seed, 0), make([]*diagnostics.Tally, chains)
	for c := range tallies {
		tallies[c] = diagnostics.NewTally(draws)
		for i := range draws {
			values := []float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
			divergent := spoil(c, i, values)
			tallies[c].Add(values, divergent)
			require.NoError(t, recorder.Chain(c).Append(values, nil, trace.Stats{Divergent: divergent}))
		}
	}
	return diagnostics.PlainlySound(tallied, tallies), diagnostics.Check(recorder.Trace())
}

func TestTallyAgreesWithCheck(t *testing.T) {
	for name, c := range map[string]struct {
		sound bool
		spoil func(chain, draw int, values []float64)
	}{
		"as drawn":      {true, func(int, int, []float64) {}},
		"far from zero": {true, func(_, _ int, v []float64) { v[0] += 1e12 }},
		"a constant":    {true, func(_, _ int, v []float64) { v[1] = 0.1 }},
		"derived apart": {true, func(c, _ int, v []float64) { v[2] += float64(9 * c) }},
		"apart, with a huge middle draw": {false, func(c, i int, v []float64) {
			if v[1] += float64(c); i == 50 {
				v[1] = 1e30
			}
		}},
		"chains apart":           {false, func(c, _ int, v []float64) { v[1] += float64(c) }},
		"a drift":                {false, func(_, i int, v []float64) { v[0] += float64(i) / 20 }},
		"tiny and apart":         {false, func(c, _ int, v []float64) { v[0] = 1e-170 * (v[0] + float64(c)) }},
		"stuck apart":            {false, func(c, _ int, v []float64) { v[1] = float64(c) }},
		"a frozen chain":         {false, func(c, _ int, v []float64) { v[0], v[1] = v[0]*float64(c), v[1]*float64(c) }},
		"NaN at first":           {false, func(_, i int, v []float64) { v[2] = 0 / float64(i) }},
		"infinite in the middle": {false, func(_, i int, v []float64) { v[2] /= float64(i - 50) }},
	} {
		plainly, verdict := judgeBothWays(t, 1, 3, 101, func(chain, draw int, v []float64) bool {
			c.spoil(chain, draw, v)
			return false
		})
		assert.Equal(t, c.sound, plainly, name)
		assert.Equal(t, c.sound, verdict == nil, name)
	}
}

func TestTallyNeverPassesWhatCheckFails(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		gap, scale := rapid.Float64Range(0, 1).Draw(r, "gap"), math.Pow10(rapid.IntRange(-200, 200).Draw(r, "exponent"))
		divergences := rapid.IntRange(0, 3).Draw(r, "divergences")
		plainly, verdict := judgeBothWays(r, rapid.Uint64().Draw(r, "seed"), rapid.IntRange(1, 4).Draw(r, "chains"), rapid.IntRange(0, 120).Draw(r, "draws"),
			func(chain, draw int, v []float64) bool {
				v[0] = scale * (v[0] + gap*float64(chain))
				return draw < divergences
			})
		if plainly {
			require.NoError(r, verdict)
		}
	})
}

// The gaps put R-hat near its limit, where any loss of digits would show.
func TestTallyIsNotMisledByOddDraws(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		chains, draws := rapid.IntRange(1, 4).Draw(r, "chains"), rapid.IntRange(19, 121).Draw(r, "draws")
		gap, offset := rapid.Float64Range(0, 0.6).Draw(r, "gap"), math.Pow10(rapid.IntRange(0, 17).Draw(r, "offset"))
		frozen, oddChain := rapid.IntRange(0, 12).Draw(r, "frozen"), rapid.IntRange(0, chains).Draw(r, "odd chain")
		oddDraw := rapid.SampledFrom([]int{0, 1, draws/2 - 1, draws / 2, draws/2 + 1, draws - 1}).Draw(r, "odd draw")
		oddColumn := rapid.IntRange(0, 3).Draw(r, "odd column")
		odd := rapid.SampledFrom([]float64{0, 1e8, 1e15, 1e16, 1e17, 1e18, 1e160, -math.MaxFloat64, math.Inf(1), math.NaN()}).Draw(r, "odd")
		plainly, verdict := judgeBothWays(r, rapid.Uint64().Draw(r, "seed"), chains, draws, func(chain, draw int, v []float64) bool {
			if v[0] += offset + gap*float64(chain); chain == frozen {
				v[0], v[1] = offset, 0
			}
			if chain == oddChain && draw == oddDraw {
				v[oddColumn] = odd
			}
			return false
		})
		if plainly {
			require.NoError(r, verdict)
		}
	})
}

func TestUnfinishedTalliesTellNothing(t *testing.T) {
	short := diagnostics.NewTally(100)
	for i := range 99 {
		short.Add([]float64{float64(i % 2), 0, 0, 0}, false)
	}
	for _, tallies := range [][]*diagnostics.Tally{nil, {nil}, {{}}, {short}} {
		assert.False(t, diagnostics.PlainlySound(tallied, tallies))
	}
	short.Add(make([]float64, 4), false)
	assert.True(t, diagnostics.PlainlySound(tallied, []*diagnostics.Tally{short}))
}
