package graph

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/dense"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// MatExp returns the exponential of a size×size matrix. Its pullback is its own derivative at A'.
func (g *Graph) MatExp(a *Node, size int) *Node {
	if size == 0 {
		return a
	}
	cost := 22 * float64(size) * (15 + float64(size*size)/40)
	reverse := &Routine{Name: "matexp'", Key: size, Cost: 3 * cost, Bind: func(out []float64, args [][]float64) func() {
		space := dense.NewExponential(size)
		return unlessDiscarded(out, args[1], func() { space.Derivative(out, args[0], args[1]) })
	}}
	return g.Call(&Routine{
		Name: "matexp", Key: size, Cost: cost,
		Bind: func(out []float64, args [][]float64) func() {
			space := dense.NewExponential(size)
			return func() { space.Exp(out, args[0]) }
		},
		Pullback: func(g *Graph, n, adjoint *Node) []*Node {
			return []*Node{g.Call(reverse, n.Len, g.Transpose(n.Args[0], size), adjoint)}
		},
	}, a.Len, a)
}

// Eigen returns the eigenvectors of a symmetric size×size matrix as columns, and its rising
// eigenvalues as one more. It reads the lower triangle.
func (g *Graph) Eigen(a *Node, size int) *Node {
	if size == 0 {
		return a
	}
	reverse := &Routine{Name: "eigen'", Key: size, Cost: luCost(size), Bind: func(out []float64, args [][]float64) func() {
		work := make([]float64, 2*size*size)
		return unlessDiscarded(out, args[1], func() { pullEigenBack(out, args[0], args[1], work, size) })
	}}
	return g.Call(&Routine{
		Name: "eigen", Key: size, Cost: 8 * luCost(size),
		Bind: func(out []float64, args [][]float64) func() {
			work := make([]float64, size*(size+3))
			return func() { decompose(out, args[0], work, size) }
		},
		Pullback: func(g *Graph, n, adjoint *Node) []*Node { return []*Node{g.Call(reverse, size*size, n, adjoint)} },
	}, a.Len+size, a)
}

// negligible is the largest element of a unit vector that may be rounding alone.
const negligible = 1e-8

func decompose(out, a, work []float64, size int) {
	// LAPACK reads columns as rows, so it sees the upper triangle.
	s := blas64.Symmetric{N: size, Stride: size, Uplo: blas.Upper, Data: work[:size*size]}
	work = work[size*size:]
	copy(s.Data, a)
	for j := range size {
		clear(s.Data[j*size:][:j])
	}
	if !vec.AllFinite(s.Data) || !lapack64.Syev(lapack.EVCompute, s, out[size*size:], work, len(work)) {
		vec.Fill(out, math.NaN())
		return
	}
	for i, v := range s.Data {
		out[i%size*size+i/size] = v
	}
	for j := range size {
		vector := out[j*size:][:size]
		if first := slices.IndexFunc(vector, func(v float64) bool { return math.Abs(v) > negligible }); first >= 0 && vector[first] < 0 {
			floats.Scale(-1, vector)
		}
	}
}

// pullEigenBack adds V·M·V' to the lower triangle of out. The diagonal of M is the adjoint of the
// values, and M[i,j] is v[i]·adjoint(v[j]) / (λ[j] − λ[i]).
func pullEigenBack(out, result, adjoint, work []float64, size int) {
	square := size * size
	vectors, values, m, product := result[:square], result[square:], work[:square], work[square:]
	for j := range size {
		for i := range size {
			weight := floats.Dot(vectors[i*size:][:size], adjoint[j*size:][:size])
			if weight != 0 { // Equal values do no harm if their vectors are not used.
				weight /= values[j] - values[i]
			}
			m[j*size+i] = weight
		}
		m[j*size+j] = adjoint[square+j]
	}
	clear(product)
	dense.MulAdd(product, size, vectors, size, m, 1, size, size, size, size)
	clear(m)
	dense.MulAdd(m, size, product, size, vectors, size, 1, size, size, size)
	for at, v := range m {
		i, j := at%size, at/size
		out[min(i, j)*size+max(i, j)] += v
	}
}
