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

// The last element of v is the root of −1. Each case keeps some elements that do
// not depend on it, so the answer is that for any positive number in its place.
func TestArrayOperationsThatArePartlyMasked(t *testing.T) {
	const size = 20
	x := ad.Input("x", size)
	v, data := x.Sqrt(), ad.ConstMatrix(randomMatrix(random(1), size, size))
	good := x.Slice(0, 2).Sum().Mul(data.Col(0))
	badRow, goodMatrix := data.Mul(v.ExpandCols(data)), data.Mul(x.At(0))
	lower := data.Scale(0.1).Add(num(1).Broadcast(size).Diag())
	square := data.MatMul(data.T()).Add(v.Diag())
	last := make([]float64, size)
	last[size-1] = 1
	isLast := ad.Const(last)
	reversed := func(x expr) expr { return x.Gather(num(-1).Broadcast(size).CumSum().Shift(size)) }
	scan := func(step func(state, in expr) expr) expr {
		return ad.Scan(func(state expr, in ...expr) expr { return step(state, in[0]) }, x.At(0), v)
	}
	for name, partly := range map[string]expr{
		"matrix·vector":     badRow.MatMul(good),
		"vector·matrix":     good.MatMul(badRow.T()),
		"rows of a product": badRow.MatMul(goodMatrix).RowSums(),
		"its columns":       goodMatrix.MatMul(badRow.T()).ColSums(),
		"a tall product":    badRow.MatMul(goodMatrix.SliceCols(0, 2)).RowSums(),
		"right-hand side":   lower.Mul(x.At(0)).SolveLower(v),
		"right-hand sides":  lower.Mul(x.At(0)).SolveLower(badRow.T()).ColSums(),
		"triangle":          lower.Mul(v.ExpandCols(lower)).SolveLower(good),
		"transposed":        reversed(lower.Mul(reversed(v).ExpandRows(lower)).SolveLowerT(good)),
		"Cholesky":          square.Cholesky().RowSums(),
		"linear scan":       scan(func(state, in expr) expr { return state.Mul(in).Add(x.At(1)) }),
		"its intercept":     scan(func(state, in expr) expr { return state.Mul(x.At(1)).Add(in) }).Shift(1).Log(),
		"scan as a loop": scan(func(state, in expr) expr {
			return state.Mul(in).Sin().Add(ad.Func("nothing", func(_, _ []float64) float64 { return 0 }, ad.Where(state.Less(num(2)), state, num(0))))
		}),
		"scan": scan(func(state, in expr) expr { return state.Mul(in).Sin() }),
	} {
		for mask, kept := range map[string]expr{
			"Where":       ad.Where(x.Mul(isLast).Eq(num(0)), partly, num(0)),
			"zero weight": isLast.Eq(num(0)).MulOrZero(partly),
			"Slice":       partly.Slice(0, -1),
		} {
			point := make([]float64, size)
			for i := range point {
				point[i] = 0.5 + float64(i)/size
			}
			program := compile(t, kept.Sum(), x)
			want, wantGradient := gradientAt(program, point...)
			point[size-1] = -1
			value, gradient := gradientAt(program, point...)
			t.Run(name+"/"+mask, func(t *testing.T) {
				requireClose(t, append(wantGradient, want), append(gradient, value), 1e-12)
			})
		}
	}
}

func TestMissingDataInAMaskedRowOfAProduct(t *testing.T) {
	b := ad.Input("b", 2)
	design := ad.Const([]float64{1, 2, math.NaN(), 4, 5, 6}).Reshape(3, 2)
	mean := design.MatMul(b)
	value, gradient := gradientAt(compile(t, ad.Where(mean.Greater(num(0)), mean, num(0)).Sum(), b), 1, 1)
	assert.Equal(t, 14.0, value)
	assert.Equal(t, []float64{6, 8}, gradient)
}

func TestAnUndefinedGradientThatIsUsedStaysUndefined(t *testing.T) {
	x := ad.Input("x", 6)
	roots := ad.Scan(func(state expr, in ...expr) expr { return state.Add(in[0]).Sqrt() }, num(0), x)
	value, gradient := gradientAt(compile(t, roots.Slice(0, -1).Sum(), x), 0, 0, 0, 0, 0, -1)
	assert.Zero(t, value)
	assert.Equal(t, []float64{math.Inf(1), 0}, gradient[4:])
}
