package dense

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A Cholesky is the scratch space for the factors of one size, or for their pullbacks.
type Cholesky struct {
	shape                Trapezoid
	multiplier, diagonal []float64
}

// NewCholesky returns the space for size×size matrices.
func NewCholesky(size int) *Cholesky {
	return &Cholesky{Trapezoid{size, size, size, size}, vec.Aligned(size * size), vec.Aligned(size)}
}

// Factorise sets l to the lower triangle L with L·Lᵀ = A, from the lower triangle of a. The columns are
// NaN from the first at which A is not positive definite.
func (c *Cholesky) Factorise(l, a []float64) {
	size, root := c.shape.Width, c.diagonal
	copy(l, a)
	clear(root)
	c.shape.Eliminate(l, c.multiplier, root, root)
	vec.Sqrt(root, root)
	for j := range size {
		if !(root[j] <= math.MaxFloat64) {
			vec.Fill(root[j:], math.NaN())
		}
		column := l[j*size:][:size]
		vec.Scale(column[j:], root[j], column[j:])
		clear(column[:j])
	}
}

// Pullback sets out to the derivative by the lower triangle of A, given L and the derivative by it.
func (c *Cholesky) Pullback(out, l, adjoint []float64) {
	size := c.shape.Width
	for j := range size {
		from, to := j*size+j, (j+1)*size
		inverse := 1 / l[from]
		vec.Scale(c.multiplier[from:to], -inverse, l[from:to])
		vec.Scale(out[from:to], inverse, adjoint[from:to])
	}
	clear(c.diagonal)
	c.shape.Pullback(out, c.multiplier, c.diagonal)
	for j, twice := range c.diagonal {
		clear(out[j*size:][:j])
		out[j*size+j] = twice / 2
	}
}
