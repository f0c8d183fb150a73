package data_test

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/stan/data"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

var (
	ints   = types.Type{Kind: types.Int, Dims: 1}
	vector = types.Type{Kind: types.Vector}
	matrix = types.Type{Kind: types.Matrix}
	pairs  = types.Type{Kind: types.Tuple, Dims: 1, Fields: []types.Type{{Kind: types.Int}, vector}}

	twoPairs = value.Value{Shape: []int{2}, Fields: []value.Value{shaped(2), shaped(2, 2)}}
)

func shaped(shape ...int) value.Value { return value.Value{Shape: shape} }

func ExampleBind() {
	variables, _ := data.Parse([]byte(`{"X": [[1, 2, 3], [4, 5, 6]]}`))
	v, _ := data.Bind("X", variables["X"], types.Type{Kind: types.Matrix}, value.Value{Shape: []int{2, 3}})
	fmt.Println(v.Cells)
	_, err := data.Bind("X", variables["X"], types.Type{Kind: types.Matrix}, value.Value{Shape: []int{2, 4}})
	fmt.Println(err)
	// Output:
	// [1 2 3 4 5 6]
	// X[1] has length 3, but X is declared as matrix[2, 4]
}

func TestBindTakesGoValues(t *testing.T) {
	type count uint8
	for _, given := range []any{
		[]int{1, 0}, []float64{1, 0}, [2]float32{1, 0}, []count{1, 0}, []bool{true, false},
		[]any{json.Number("1"), int64(0)}, mat.NewVecDense(2, []float64{1, 0}),
	} {
		v, err := data.Bind("y", given, ints, shaped(2))
		require.NoError(t, err)
		assert.Equal(t, value.Vector([]float64{1, 0}), v)
	}
	for _, given := range []any{
		[][]int{{1, 2, 3}, {4, 5, 6}}, mat.NewDense(3, 2, []float64{1, 4, 2, 5, 3, 6}).T(),
		[]any{[]float64{1, 2, 3}, mat.NewVecDense(3, []float64{4, 5, 6})},
	} {
		v, err := data.Bind("X", given, matrix, shaped(2, 3))
		require.NoError(t, err)
		assert.Equal(t, []float64{1, 2, 3, 4, 5, 6}, v.Cells)
	}
	v, err := data.Bind("p", []any{map[string]any{"1": 1, "2": []int{2, 3}}, []any{4, []any{5, "-inf"}}}, pairs, twoPairs)
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 4}, v.Fields[0].Cells)
	assert.Equal(t, []float64{2, 3, 5, math.Inf(-1)}, v.Fields[1].Cells)
}

func TestBindCopiesAndLetsNoReferenceIn(t *testing.T) {
	given := []float64{1, value.Reference(3)}
	v, err := data.Bind("y", given, vector, shaped(2))
	require.NoError(t, err)
	given[0] = 2
	assert.Equal(t, 1.0, v.Cells[0])
	assert.True(t, value.AllKnown(v.Cells))
}

func TestAnEmptyVariableMayBeMissingOrOfAnyEmptyShape(t *testing.T) {
	for _, given := range []any{nil, []int{}, [][]float64{{}, {}, {}}, &mat.Dense{}, (*mat.Dense)(nil)} {
		v, err := data.Bind("X", given, matrix, shaped(3, 0))
		require.NoError(t, err)
		assert.Equal(t, shaped(3, 0), v)
	}
}

func TestBindNamesTheElementAndTheDeclaration(t *testing.T) {
	for _, c := range []struct {
		given any
		t     types.Type
		like  value.Value
		want  string
	}{
		{nil, types.Type{Kind: types.Real}, shaped(), "x is missing, but x is declared as real"},
		{[]int{1}, types.Type{Kind: types.Int}, shaped(), "x is an array of length 1, but x is declared as int"},
		{3, vector, shaped(1), "x is the single number 3, but x is declared as vector[1]"},
		{[]int{1}, vector, shaped(0), "x has length 1, but x is declared as vector[0]"},
		{[]float64{1, 2.5}, ints, shaped(2), "x[2] is 2.5, which is not a whole number, but x is declared as array[2] int"},
		{[]float64{math.NaN()}, ints, shaped(1), "x[1] is NaN, which is not a whole number, but x is declared as array[1] int"},
		{[]int64{1 << 31}, ints, shaped(1), "x[1] is 2147483648, which does not fit in 32 bits, but x is declared as array[1] int"},
		{[][]any{{1, 2}, {"a", 4}}, matrix, shaped(2, 2), `x[2,1] is the text "a", but x is declared as matrix[2, 2]`},
		{struct{}{}, matrix, shaped(2, 2), "x is a Go struct {}, but x is declared as matrix[2, 2]"},
		{[][]any{{1, []int{2, 3}}, {4, []any{5, nil}}}, pairs, twoPairs, "x[2].2[2] is missing, but x is declared as array[2] tuple(int, vector[2])"},
		{[][]int{{1, 2, 3}, {}}, pairs, twoPairs, "x[1] has 3 members, but x is declared as array[2] tuple(int, vector[2])"},
	} {
		_, err := data.Bind("x", c.given, c.t, c.like)
		assert.EqualError(t, err, c.want)
	}
}
