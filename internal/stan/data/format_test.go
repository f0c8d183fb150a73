package data

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

func TestFormatWritesCmdStansJSON(t *testing.T) {
	text, err := Format(map[string]any{
		"N": 1_000_000, "on": true, "x": []float64{2, math.Inf(-1), math.NaN(), 1e-7},
		"X": mat.NewDense(2, 1, []float64{0.5, 3}), "pair": map[string]any{"1": 1, "2": []int{}},
	})
	require.NoError(t, err)
	assert.Equal(t, `{"N":1000000,"X":[[0.5],[3.0]],"on":1,"pair":{"1":1,"2":[]},"x":[2.0,"-Inf","NaN",1e-07]}`+"\n", string(text))
}

func TestParseUndoesFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	reals := []float64{math.Copysign(0, -1), math.Inf(1), math.MaxFloat64, math.SmallestNonzeroFloat64}
	for range 1000 {
		reals = append(reals, math.Ldexp(random.NormFloat64(), random.IntN(200)-100))
	}
	given := map[string]any{
		"reals": reals, "whole": [][]float64{{1, 2}, {3, 4}}, "ints": [][][]int{{{math.MinInt32}}}, "one": 1.0,
		"pairs": []any{map[string]any{"1": 1, "2": []float64{0.5}}},
	}
	text, err := Format(given)
	require.NoError(t, err)
	got, err := Parse(text)
	require.NoError(t, err)
	assert.Equal(t, given, got)
	assert.True(t, math.Signbit(got["reals"].([]float64)[0]))
}

func TestFormatNamesWhatItCannotWrite(t *testing.T) {
	loop := []any{nil}
	loop[0] = loop
	for _, bad := range []any{"text", nil, []float32{1}, (*mat.Dense)(nil), map[int]int{1: 1}, loop} {
		_, err := Format(map[string]any{"x": bad})
		assert.ErrorContains(t, err, `"x" is a `)
	}
}
