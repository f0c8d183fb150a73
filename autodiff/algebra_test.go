package autodiff_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

func TestLinearAlgebraMatchesGonum(t *testing.T) {
	for _, n := range []int{1, 2, 5, 9} {
		x, b := ad.Input("x", n, n), ad.Input("b", n, 3)
		point := normals(random(3), n*n)
		for i := range n { // Large elements off the diagonal call for pivoting.
			point[i*n+(i+1)%n] += 4
		}
		of := func(f func(result, a *mat.Dense, rest []float64)) func([]float64) []float64 {
			return func(x []float64) []float64 {
				var result mat.Dense
				f(&result, mat.NewDense(n, n, x[:n*n]), x[n*n:])
				return flat(&result)
			}
		}
		requireMatches(t, slices.Concat(point, normals(random(4), 3*n)), of(func(result, a *mat.Dense, b []float64) {
			require.NoError(t, result.Solve(a, mat.NewDense(n, 3, b)))
		}), x.Solve(b), x, b)
		requireMatches(t, point, of(func(result, a *mat.Dense, _ []float64) { require.NoError(t, result.Inverse(a)) }), x.Inverse(), x)
		requireMatches(t, point, of(func(result, a *mat.Dense, _ []float64) { result.Exp(a) }), x.MatExp(), x)
		requireMatches(t, point, func(x []float64) []float64 { return []float64{mat.Det(mat.NewDense(n, n, x))} }, x.Det(), x)

		values, vectors := x.EigenSym()
		requireMatches(t, point, func(x []float64) []float64 {
			return table(n, n, func(i, j int) float64 { return x[max(i, j)*n+min(i, j)] })
		}, vectors.MatMul(values.Diag()).MatMul(vectors.T()), x)
	}
}

func evaluated(t *testing.T, x expr) []float64 {
	t.Helper()
	values, err := x.Eval()
	require.NoError(t, err)
	return values
}

func TestLinearAlgebraMatchesClosedForms(t *testing.T) {
	square := func(elements ...float64) expr { return ad.ConstArray(elements, 2, 2) }
	values, vectors := square(2, math.NaN(), 1, 2).EigenSym()
	requireClose(t, []float64{1, 3}, evaluated(t, values), 1e-14)
	requireClose(t, []float64{1, 1, -1, 1}, evaluated(t, vectors.Scale(math.Sqrt2)), 1e-14)

	sin, cos := math.Sincos(100)
	requireClose(t, []float64{cos, -sin, sin, cos}, evaluated(t, square(0, -100, 100, 0).MatExp()), 1e-12)
	requireClose(t, []float64{-300, -0.01}, evaluated(t, square(-300, 0, 300, -0.01).MatExp().Diagonal().Log()), 1e-12)

	for _, undefined := range []expr{square(1, 2, 2, 4).Inverse(), square(1, math.Inf(1), 0, 1).MatExp()} {
		require.True(t, math.IsNaN(evaluated(t, undefined)[0]))
	}
}

func TestGradientsAtSingularMatricesAndEqualEigenvalues(t *testing.T) {
	x := ad.Input("x", 2, 2)
	value, cofactors := gradientAt(compile(t, x.Det(), x), 1, 2, 3, 6)
	require.Zero(t, value)
	requireClose(t, []float64{6, -3, -2, 1}, cofactors, 1e-14)

	values, _ := x.EigenSym()
	_, gradient := gradientAt(compile(t, values.Log().Sum(), x), 2, 0, 0, 2)
	requireClose(t, []float64{0.5, 0, 0, 0.5}, gradient, 1e-14)
}

func TestLinearAlgebraAllocatesNothing(t *testing.T) {
	x := ad.Input("x", 6, 6)
	_, vectors := x.EigenSym()
	e := compile(t, x.Inverse().Add(x.MatExp()).Add(vectors).Sum().Add(x.Det()), x).NewEvaluator()
	point, gradient := normals(random(1), 36), make([]float64, 36)
	require.Zero(t, testing.AllocsPerRun(5, func() { e.Gradient(point, gradient) }))
}

func TestSparseProduct(t *testing.T) {
	row, col := []int{2, 0, 2, 2, 3}, []int{1, 0, 2, 1, 0}
	values, x := ad.Input("values", 5), ad.Input("x", 3)
	requireMatches(t, normals(random(1), 8), func(p []float64) []float64 {
		a := mat.NewDense(5, 3, nil)
		for k, v := range p[:5] {
			a.Set(row[k], col[k], a.At(row[k], col[k])+v)
		}
		return product(a, mat.NewVecDense(3, p[5:]))
	}, ad.SparseMatVec(5, ad.Const(row), ad.Const(col), values, x), values, x)
}

func TestMistakesInLinearAlgebra(t *testing.T) {
	wide, x, at := ad.Input("wide", 2, 3), ad.Input("x", 3), ad.Const([]int{0, 1, 2})
	values, _ := wide.EigenSym()
	for name, mistakes := range map[string][]expr{
		"Solve": {wide.Solve(x), x.Diag().Solve(wide)}, "Inverse": {wide.Inverse(), num(1).Inverse()},
		"Det": {wide.Det()}, "MatExp": {x.MatExp()}, "EigenSym": {values},
		"SparseMatVec": {
			ad.SparseMatVec(2, at, at, x, x), ad.SparseMatVec(-1, at, at, x, x), ad.SparseMatVec(3, x, at, x, x),
			ad.SparseMatVec(3, at, at.Shift(1), x, x), ad.SparseMatVec(3, at.Slice(0, 2), at, x, x), ad.SparseMatVec(3, at, at, x, wide),
		},
	} {
		for _, mistake := range mistakes {
			require.ErrorContains(t, mistake.Err(), name)
		}
	}
}

func TestAStepMayHoldLinearAlgebra(t *testing.T) {
	x, times := ad.Input("x", 2, 2), []float64{0.1, 0.5, 0.2, 0.3, 0.4, 0.1}
	// Solving by exp(−x·t) moves a state on by exp(x·t).
	states := ad.Scan(func(state expr, elapsed ...expr) expr {
		return x.Mul(elapsed[0]).Neg().MatExp().Solve(state)
	}, ad.Const([]float64{1, 2}), ad.Const(times))
	requireMatches(t, normals(random(1), 4), func(x []float64) []float64 {
		var whole mat.Dense
		whole.Scale(1.6, mat.NewDense(2, 2, x))
		whole.Exp(mat.DenseCopyOf(&whole))
		return product(&whole, mat.NewVecDense(2, []float64{1, 2}))
	}, states.At(-1), x)
}
