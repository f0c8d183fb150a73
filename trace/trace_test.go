package trace_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// valueAt tells every stored number from every other.
func valueAt(chain, draw, column int) float64 { return float64(chain*1e10 + draw*1e6 + column) }

func vectorLayout(size, chains, draws int) trace.Layout {
	return trace.Layout{
		Variables: []trace.Variable{{Name: "sigma"}, {Name: "beta", Dims: []trace.Dim{{Size: size}}}},
		Priors:    []trace.Prior{{Name: "sigma", SD: []float64{2}}},
		Chains:    chains,
		Draws:     draws,
		HasStats:  true,
	}
}

// record runs one goroutine for each chain.
func record(t assert.TestingT, rec *trace.Recorder, lengths ...int) *trace.Trace {
	before := rec.Trace()
	var wg sync.WaitGroup
	for c, start := range before.Lengths() {
		wg.Go(func() {
			row := make([]float64, before.Width())
			for i := start; i < lengths[c]; i++ {
				for j := range row {
					row[j] = valueAt(c, i, j)
				}
				assert.NoError(t, rec.Chain(c).Append(row, []float64{-row[0]}, trace.Stats{Steps: i, Divergent: i%100 == 7}))
			}
		})
	}
	wg.Wait()
	return rec.Trace()
}

func TestEveryReaderSeesTheSameDrawsThroughAnyView(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 20).Draw(t, "size")
		lengths := rapid.SliceOfN(rapid.IntRange(0, 90), 1, 3).Draw(t, "lengths")
		wanted := rapid.IntRange(0, 90).Draw(t, "wanted") // also sets the block size
		tr := record(t, must.Get(trace.NewRecorder(vectorLayout(size, len(lengths), wanted))), lengths...)

		kept := make([][]int, len(lengths))
		for c, n := range lengths {
			for i := range n {
				kept[c] = append(kept[c], i)
			}
		}
		for range rapid.IntRange(0, 2).Draw(t, "views") {
			burn, thin := rapid.IntRange(0, 40).Draw(t, "burn"), rapid.IntRange(1, 40).Draw(t, "thin")
			tr = must.Get(must.Get(tr.Burn(burn)).Thin(thin))
			for c := range kept {
				var thinned []int
				for i := burn; i < len(kept[c]); i += thin {
					thinned = append(thinned, kept[c][i])
				}
				kept[c] = thinned
			}
		}
		require.Equal(t, slices.Min(lengths) < wanted, tr.Incomplete())

		values, chains, draws := must.Get(tr.Values("beta[0]")), must.Get(tr.Chains("sigma")), must.Get(tr.Draws("beta"))
		logPrior, row := must.Get(tr.LogPrior("sigma")), make([]float64, tr.Width())
		columns := [][]float64{make([]float64, tr.Len()), make([]float64, tr.Len())}
		require.NoError(t, tr.ReadColumns(columns, size-1))
		pooled := 0
		for c := range kept {
			stats := must.Get(tr.Stats(c))
			require.Len(t, chains[c], len(kept[c]))
			for i, original := range kept[c] {
				require.NoError(t, tr.ReadDraw(row, c, i))
				first, last := valueAt(c, original, 0), valueAt(c, original, size)
				require.Equal(t,
					[]float64{first, -first, first + 1, last, last, last - 1, last, float64(original)},
					[]float64{
						chains[c][i], logPrior[c][i], values[pooled], draws[pooled][size-1], row[size],
						columns[0][pooled], columns[1][pooled], float64(stats[i].Steps),
					})
				pooled++
			}
		}
		require.Len(t, values, pooled)
	})
}

func TestCancelledRunHoldsExactlyItsDraws(t *testing.T) {
	rec := must.Get(trace.NewRecorder(vectorLayout(2, 3, 1000)))
	work := trace.Work{WarmupIterations: 400, WarmupGradients: 5000, SamplingGradients: 280}
	rec.Chain(1).SetWork(work)
	tr := record(t, rec, 0, 40, 130)
	assert.Equal(t, []int{0, 40, 130}, tr.Lengths())
	assert.Len(t, must.Get(tr.Values("sigma")), 170)
	assert.Equal(t, []int{7, 47, 147}, tr.Divergent())
	assert.Equal(t, []trace.Work{{}, work, {}}, tr.Work())
	assert.Equal(t, "trace of 3 values a draw, with chains of [0 40 130] draws (incomplete)", tr.String())
}

func TestRecordingOnLeavesEarlierTracesAlone(t *testing.T) {
	rec := must.Get(trace.NewRecorder(vectorLayout(1, 1, 20)))
	early := record(t, rec, 10)
	want := must.Get(early.Values("sigma"))
	late := record(t, rec, 100)
	assert.Equal(t, want, must.Get(early.Values("sigma")))
	assert.Equal(t, want, must.Get(late.Values("sigma"))[:10])
	assert.False(t, late.Incomplete())
}

func TestDrawsWiderThanABlock(t *testing.T) {
	tr := record(t, must.Get(trace.NewRecorder(vectorLayout(140_000, 1, 3))), 3)
	assert.Equal(t, []float64{valueAt(0, 0, 140_000), valueAt(0, 2, 140_000)}, must.Get(must.Get(tr.Thin(2)).Values("beta[139999]")))
}

func TestAppendDoesNotAllocateEvenWhenEndlessDrawsAreWanted(t *testing.T) {
	chain := must.Get(trace.NewRecorder(vectorLayout(2, 1, math.MaxInt))).Chain(0)
	values, logPriors := make([]float64, 3), make([]float64, 1)
	var err error
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 1000 {
			err = chain.Append(values, logPriors, trace.Stats{})
		}
	}))
	assert.NoError(t, err)
}

func TestCallersCannotCorruptATrace(t *testing.T) {
	layout := vectorLayout(2, 2, 3)
	layout.Variables[1].Dims[0].Labels = []string{"a", "b"}
	tr := record(t, must.Get(trace.NewRecorder(layout)), 3, 3)
	want := must.Get(tr.Values("beta[b]"))

	layout.Variables[1].Dims[0].Labels[1] = "changed"
	tr.Variables()[1].Dims[0].Labels[1] = "changed"
	layout.Priors[0].SD[0] = 0
	tr.Priors()[0].SD[0] = 0
	clear(must.Get(tr.Values("beta[b]")))
	clear(must.Get(tr.Draws("beta"))[1])
	clear(must.Get(tr.Stats(0)))
	chains := must.Get(tr.Chains("beta[b]"))
	clear(append(chains[0], 0))

	assert.Equal(t, want, must.Get(tr.Values("beta[b]")))
	assert.Equal(t, want[3:], chains[1])
	assert.Equal(t, []float64{2}, tr.Priors()[0].SD)
	assert.Equal(t, 2, must.Get(tr.Stats(0))[2].Steps)
}

func TestFromChains(t *testing.T) {
	b := [][]float64{{4, 5}, {6}}
	tr := must.Get(trace.FromChains(map[string][][]float64{"b[0]": b, "a": {{1, 2}, {3}}}))
	b[0][0] = 0
	assert.Equal(t, []trace.Variable{{Name: "a"}, {Name: "b[0]"}}, tr.Variables())
	assert.Equal(t, [][]float64{{4, 5}, {6}}, must.Get(tr.Chains("b[0]")))
	assert.False(t, tr.Incomplete())
	assert.False(t, tr.HasStats())
	assert.ErrorIs(t, errorOf(tr.Stats(0)), trace.ErrNoStats)
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadInputGivesErrors(t *testing.T) {
	rec := must.Get(trace.NewRecorder(vectorLayout(2, 1, 5)))
	tr := record(t, rec, 5)
	withDims := func(dims ...trace.Dim) error {
		return errorOf(trace.NewRecorder(trace.Layout{Chains: 1, Variables: []trace.Variable{{Name: "v", Dims: dims}}}))
	}
	twice := trace.Layout{Chains: 1, Variables: []trace.Variable{{Name: "v"}, {Name: "v"}}}
	for want, err := range map[string]error{
		"0 chains":                       errorOf(trace.NewRecorder(trace.Layout{})),
		"-1 draws":                       errorOf(trace.NewRecorder(trace.Layout{Chains: 1, Draws: -1})),
		`two variables are named "v"`:    errorOf(trace.NewRecorder(twice)),
		"negative size -1":               withDims(trace.Dim{Size: -1}),
		"size 2 but 1 labels":            withDims(trace.Dim{Size: 2, Labels: []string{"a"}}),
		`the label "a" twice`:            withDims(trace.Dim{Size: 2, Labels: []string{"a", "a"}}),
		`"v": more than`:                 withDims(trace.Dim{Size: 1 << 30}, trace.Dim{Size: 1 << 30}, trace.Dim{Size: 16}),
		"draw 5 has 1 values":            rec.Chain(0).Append([]float64{1}, []float64{1}, trace.Stats{}),
		"no such chain":                  rec.Chain(1).Append(nil, nil, trace.Stats{}),
		"cannot burn -1":                 errorOf(tr.Burn(-1)),
		"cannot thin by 0":               errorOf(tr.Thin(0)),
		"no chain 1 among 1":             errorOf(tr.Stats(1)),
		"no draw 5 in chain 0":           tr.ReadDraw(make([]float64, 3), 0, 5),
		"room for 2 values":              tr.ReadDraw(make([]float64, 2), 0, 0),
		"no 1 columns from column 3":     tr.ReadColumns([][]float64{nil}, 3),
		"room for 0 draws":               tr.ReadColumns([][]float64{nil}, 0),
		`no top-level prior "beta"`:      errorOf(tr.LogPrior("beta")),
		`no variable "gamma"`:            errorOf(tr.Draws("gamma")),
		"no variables":                   errorOf(trace.FromChains(nil)),
		"has no name":                    errorOf(trace.FromChains(map[string][][]float64{"": {{1}}})),
		`"b" has 2 chains but "a" has 1`: errorOf(trace.FromChains(map[string][][]float64{"a": {{1}}, "b": {{1}, {2}}})),
		`in chain 0, "b" has 2 draws`:    errorOf(trace.FromChains(map[string][][]float64{"a": {{1}}, "b": {{1, 2}}})),
	} {
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, 1, must.Get(must.Get(tr.Thin(math.MaxInt)).Thin(math.MaxInt)).Len())
	assert.Zero(t, must.Get(tr.Burn(math.MaxInt)).Len())
}

func TestNilAndZeroTracesAreEmpty(t *testing.T) {
	for _, tr := range []*trace.Trace{nil, {}} {
		assert.Zero(t, tr.Len()+tr.Width()+tr.NumChains()+len(tr.Variables())+len(tr.Priors())+len(tr.Work()))
		assert.Error(t, errorOf(tr.Chains("x")))
		assert.Error(t, errorOf(tr.Draws("x")))
		assert.Error(t, errorOf(tr.LogPrior("x")))
		assert.Error(t, errorOf(tr.Stats(0)))
		assert.Error(t, tr.ReadDraw(nil, 0, 0))
		assert.Error(t, tr.ReadColumns([][]float64{nil}, 0))
	}
}

func BenchmarkAppend(b *testing.B) {
	values, logPriors := make([]float64, 10), make([]float64, 1)
	for b.Loop() {
		chain := must.Get(trace.NewRecorder(vectorLayout(9, 1, 1000))).Chain(0)
		for range 1000 {
			if err := chain.Append(values, logPriors, trace.Stats{}); err != nil {
				b.Fatal(err)
			}
		}
	}
}
