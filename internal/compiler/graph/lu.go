package graph

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// lu is a factorisation with partial pivoting. LAPACK reads columns as rows, so it is that of A'.
type lu struct {
	blas64.General
	pivots []int
	work   []float64
}

func byRows(data []float64, rows int) blas64.General {
	cols := len(data) / rows
	return blas64.General{Rows: rows, Cols: cols, Stride: cols, Data: data}
}

func newLU(size int) *lu {
	return &lu{byRows(make([]float64, size*size), size), make([]int, size), make([]float64, size)}
}

func luCost(size int) float64 { return float64(size * size * (20 + size)) }

// factorise reports whether A is regular.
func (f *lu) factorise(a []float64) bool {
	copy(f.Data, a)
	return lapack64.Getrf(f.General, f.pivots)
}

func (f *lu) pivot(i int) *float64 { return &f.Data[i*f.Stride+i] }

func (f *lu) determinant() float64 {
	fraction, exponent := 1.0, 0 // apart, so that no partial product overflows
	for i, row := range f.pivots {
		var more int
		fraction, more = math.Frexp(fraction * *f.pivot(i))
		exponent += more
		if row != i {
			fraction = -fraction
		}
	}
	return math.Ldexp(fraction, exponent)
}

// invert stores factor·A'⁻¹, and uses the factorisation up.
func (f *lu) invert(out []float64, factor float64) {
	size := f.Rows
	lapack64.Getri(f.General, f.pivots, f.work, size)
	for i, v := range f.Data {
		out[i%size*size+i/size] = factor * v
	}
}

// LogDet returns log |det A| for a size×size matrix. Its gradient is A'⁻¹.
func (g *Graph) LogDet(a *Node, size int) *Node {
	if size == 0 {
		return g.Scalar(0)
	}
	value, _ := g.WithGradient(Routine{
		Name: "logdet", Key: size, Cost: luCost(size),
		Bind: func(out []float64, args [][]float64) func() {
			f := newLU(size)
			return func() {
				if !f.factorise(args[0]) {
					vec.Fill(out, math.NaN())
					out[0] = math.Inf(-1)
					return
				}
				out[0] = 0
				for i := range size {
					out[0] += math.Log(math.Abs(*f.pivot(i)))
				}
				f.invert(out[1:], 1)
			}
		},
	}, a)
	return value
}

// Det returns det A for a size×size matrix. Its gradient is the cofactors, det A·A'⁻¹.
func (g *Graph) Det(a *Node, size int) *Node {
	if size == 0 {
		return g.Scalar(1)
	}
	value, _ := g.WithGradient(Routine{
		Name: "det", Key: size, Cost: luCost(size),
		Bind: func(out []float64, args [][]float64) func() {
			f := newLU(size)
			return func() {
				f.factorise(args[0])
				clear(out)
				out[0] = f.determinant()
				// Cofactors are continuous, so a tiny pivot serves for one of 0.
				tiny := 0x1p-100 * max(floats.Norm(args[0], math.Inf(1)), 0x1p-100)
				for i := range size {
					if *f.pivot(i) == 0 {
						*f.pivot(i) = tiny
					}
				}
				if nearby := f.determinant(); nearby != 0 {
					f.invert(out[1:], nearby)
				}
			}
		},
	}, a)
	return value
}

// SolveGeneral solves A·x = b for each row b of a matrix with size columns, and returns
// the solutions as rows. They are NaN if A is singular.
func (g *Graph) SolveGeneral(a, b *Node, size int) *Node {
	if b.Len == 0 {
		return b
	}
	cost, count := luCost(size)+float64(size*b.Len), b.Len/size
	solve := func(f *lu, x, a, b []float64, transpose blas.Transpose) {
		if !f.factorise(a) {
			vec.Fill(x, math.NaN())
			return
		}
		copy(x, b)
		lapack64.Getrs(transpose, f.General, byRows(x, size), f.pivots)
	}
	// The adjoint of b is A'⁻¹·adjoint, and that of A is its outer product with −x.
	reverse := &Routine{Name: "lu solve'", Key: [2]int{size, count}, Cost: cost, Bind: func(out []float64, args [][]float64) func() {
		f, forA, forB, x := newLU(size), out[:size*size], out[size*size:], args[1]
		return unlessDiscarded(out, args[2], func() {
			solve(f, forB, args[0], args[2], blas.NoTrans)
			for at, weight := range forB {
				if weight == 0 {
					continue
				}
				for j := range size {
					forA[j*size+at/count] -= weight * x[j*count+at%count]
				}
			}
		})
	}}
	return g.Call(&Routine{
		Name: "lu solve", Key: [2]int{size, count}, Cost: cost,
		Bind: func(out []float64, args [][]float64) func() {
			f := newLU(size)
			return func() { solve(f, out, args[0], args[1], blas.Trans) }
		},
		Pullback: func(g *Graph, n, adjoint *Node) []*Node {
			both := g.Call(reverse, size*size+n.Len, n.Args[0], n, adjoint)
			return []*Node{g.Slice(both, 0, size*size), g.Slice(both, size*size, n.Len)}
		},
	}, b.Len, a, b)
}

// unlessDiscarded zeroes out, and runs a pullback only if its adjoint is not all 0. So a
// result that nothing uses may be NaN.
func unlessDiscarded(out, adjoint []float64, pullback func()) func() {
	return func() {
		clear(out)
		if floats.Norm(adjoint, 1) != 0 {
			pullback()
		}
	}
}
