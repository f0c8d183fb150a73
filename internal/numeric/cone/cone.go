// Package cone projects a vector onto a cone {d : a·d ≥ 0 for each of some a}, by Lawson and
// Hanson's non-negative least squares. The projection of Σa is 0 unless some d in the cone has an
// a·d above 0, which makes it the test for separation in a regression.
package cone

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Tolerance is the cosine under which a constraint counts as met with equality.
const Tolerance = 1e-9

// A Projection is that of one vector, onto a cone that narrows as constraints are added.
type Projection struct {
	target      []float64
	constraints [][]float64 // of length 1
	// The point is target + Σ weights[k]·active[k], and active = Q·R. r holds R's columns.
	point, weights []float64
	q, r           [][]float64
}

// New returns the projection of target onto the whole space.
func New(target []float64) *Projection {
	return &Projection{target: target, point: slices.Clone(target)}
}

// Point returns the projection, or nil if it is 0.
func (p *Projection) Point() []float64 {
	if length(p.point) <= Tolerance*length(p.target) {
		return nil
	}
	return p.point
}

// Narrow adds constraints, which it keeps and rescales, and moves the point into the cone.
func (p *Projection) Narrow(constraints ...[]float64) {
	for _, a := range constraints {
		if size := length(a); size > 0 {
			vec.Scale(a, 1/size, a)
			p.constraints = append(p.constraints, a)
		}
	}
	// The method ends in exact arithmetic. The bound is against rounding.
	for range 50 + 10*len(p.target) {
		worst := p.mostBroken()
		if worst == nil || !p.activate(worst) {
			return
		}
		p.settle()
	}
}

func (p *Projection) mostBroken() (worst []float64) {
	if p.Point() == nil {
		return nil
	}
	lowest := -Tolerance * length(p.point)
	for _, a := range p.constraints {
		if gap := vec.Dot(a, p.point); gap < lowest {
			worst, lowest = a, gap
		}
	}
	return worst
}

// activate appends a column to the factorisation, unless the others span it.
func (p *Projection) activate(a []float64) bool {
	q, r := slices.Clone(a), make([]float64, len(p.q)+1)
	p.orthogonalise(q, r)
	size := length(q)
	if size < Tolerance/2 {
		return false
	}
	vec.Scale(q, 1/size, q)
	r[len(p.q)] = size
	p.q = append(p.q, q)
	p.r = append(p.r, r)
	p.weights = append(p.weights, 0)
	return true
}

// orthogonalise moves x's part in the span of Q to coordinates. A second pass mends the first's rounding.
func (p *Projection) orthogonalise(x, coordinates []float64) {
	for range 2 {
		for k, q := range p.q {
			part := vec.Dot(q, x)
			vec.Axpy(x, -part, q, x)
			coordinates[k] += part
		}
	}
}

// settle moves the weights towards their least-squares values, and drops each that reaches 0 on the way.
func (p *Projection) settle() {
	for {
		best := p.leastSquares()
		step, blocking := 1.0, -1
		for k, w := range p.weights {
			if best[k] < 0 && w/(w-best[k]) < step {
				step, blocking = w/(w-best[k]), k
			}
		}
		vec.Axpby(p.weights, 1-step, p.weights, step, best)
		if blocking < 0 {
			return
		}
		p.deactivate(blocking)
	}
}

// leastSquares sets the point as if the active constraints were equalities, and returns their weights.
func (p *Projection) leastSquares() []float64 {
	weights := make([]float64, len(p.q))
	copy(p.point, p.target)
	p.orthogonalise(p.point, weights)
	vec.Scale(weights, -1, weights)
	for k, column := range slices.Backward(p.r) {
		weights[k] /= column[k]
		vec.Axpy(weights[:k], -weights[k], column[:k], weights[:k])
	}
	return weights
}

// deactivate removes a column, and makes R triangular again by Givens rotations.
func (p *Projection) deactivate(k int) {
	p.r = slices.Delete(p.r, k, k+1)
	p.weights = slices.Delete(p.weights, k, k+1)
	for ; k < len(p.r); k++ {
		size := math.Hypot(p.r[k][k], p.r[k][k+1])
		cos, sin := p.r[k][k]/size, p.r[k][k+1]/size
		for _, column := range p.r[k:] {
			column[k], column[k+1] = cos*column[k]+sin*column[k+1], cos*column[k+1]-sin*column[k]
		}
		p.r[k] = p.r[k][:k+1]
		a, b := p.q[k], p.q[k+1]
		for i := range a {
			a[i], b[i] = cos*a[i]+sin*b[i], cos*b[i]-sin*a[i]
		}
	}
	p.q = p.q[:len(p.r)]
}

func length(x []float64) float64 { return math.Sqrt(vec.Dot(x, x)) }
