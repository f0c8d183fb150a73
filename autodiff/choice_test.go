package autodiff_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

func TestAClampedValueHasNoGradient(t *testing.T) {
	x := ad.Input("x", 2)
	for name, clamp := range map[string]func(expr) expr{
		"Max":   func(x expr) expr { return x.Max(num(0)) },
		"Min":   func(x expr) expr { return x.Neg().Min(num(0)).Neg() },
		"Where": func(x expr) expr { return ad.Where(x.Greater(num(0)), x, num(0)) },
	} {
		step := func(state expr, in ...expr) expr { return clamp(state.Add(in[0])).Sqrt() }
		for _, roots := range []expr{clamp(x).Sqrt(), ad.Scan(step, num(0), x)} {
			value, gradient := gradientAt(compile(t, roots.Sum(), x), -1, 4)
			assert.Equal(t, 2.0, value, name)
			assert.Equal(t, []float64{0, 0.25}, gradient, name)
		}
	}
}

func TestArrayOperationsInTheBranchNotTaken(t *testing.T) {
	x := ad.Input("x")
	data := ad.ConstMatrix(randomMatrix(random(1), 6, 6))
	matrix, vector := data.Mul(x.Sqrt()).Tanh(), data.Col(0).Add(x)
	root := func(x, gradient []float64) float64 {
		gradient[0] = 0.5 / math.Sqrt(x[0])
		return math.Sqrt(x[0])
	}
	for name, undefined := range map[string]expr{
		"Cholesky":      x.Broadcast(3).Diag().Cholesky(),
		"LogDet":        x.Shift(1).Broadcast(3).Diag().LogDet(),
		"SolveLower":    matrix.SolveLower(vector),
		"matrix·vector": matrix.MatMul(vector),
		"vector·matrix": vector.MatMul(matrix),
		"matrix·matrix": matrix.MatMul(data.Add(x)),
		"Func":          ad.Func("root", root, x),
		"Scan":          ad.Scan(func(state expr, in ...expr) expr { return state.Sqrt().Add(in[0]) }, x, vector),
	} {
		value, gradient := gradientAt(compile(t, ad.Where(x.Greater(num(0)), undefined.Sum(), x.Scale(3)), x), -1)
		assert.Equal(t, -3.0, value, name)
		assert.Equal(t, []float64{3}, gradient, name)
	}
}
