package gp_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/gp"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
)

type Expr = autodiff.Expr

// A formula is a kernel of unit amplitude, given a length for each column.
type formula func(x, y, length []float64) float64

func ofDistance(f func(r float64) float64) formula {
	return func(x, y, length []float64) float64 {
		gap := floats.SubTo(make([]float64, len(x)), x, y)
		floats.Div(gap, length)
		return f(floats.Norm(gap, 2))
	}
}

var squaredExponential = ofDistance(func(r float64) float64 { return math.Exp(-r * r / 2) })

var kernels = map[string]struct {
	build   func(amplitude, length Expr) gp.Kernel
	formula formula
}{
	"SquaredExponential": {gp.SquaredExponential[Expr, Expr], squaredExponential},
	"Matern12":           {gp.Matern12[Expr, Expr], ofDistance(func(r float64) float64 { return math.Exp(-r) })},
	"Matern32": {gp.Matern32[Expr, Expr], ofDistance(func(r float64) float64 {
		return (1 + math.Sqrt(3)*r) * math.Exp(-math.Sqrt(3)*r)
	})},
	"Matern52": {gp.Matern52[Expr, Expr], ofDistance(func(r float64) float64 {
		return (1 + math.Sqrt(5)*r + 5*r*r/3) * math.Exp(-math.Sqrt(5)*r)
	})},
	"Periodic": {
		func(amplitude, length Expr) gp.Kernel { return gp.Periodic(amplitude, length, length.Shift(1)) },
		func(x, y, length []float64) (k float64) {
			for c, l := range length {
				k -= 2 * math.Pow(math.Sin(math.Pi*(x[c]-y[c])/(l+1))/l, 2)
			}
			return math.Exp(k)
		},
	},
	"combined": {
		func(amplitude, length Expr) gp.Kernel {
			return gp.SquaredExponential(2, length).Mul(gp.Linear(0.5).Columns(0)).Add(gp.Constant(3)).Scale(amplitude)
		},
		func(x, y, length []float64) float64 { return squaredExponential(x, y, length)*x[0]*y[0] + 9 },
	},
}

func gram(f formula, amplitude float64, length []float64, x, y *mat.Dense) *mat.Dense {
	k := mat.NewDense(x.RawMatrix().Rows, y.RawMatrix().Rows, nil)
	k.Apply(func(i, j int, _ float64) float64 {
		return amplitude * amplitude * f(x.RawRowView(i), y.RawRowView(j), length)
	}, k)
	return k
}

func eval(t require.TestingT, x Expr) []float64 {
	values, err := x.Eval()
	require.NoError(t, err)
	return values
}

func TestKernelsMatchTheirFormulas(t *testing.T) {
	for name, kernel := range kernels {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			columns := rapid.IntRange(1, 3).Draw(t, "columns")
			points := func() *mat.Dense {
				rows := rapid.IntRange(1, 5).Draw(t, "rows")
				return mat.NewDense(rows, columns, rapid.SliceOfN(rapid.Float64Range(-3, 3), rows*columns, rows*columns).Draw(t, "points"))
			}
			lengths := rapid.SliceOfN(rapid.Float64Range(0.3, 3), columns, columns).Draw(t, "lengths")
			length := autodiff.Const(lengths)
			if rapid.Bool().Draw(t, "shared") {
				for c := range lengths {
					lengths[c] = lengths[0]
				}
				length = autodiff.Const(lengths[0])
			}
			xs, ys := points(), points()
			x, y, k := autodiff.ConstMatrix(xs), autodiff.ConstMatrix(ys), kernel.build(autodiff.Const(1.5), length)
			if columns == 1 {
				x = x.Col(0)
			}
			assert.InDeltaSlice(t, gram(kernel.formula, 1.5, lengths, xs, ys).RawMatrix().Data, eval(t, k.Cross(x, y)), 1e-12)
			assert.InDeltaSlice(t, gram(kernel.formula, 1.5, lengths, xs, xs).RawMatrix().Data, eval(t, k.Covariance(x)), 1e-12)
			assert.InDeltaSlice(t, eval(t, k.Covariance(x).Diagonal()), eval(t, k.Variance(x)), 1e-12)
		}))
	}
}

func TestGradientsWithRepeatedPoints(t *testing.T) {
	// The points are a, b and a again, so that they stay repeated as they move.
	at := []float64{1.3, 0.8, 1.7, 0.1, 0.4, 1.2, -0.5}
	weights := mat.NewDense(3, 3, []float64{1, 2, 3, -4, 5, 6, 7, 8, -9})
	for name, kernel := range kernels {
		for _, shared := range []bool{true, false} {
			p := autodiff.Input("p", len(at))
			length := p.Slice(1, 3)
			if shared {
				length = p.At(1)
			}
			x := autodiff.Stack(p.Slice(3, 5), p.Slice(5, 7), p.Slice(3, 5))
			program, err := autodiff.Compile(kernel.build(p.At(0), length).Covariance(x).Dot(autodiff.ConstMatrix(weights)), p)
			require.NoError(t, err)
			got := make([]float64, len(at))
			program.NewEvaluator().Gradient(at, got)

			want := fd.Gradient(nil, func(p []float64) float64 {
				length := p[1:3]
				if shared {
					length = []float64{p[1], p[1]}
				}
				x := mat.NewDense(3, 2, []float64{p[3], p[4], p[5], p[6], p[3], p[4]})
				return floats.Dot(gram(kernel.formula, p[0], length, x, x).RawMatrix().Data, weights.RawMatrix().Data)
			}, at, &fd.Settings{Formula: fd.Central})
			assert.InDeltaSlice(t, want, got, 1e-6, "%s, shared length %v", name, shared)
		}
	}
}

func TestWhiteNoiseIsNotSharedByEqualPoints(t *testing.T) {
	x, k := autodiff.Const([]float64{1, 1}), gp.WhiteNoise(2)
	assert.Equal(t, []float64{4, 0, 0, 4}, eval(t, k.Covariance(x)))
	assert.Equal(t, []float64{0, 0, 0, 0}, eval(t, k.Cross(x, x)))
	assert.Equal(t, []float64{4, 4}, eval(t, k.Variance(x)))
}

func TestLargeOffsetsLoseNoDigits(t *testing.T) {
	x := autodiff.Const([]float64{0, 0.25, 1.5})
	for _, k := range []gp.Kernel{gp.Matern32(1, 1), gp.Periodic(1, 1, 0.7)} {
		assert.InDeltaSlice(t, eval(t, k.Covariance(x)), eval(t, k.Covariance(x.Shift(1.7e9))), 1e-14)
	}
}

func TestKernelMistakes(t *testing.T) {
	x, wide := autodiff.Const([]float64{1, 2, 3}), autodiff.ConstMatrix(mat.NewDense(3, 2, nil))
	k := gp.Matern32(1, 1)
	for want, got := range map[string]Expr{
		"Matern52: the length scale must be finite and above 0, but the value is 0": gp.Matern52(1, 0).Covariance(x),
		"the amplitude must be a scalar, not a vector of 3":                         gp.Matern12(x, 1).Covariance(x),
		"the period must be finite and above 0, but row 1 is -1":                    gp.Periodic(1, 1, []int{1, -1}).Variance(wide),
		"one element for each column of the points, which have 2":                   gp.SquaredExponential(1, x).Covariance(wide),
		"the two sets of points have 2 and 1 columns":                               k.Cross(wide, x),
		"the points are a vector of 0, which is empty":                              k.Covariance(x.Slice(0, 0)),
		"the points must be finite, but row 0 is -Inf":                              k.Covariance(x.Shift(-1).Log()),
		"a kernel was used before it was given a value":                             k.Add(gp.Kernel{}).Covariance(x),
		"an expression was used before it was given a value":                        k.Covariance(Expr{}),
		"index 2 is out of range":                                                   k.Columns(2).Covariance(wide),
		"needs at least one column":                                                 k.Columns().Covariance(wide),
	} {
		assert.ErrorContains(t, got.Err(), want)
		assert.ErrorContains(t, got.Err(), "kernel_test.go:")
	}
}
