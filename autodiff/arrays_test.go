package autodiff_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

func flat(m mat.Matrix) []float64 { return mat.DenseCopyOf(m).RawMatrix().Data }

func table(rows, cols int, at func(i, j int) float64) []float64 {
	values := make([]float64, rows*cols)
	for k := range values {
		values[k] = at(k/cols, k%cols)
	}
	return values
}

func product(a, b mat.Matrix) []float64 {
	var c mat.Dense
	c.Mul(a, b)
	return flat(&c)
}

func TestVectorOperations(t *testing.T) {
	index := []int{4, 0, 0, 6, 2, 4, 4, 1, 3}
	type floatList = []float64
	one := func(v float64) floatList { return floatList{v} }
	cases := map[string]struct {
		f    func(expr) expr
		want func(floatList) floatList
	}{
		"Sum":       {expr.Sum, func(x floatList) floatList { return one(floats.Sum(x)) }},
		"Mean":      {expr.Mean, func(x floatList) floatList { return one(floats.Sum(x) / 7) }},
		"Largest":   {expr.Largest, func(x floatList) floatList { return one(slices.Max(x)) }},
		"Smallest":  {expr.Smallest, func(x floatList) floatList { return one(slices.Min(x)) }},
		"LogSumExp": {expr.LogSumExp, func(x floatList) floatList { return one(floats.LogSumExp(x)) }},
		"CumSum":    {expr.CumSum, func(x floatList) floatList { return floats.CumSum(make(floatList, 7), x) }},
		"Softmax": {expr.Softmax, func(x floatList) floatList {
			return table(7, 1, func(i, _ int) float64 { return math.Exp(x[i] - floats.LogSumExp(x)) })
		}},
		"At":    {func(x expr) expr { return x.At(2).Mul(x.At(-1)) }, func(x floatList) floatList { return one(x[2] * x[6]) }},
		"Slice": {func(x expr) expr { return x.Slice(2, -1) }, func(x floatList) floatList { return x[2:6] }},
		"overlapping slices": {
			func(x expr) expr { return x.Slice(1, ad.End).Dot(x.Slice(0, -1)).Mul(x.At(3)) },
			func(x floatList) floatList { return one(floats.Dot(x[1:], x[:6]) * x[3]) },
		},
		"Concat": {
			func(x expr) expr { return ad.Concat(x.At(3), num(5), x, x.Slice(0, 2), x.At(3)) },
			func(x floatList) floatList { return slices.Concat(floatList{x[3], 5}, x, x[:2], x[3:4]) },
		},
		"Gather": {
			func(x expr) expr { return x.Gather(ad.Const(index)).Exp() },
			func(x floatList) floatList {
				return table(9, 1, func(i, _ int) float64 { return math.Exp(x[index[i]]) })
			},
		},
		"Diag": {expr.Diag, func(x floatList) floatList { return flat(mat.NewDiagDense(7, x)) }},
		"Outer": {
			func(x expr) expr { return x.Outer(x.Slice(0, 3)) },
			func(x floatList) floatList { return table(7, 3, func(i, j int) float64 { return x[i] * x[j] }) },
		},
		"Stack": {
			func(x expr) expr { return ad.Stack(x.Slice(0, 3), x.Slice(4, 7)) },
			func(x floatList) floatList { return slices.Concat(x[:3], x[4:]) },
		},
		"StackCols": {
			func(x expr) expr { return ad.StackCols(x, x.At(0)) },
			func(x floatList) floatList { return table(7, 2, func(i, j int) float64 { return x[i*(1-j)] }) },
		},
		"Func": {
			func(x expr) expr {
				return ad.Func("norm", func(x, gradient []float64) float64 {
					floats.AddScaled(gradient, 1/floats.Norm(x, 2), x)
					return floats.Norm(x, 2)
				}, x).Square()
			},
			func(x floatList) floatList { return one(floats.Dot(x, x)) },
		},
		"VectorFunc": {
			func(x expr) expr {
				return ad.VectorFunc("pair", 2,
					func(y, x []float64) { y[0], y[1] = x[0]*x[1], x[5] },
					func(byX, byY, x []float64) { byX[0], byX[1], byX[5] = byY[0]*x[1], byY[0]*x[0], byY[1] }, x)
			},
			func(x floatList) floatList { return floatList{x[0] * x[1], x[5]} },
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			x := ad.Input("x", 7)
			requireMatches(t, normals(random(2), 7), c.want, c.f(x), x)
		})
	}
}

func TestMatrixOperations(t *testing.T) {
	for _, size := range [][2]int{{5, 3}, {2, 2}, {1, 4}, {4, 1}} {
		rows, cols := size[0], size[1]
		index := groups(random(3), rows, cols)
		perRow := func(f func([]float64) float64) func(*mat.Dense) []float64 {
			return func(m *mat.Dense) []float64 {
				return table(rows, 1, func(i, _ int) float64 { return f(m.RawRowView(i)) })
			}
		}
		cases := map[string]struct {
			f    func(expr) expr
			want func(*mat.Dense) []float64
		}{
			"T":         {expr.T, func(m *mat.Dense) []float64 { return flat(m.T()) }},
			"RowSums":   {expr.RowSums, perRow(floats.Sum)},
			"LogSumExp": {expr.LogSumExp, perRow(floats.LogSumExp)},
			"ColSums": {expr.ColSums, func(m *mat.Dense) []float64 {
				return table(cols, 1, func(j, _ int) float64 { return mat.Sum(m.ColView(j)) })
			}},
			"CumSum": {expr.CumSum, func(m *mat.Dense) []float64 {
				return table(rows, cols, func(i, j int) float64 { return mat.Sum(m.Slice(0, i+1, j, j+1)) })
			}},
			"LogSoftmax": {expr.LogSoftmax, func(m *mat.Dense) []float64 {
				return table(rows, cols, func(i, j int) float64 { return m.At(i, j) - floats.LogSumExp(m.RawRowView(i)) })
			}},
			"row":       {func(x expr) expr { return x.At(-1) }, func(m *mat.Dense) []float64 { return m.RawRowView(rows - 1) }},
			"element":   {func(x expr) expr { return x.At(-1, 0) }, func(m *mat.Dense) []float64 { return m.RawRowView(rows - 1)[:1] }},
			"Col":       {func(x expr) expr { return x.Col(-1) }, func(m *mat.Dense) []float64 { return mat.Col(nil, cols-1, m) }},
			"Slice":     {func(x expr) expr { return x.Slice(1, ad.End) }, func(m *mat.Dense) []float64 { return flat(m)[cols:] }},
			"SliceCols": {func(x expr) expr { return x.SliceCols(0, 1) }, func(m *mat.Dense) []float64 { return mat.Col(nil, 0, m) }},
			"Reshape":   {func(x expr) expr { return x.Reshape(-1, rows) }, func(m *mat.Dense) []float64 { return flat(m) }},
			"Gather": {func(x expr) expr { return x.Gather(ad.Const([]int{rows - 1, 0, 0})) }, func(m *mat.Dense) []float64 {
				return slices.Concat(m.RawRowView(rows-1), m.RawRowView(0), m.RawRowView(0))
			}},
			"Choose": {func(x expr) expr { return x.Choose(ad.Const(index)) }, func(m *mat.Dense) []float64 {
				return table(rows, 1, func(i, _ int) float64 { return m.At(i, index[i]) })
			}},
		}
		for name, c := range cases {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				x := ad.Input("x", rows, cols)
				requireMatches(t, normals(random(4), rows*cols), func(x []float64) []float64 {
					return c.want(mat.NewDense(rows, cols, x))
				}, c.f(x), x)
			})
		}
	}
}

func TestMatMul(t *testing.T) {
	for _, size := range [][3]int{{4, 3, 5}, {30, 3, 2}, {5, 33, 32}, {1, 4, 3}, {4, 1, 3}, {4, 3, 1}, {1, 5, 1}} {
		rows, inner, cols := size[0], size[1], size[2]
		a, b := ad.Input("a", rows, inner), ad.Input("b", inner, cols)
		requireMatches(t, normals(random(5), (rows+cols)*inner), func(x []float64) []float64 {
			return product(mat.NewDense(rows, inner, x[:rows*inner]), mat.NewDense(inner, cols, x[rows*inner:]))
		}, a.MatMul(b), a, b)
	}
	data := randomMatrix(random(6), 1300, 9) // several tiles, the last one short
	b, r := ad.Input("b", 9), ad.Input("r", 9)
	requireMatches(t, normals(random(7), 9), func(b []float64) []float64 {
		return product(data, mat.NewVecDense(9, b))
	}, ad.ConstMatrix(data).MatMul(b), b)
	requireMatches(t, normals(random(7), 9), func(r []float64) []float64 {
		return product(mat.NewDense(1, 9, r), data.T())
	}, r.MatMul(ad.ConstMatrix(data).T()), r)
}

func TestFactorisations(t *testing.T) {
	for _, n := range []int{1, 2, 5, 12, 35} {
		x := ad.Input("x", n, n)
		point := normals(random(8), n*n)
		for i := range n {
			point[i*n+i] += float64(n) + 3
		}
		dense := func(x []float64) *mat.Dense { return mat.NewDense(n, n, x) }
		requireMatches(t, point, func(x []float64) []float64 {
			var factor mat.Cholesky
			var l mat.TriDense
			factor.Factorize(mat.NewSymDense(n, flat(dense(x).T()))) // gonum reads the upper triangle
			factor.LTo(&l)
			return flat(&l)
		}, x.Cholesky(), x)
		requireMatches(t, point, func(x []float64) []float64 {
			logDet, _ := mat.LogDet(dense(x))
			return []float64{logDet}
		}, x.LogDet(), x)
		requireMatches(t, point, func(x []float64) []float64 {
			return table(n, 1, func(i, _ int) float64 { return x[i*n+i] + 2 })
		}, x.AddDiag(num(2)).Diagonal(), x)

		for _, cols := range []int{1, 3, 20} {
			b := ad.Input("b", n, cols)
			solution := func(transposed bool) func([]float64) []float64 {
				return func(x []float64) []float64 {
					var solved mat.Dense
					_ = mat.NewTriDense(n, mat.Lower, x[:n*n]).SolveTo(&solved, transposed, mat.NewDense(n, cols, x[n*n:]))
					return flat(&solved)
				}
			}
			both := slices.Concat(point, normals(random(9), n*cols))
			requireMatches(t, both, solution(false), x.SolveLower(b), x, b)
			requireMatches(t, both, solution(true), x.SolveLowerT(b), x, b)
		}
	}
}

// Scalar code and vector kernels round differently, so an element must be read
// from its vector and not computed again.
func TestAVectorEqualsItsOwnElements(t *testing.T) {
	for _, n := range []int{2, 3, 4, 9} {
		x := ad.Input("x", n)
		for _, v := range []expr{x.Sigmoid(), x.Exp(), x.Tanh(), x.Erf()} {
			program, err := ad.CompileValues([]expr{v.Eq(v.Largest()).Sum(), v.Eq(v.At(1)).Sum()}, x)
			require.NoError(t, err)
			e, r := program.NewEvaluator(), random(1)
			for range 200 {
				require.Equal(t, []float64{1, 1}, e.Values(normals(r, n)))
			}
		}
	}
}
