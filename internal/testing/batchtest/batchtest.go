// Package batchtest has the model, data and comparisons that the tests of local and
// cluster batches share.
package batchtest

import (
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// Line is a regression with three parameters, on the data x and y.
func Line() *model.Model {
	m := model.New()
	mean := m.Param("intercept", dist.Normal(0, 100)).Add(m.Param("slope", dist.Normal(0, 100)).Mul(m.Data("x", []float64{0})))
	m.Observe("y", dist.Normal(mean, m.Param("sigma", dist.HalfNormal(10))), []float64{0})
	return m
}

// Points returns data for [Line]. The number seeds it, and modulo 7 is its slope.
func Points(number, rows int) batch.Data {
	random := stream.New(1, number)
	xs, ys := make([]float64, rows), make([]float64, rows)
	for i := range xs {
		xs[i] = random.NormFloat64()
		ys[i] = 3 + float64(number%7)*xs[i] + random.NormFloat64()
	}
	return batch.Data{Values: map[string]any{"x": xs, "y": ys}}
}

// Sets returns n data sets of 50 [Points], with the keys 0, 1 and so on.
func Sets(n int) iter.Seq2[string, batch.Data] {
	return func(yield func(string, batch.Data) bool) {
		for i := range n {
			if !yield(fmt.Sprint(i), Points(i, 50)) {
				return
			}
		}
	}
}

// Bits returns every value and log density of a trace, bit for bit.
func Bits(t testing.TB, draws trace.Source) (bits []uint64) {
	for chain := range draws.Lengths() {
		require.NoError(t, draws.EachDraw(chain, func(d trace.Draw) error {
			for _, v := range d.Values {
				bits = append(bits, math.Float64bits(v))
			}
			bits = append(bits, math.Float64bits(d.Stats.LogDensity))
			return nil
		}))
	}
	return bits
}

// Stored returns the [Bits] of a result's store.
func Stored(t testing.TB, r batch.Result) []uint64 {
	s, err := store.Open(r.Store)
	require.NoError(t, err)
	require.NoError(t, s.Verify())
	require.False(t, s.Incomplete())
	return Bits(t, s)
}

// RequireSame requires equal keys, errors and summaries, and equal draws where both have them.
func RequireSame(t testing.TB, want, got []batch.Result) {
	t.Helper()
	describe := func(r batch.Result) string {
		text, err := json.Marshal(r.Summary)
		require.NoError(t, err)
		return fmt.Sprintln(r.Key, r.Seed, r.Err, string(text))
	}
	require.Len(t, got, len(want))
	for i := range want {
		require.Equal(t, describe(want[i]), describe(got[i]))
		if want[i].Store != "" && got[i].Store != "" {
			require.True(t, slices.Equal(Stored(t, want[i]), Stored(t, got[i])), "the draws of %s differ", want[i].Key)
		}
	}
}
