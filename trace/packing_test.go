package trace_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func bitsOf(values []float64) (bits []uint64) {
	for _, v := range values {
		bits = append(bits, math.Float64bits(v))
	}
	return bits
}

// Columns follow a few sources, and some stray from theirs at any draw, even if only from 0 to −0.
func TestColumnsThatAreEqualForAWhileReadBackBitForBit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, draws := rapid.IntRange(250, 400).Draw(t, "size"), rapid.IntRange(1, 60).Draw(t, "draws")
		sources := make([]float64, rapid.IntRange(2, 300).Draw(t, "sources"))
		straying := rapid.SampledFrom([]float64{0, 1e-3, 0.05}).Draw(t, "straying")
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		rec := must.Get(trace.NewRecorder(vectorLayout(size, 1, rapid.IntRange(0, 60).Draw(t, "wanted"))))
		var want [][]float64
		var early *trace.Trace
		for i := range draws {
			for k := range sources {
				sources[k] = r.NormFloat64()
			}
			sources[0], sources[1] = 0, math.NaN()
			row := make([]float64, 1+size)
			for j := range row {
				row[j] = sources[j*j%len(sources)]
				if r.Float64() < straying {
					row[j] = -row[j]
				}
			}
			require.NoError(t, rec.Chain(0).Append(row, []float64{float64(-i)}, trace.Stats{Steps: i}))
			want = append(want, row)
			if i == draws/2 {
				early = rec.Trace()
			}
		}

		for _, tr := range []*trace.Trace{early, rec.Trace()} {
			i, row, betas := 0, make([]float64, 1+size), must.Get(tr.Draws("beta"))
			require.NoError(t, tr.EachDraw(0, func(d trace.Draw) error {
				require.NoError(t, tr.ReadDraw(row, 0, i))
				for _, got := range [][]float64{d.Values, row, append(row[:1:1], betas[i]...)} {
					require.True(t, slices.Equal(bitsOf(want[i]), bitsOf(got)), "draw %d", i)
				}
				require.Equal(t, []float64{float64(-i), float64(i)}, []float64{d.LogPriors[0], float64(d.Stats.Steps)})
				i++
				return nil
			}))
			swapped := must.Get(tr.Select("beta", "sigma", "beta"))
			require.NoError(t, swapped.ReadDraw(row, 0, i-1))
			require.True(t, slices.Equal(bitsOf(slices.Concat(want[i-1][1:], want[i-1][:1])), bitsOf(row)))
			sigma := must.Get(swapped.Select("sigma"))
			require.Equal(t, bitsOf(must.Get(tr.Values("sigma"))), bitsOf(must.Get(sigma.Values("sigma"))))
			require.Equal(t, must.Get(tr.LogPrior("sigma")), must.Get(sigma.LogPrior("sigma")))
			require.NoError(t, tr.ScanColumns(1, func() trace.Visitor {
				return func(column int, values []float64) {
					for i, v := range values {
						if math.Float64bits(v) != math.Float64bits(want[i][column]) {
							t.Fatalf("draw %d of column %d is %v; want %v", i, column, v, want[i][column])
						}
					}
				}
			}))
		}
	})
}

func TestEqualColumnsTakeTheMemoryOfOne(t *testing.T) {
	const size, draws = 20_000, 200
	layout := vectorLayout(size, 1, draws)
	chain, row := must.Get(trace.NewRecorder(layout)).Chain(0), make([]float64, 1+size)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range draws {
		for j := range row {
			row[j] = valueAt(0, i, j%10)
		}
		require.NoError(t, chain.Append(row, []float64{0}, trace.Stats{}))
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, int64(after.TotalAlloc-before.TotalAlloc), draws*layout.DrawBytes()/20)
}

func TestSelectNamesAVariableThatIsMissing(t *testing.T) {
	_, err := record(t, must.Get(trace.NewRecorder(vectorLayout(2, 1, 3))), 3).Select("sigma", "betta")
	assert.ErrorContains(t, err, `"betta"`)
}
