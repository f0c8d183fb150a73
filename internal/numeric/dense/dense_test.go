package dense

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

// Gonum stores by rows, so it sees each matrix here transposed.

func normals(rows, columns int) *mat.Dense {
	m, random := mat.NewDense(rows, columns, nil), rand.New(rand.NewPCG(uint64(rows), uint64(columns)))
	m.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, m)
	return m
}

func covariance(size int) *mat.SymDense {
	var s mat.SymDense
	s.SymOuterK(0.5/float64(size), normals(size, 2*size+3))
	return &s
}

// lowerOnly returns a matrix by columns, with NaN where nothing should read it.
func lowerOnly(m mat.Matrix) []float64 {
	transposed := mat.DenseCopyOf(m.T())
	transposed.Apply(func(j, i int, x float64) float64 {
		if i < j {
			return math.NaN()
		}
		return x
	}, transposed)
	return transposed.RawMatrix().Data
}

func TestMulAdd(t *testing.T) {
	const rows, inner, columns = 37, 2*productDepth + 5, productWidth + 3
	a, b, got := normals(inner, rows), normals(columns, inner), normals(columns, rows)
	var want mat.Dense
	want.Mul(b, a)
	want.Add(&want, got)
	MulAdd(got.RawMatrix().Data, rows, a.RawMatrix().Data, rows, b.RawMatrix().Data, 1, inner, rows, inner, columns)
	require.True(t, mat.EqualApprox(&want, got, 1e-12))
}

func TestInnerAdd(t *testing.T) {
	for _, size := range [][3]int{{3, 5, 2}, {32, 200, 9}, {71, 100, 13}} {
		rows, inner, columns := size[0], size[1], size[2]
		a, b, got := normals(rows, inner), normals(columns, inner), normals(columns, rows)
		var want mat.Dense
		want.Mul(b, a.T())
		want.Add(&want, got)
		InnerAdd(got.RawMatrix().Data, rows, a.RawMatrix().Data, inner, b.RawMatrix().Data, inner, rows, inner, columns)
		require.True(t, mat.EqualApprox(&want, got, 1e-12), size)
	}
}

func TestCholeskyAndItsPullback(t *testing.T) {
	for _, size := range []int{1, 2, 7, 8, 9, 16, 21, 100, 257, 270, 320} {
		a, c := covariance(size), NewCholesky(size)
		var cholesky mat.Cholesky
		require.True(t, cholesky.Factorize(a))
		var u, inverse mat.TriDense
		cholesky.UTo(&u)
		require.NoError(t, inverse.InverseTri(&u))

		// The derivative by A is L⁻ᵀ·Φ(Lᵀ·L̄)·L⁻¹, where Φ keeps the lower triangle and halves the diagonal.
		phi := func(i, j int, x float64) float64 { return x * float64(min(max(i-j+1, 0), 2)) / 2 }
		adjoint := normals(size, size)
		var inner, outer, want mat.Dense
		inner.Mul(&u, adjoint)
		inner.Apply(phi, &inner)
		outer.Product(&inverse, &inner, inverse.T())
		want.Add(&outer, outer.T())
		want.Apply(phi, &want)

		l, out := make([]float64, size*size), make([]float64, size*size)
		for range 2 { // The second round meets what the first left behind.
			c.Factorise(l, lowerOnly(a))
			require.True(t, mat.EqualApprox(&u, mat.NewDense(size, size, l), 1e-12), size)
			c.Pullback(out, l, lowerOnly(adjoint))
			require.True(t, mat.EqualApprox(want.T(), mat.NewDense(size, size, out), 1e-11), size)
		}
	}
}

func TestCholeskyIsNaNFromTheFirstBadPivot(t *testing.T) {
	const size, bad = 20, 11
	for _, pivot := range []float64{-1, 0, math.NaN()} {
		a, l := make([]float64, size*size), make([]float64, size*size)
		for j := range size {
			a[j*size+j] = 4
		}
		a[bad*size+bad] = pivot
		NewCholesky(size).Factorise(l, a)
		for at, x := range l {
			row, column := at%size, at/size
			require.Equal(t, column >= bad && row >= column, math.IsNaN(x), "(%d, %d) with %v", row, column, pivot)
		}
	}
}

func BenchmarkCholesky(b *testing.B) {
	for _, size := range []int{2, 5, 11, 100, 300, 1001, 1024, 2000} {
		a, l, out, c := make([]float64, size*size), make([]float64, size*size), make([]float64, size*size), NewCholesky(size)
		for at := range a {
			a[at] = 1 / (1 + math.Abs(float64(at%size-at/size)))
		}
		c.Factorise(l, a)
		b.Run(fmt.Sprint("factorise", size), func(b *testing.B) {
			for b.Loop() {
				c.Factorise(l, a)
			}
		})
		b.Run(fmt.Sprint("pullback", size), func(b *testing.B) {
			for b.Loop() {
				c.Pullback(out, l, a)
			}
		})
	}
}
