package graph

import (
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// LogDet returns log |det A| for a size×size matrix. Its gradient is A'⁻¹.
func (g *Graph) LogDet(a *Node, size int) *Node {
	if size == 0 {
		return g.Scalar(0)
	}
	value, _ := g.WithGradient(Routine{
		Name: "logdet", Key: size, Cost: float64(size * size * (20 + size)),
		Bind: func(out []float64, args [][]float64) func() {
			// LAPACK reads columns as rows, so it inverts A'.
			lu := blas64.General{Rows: size, Cols: size, Stride: size, Data: make([]float64, size*size)}
			pivots, work := make([]int, size), make([]float64, size)
			return func() {
				copy(lu.Data, args[0])
				if !lapack64.Getrf(lu, pivots) {
					vec.Fill(out, math.NaN())
					out[0] = math.Inf(-1)
					return
				}
				out[0] = 0
				for i := range size {
					out[0] += math.Log(math.Abs(lu.Data[i*size+i]))
				}
				lapack64.Getri(lu, pivots, work, size)
				for i, v := range lu.Data {
					out[1+i%size*size+i/size] = v
				}
			}
		},
	}, a)
	return value
}
