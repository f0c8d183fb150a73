package diagnostics

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
)

func TestJunkIsUndefinedWithItsReason(t *testing.T) {
	good := autoregressive(newRand(1), 0, 100, 100)
	oneInfinite := mapped(good, func(_ int, x float64) float64 { return x })
	oneInfinite[1][7] = math.Inf(-1)
	for name, c := range map[string]struct {
		chains [][]float64
		reason error
	}{
		"all NaN":      {mapped(good, func(int, float64) float64 { return math.NaN() }), ErrNonFinite},
		"one infinite": {oneInfinite, ErrNonFinite},
		"all equal":    {mapped(good, func(int, float64) float64 { return 0.1 }), ErrConstant},
		"frozen":       {mapped(good, func(c int, _ float64) float64 { return 0.1 * float64(c) }), ErrFrozen},
		"three draws":  {autoregressive(newRand(1), 0, 3, 3, 3, 3), ErrTooFewDraws},
		"no draws":     {[][]float64{{}, {}}, ErrTooFewDraws},
		"no chains":    {nil, ErrTooFewDraws},
	} {
		for _, figure := range []func([][]float64) (float64, error){RHat, BulkESS, TailESS, MCSEMean, MCSESD} {
			got, err := figure(c.chains)
			assert.True(t, math.IsNaN(got), name)
			assert.ErrorIs(t, err, c.reason, name)
			assert.ErrorIs(t, err, ErrUndefined, name)
		}
	}
}

func TestAConstantKeepsItsExactValue(t *testing.T) {
	row := Describe([][]float64{slices.Repeat([]float64{0.1}, 333)})
	assert.Equal(t, []float64{0.1, 0, 0.1, 0.1}, []float64{row.Mean, row.SD, row.HDILow, row.HDIHigh})
}

func TestHDIAndBFMIRefuseBadInput(t *testing.T) {
	for _, mass := range []float64{0, 1, 94, math.NaN()} {
		_, _, err := HDI([]float64{1, 2, 3, 4}, mass)
		assert.ErrorContains(t, err, "want a mass between 0 and 1")
	}
	for reason, draws := range map[error][]float64{ErrTooFewDraws: nil, ErrNonFinite: {1, 2, math.NaN(), 4}} {
		_, _, err := HDI(draws, 0.9)
		assert.ErrorIs(t, err, reason)
		_, err = BFMI(draws)
		assert.ErrorIs(t, err, reason)
	}
	_, err := BFMI([]float64{2, 2, 2, 2})
	assert.ErrorIs(t, err, ErrConstant)
}

func TestAnticorrelatedESSIsCapped(t *testing.T) {
	for seed := range uint64(20) {
		row := Describe(autoregressive(newRand(seed), -0.9, 1000))
		assert.InDelta(t, 3000, row.BulkESS, 1e-9)
		assert.Positive(t, row.TailESS)
	}
}

func TestUnequalChainsAreJudgedByTheirEnds(t *testing.T) {
	chains := autoregressive(newRand(1), 0.5, 0, 41, 130, 12)
	got, want := Describe(chains), Describe([][]float64{chains[1], chains[2][130-41:]})
	assert.InEpsilon(t, want.RHat, got.RHat, 1e-12)
	assert.InEpsilon(t, want.BulkESS, got.BulkESS, 1e-12)
	assert.InEpsilon(t, Describe([][]float64{slices.Concat(chains...)}).Mean, got.Mean, 1e-12)
}

func drawChains(t *rapid.T) [][]float64 {
	lengths := slices.Repeat([]int{rapid.IntRange(8, 200).Draw(t, "draws")}, rapid.IntRange(1, 4).Draw(t, "chains"))
	rng := newRand(rapid.Uint64().Draw(t, "seed"))
	return autoregressive(rng, rapid.Float64Range(-0.95, 0.95).Draw(t, "coefficient"), lengths...)
}

func figuresInUnits(r Row, unit float64) []float64 {
	return []float64{
		r.Mean / unit, r.SD / unit, r.HDILow / unit, r.HDIHigh / unit, r.MCSEMean / unit, r.MCSESD / unit,
		r.BulkESS, r.TailESS, r.RHat,
	}
}

func TestFiguresDoNotDependOnUnitsOrChainOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chains := drawChains(t)
		unit := math.Ldexp(1, rapid.IntRange(-950, 1015).Draw(t, "exponent"))
		changed := mapped(chains, func(_ int, x float64) float64 { return x * unit })
		slices.Reverse(changed)
		require.InDeltaSlice(t, figuresInUnits(Describe(chains), 1), figuresInUnits(Describe(changed), unit), 1e-8)
	})
}

func TestBulkESSDependsOnlyOnRanks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chains := drawChains(t)
		stretched := mapped(chains, func(_ int, x float64) float64 { return math.Exp(30 * x) })
		require.Equal(t, must.Get(BulkESS(chains)), must.Get(BulkESS(stretched)))
	})
}

func TestAnyDrawsGiveSoundFiguresOrAReason(t *testing.T) {
	value := rapid.OneOf(rapid.Float64Range(-1e300, 1e300), rapid.SampledFrom([]float64{0, 1, 5e-324}))
	rapid.Check(t, func(t *rapid.T) {
		chains := rapid.SliceOfN(rapid.SliceOfN(value, 0, 40), 0, 4).Draw(t, "chains")
		row, pooled := Describe(chains), slices.Concat(chains...)
		require.NotContains(t, Summary{Rows: []Row{row}}.String(), "NaN")
		if row.Undefined != nil {
			require.True(t, math.IsNaN(row.RHat) && math.IsNaN(row.BulkESS) && math.IsNaN(row.MCSEMean))
			return
		}
		require.False(t, slices.ContainsFunc(figuresInUnits(row, 1), math.IsNaN), "%+v", row)
		n := float64(len(pooled))
		require.Positive(t, min(row.BulkESS, row.TailESS))
		require.LessOrEqual(t, max(row.BulkESS, row.TailESS), n*max(1, math.Log10(n)))
		inside := slices.DeleteFunc(pooled, func(x float64) bool { return x < row.HDILow || x > row.HDIHigh })
		require.GreaterOrEqual(t, float64(len(inside)), HDIMass*n)
	})
}
