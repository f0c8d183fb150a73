package autodiff_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	_ "github.com/kurumi-mcmc/kurumi/internal/compiler/graph/checked"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

type expr = ad.Expr

func num(v float64) expr { return ad.Const(v) }

func random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func normals(r *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = r.NormFloat64()
	}
	return values
}

func groups(r *rand.Rand, rows, count int) []int {
	index := make([]int, rows)
	for i := range index {
		index[i] = r.IntN(count)
	}
	return index
}

func randomMatrix(r *rand.Rand, rows, cols int) *mat.Dense {
	return mat.NewDense(rows, cols, normals(r, rows*cols))
}

func compile(t testing.TB, output expr, inputs ...expr) *ad.Program {
	t.Helper()
	require.NoError(t, ir.Check(ir.Of(output)))
	program, err := ad.Compile(output, inputs...)
	require.NoError(t, err)
	return program
}

func gradientAt(program *ad.Program, point ...float64) (float64, []float64) {
	gradient := make([]float64, len(point))
	return program.NewEvaluator().Gradient(point, gradient), gradient
}

// requireClose compares to a tolerance relative to the largest element.
func requireClose(t testing.TB, want, got []float64, tolerance float64) {
	t.Helper()
	require.Len(t, got, len(want))
	if len(want) > 0 {
		require.False(t, floats.HasNaN(got), "got %v", got)
		require.InDeltaSlice(t, want, got, tolerance*(1+floats.Norm(want, math.Inf(1))))
	}
}

// requireSameAsLiteral checks the rewritten program against the unrewritten
// one, and returns it.
func requireSameAsLiteral(t testing.TB, point []float64, output expr, inputs ...expr) *ad.Program {
	t.Helper()
	literal, err := ad.CompileLiteral(output, inputs...)
	require.NoError(t, err)
	program := compile(t, output, inputs...)
	wantValue, wantGradient := gradientAt(literal, point...)
	value, gradient := gradientAt(program, point...)
	requireClose(t, []float64{wantValue}, []float64{value}, 1e-11)
	requireClose(t, wantGradient, gradient, 1e-11)
	return program
}

// sixthOrder is a central difference whose error is about 1e-11 on smooth functions.
var sixthOrder = fd.Formula{Derivative: 1, Step: 1e-3, Stencil: []fd.Point{
	{Loc: -3, Coeff: -1.0 / 60}, {Loc: -2, Coeff: 3.0 / 20}, {Loc: -1, Coeff: -3.0 / 4},
	{Loc: 1, Coeff: 3.0 / 4}, {Loc: 2, Coeff: -3.0 / 20}, {Loc: 3, Coeff: 1.0 / 60},
}}

// requireMatches checks an expression's values against plain Go, and the
// gradient of a random combination of them against differences of that Go.
func requireMatches(t *testing.T, point []float64, want func([]float64) []float64, output expr, inputs ...expr) {
	t.Helper()
	values, err := ad.CompileValues([]expr{output}, inputs...)
	require.NoError(t, err)
	requireClose(t, want(point), values.NewEvaluator().Values(point), 1e-12)

	weights := normals(random(1), output.Shape().Size())
	combined := output.Reshape(-1).Dot(ad.Const(weights))
	_, gradient := gradientAt(requireSameAsLiteral(t, point, combined, inputs...), point...)
	differences := fd.Gradient(nil, func(x []float64) float64 { return floats.Dot(weights, want(x)) }, point,
		&fd.Settings{Formula: sixthOrder})
	requireClose(t, differences, gradient, 1e-8)
}
