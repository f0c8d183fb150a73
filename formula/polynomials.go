package formula

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

func powers(x []float64, degree int) [][]float64 {
	columns := [][]float64{x}
	for k := 1; k < degree; k++ {
		columns = append(columns, floats.MulTo(make([]float64, len(x)), columns[k-1], x))
	}
	return columns
}

// orthogonalPolynomials finds, by Stieltjes's procedure, the recurrence of those that are orthonormal over x:
//
//	norm[k+1]·q[k+1] = (x − centre[k])·q[k] − norm[k]·q[k−1],   q[0] = 1/norm[0]
func orthogonalPolynomials(x []float64, degree int) placement {
	p := placement{Norms: []float64{math.Sqrt(float64(len(x)))}}
	before, q := p.start(len(x))
	for k := range degree {
		shift := 0.0
		for row, v := range x {
			shift += (v - x[0]) * q[row] * q[row]
		}
		p.Centres = append(p.Centres, x[0]+shift)
		next := p.step(k, x, before, q)
		p.Norms = append(p.Norms, floats.Norm(next, 2))
		floats.Scale(1/p.Norms[k+1], next)
		before, q = q, next
	}
	return p
}

// polynomials returns the columns of R's poly, at any x.
func (p placement) polynomials(x []float64) (columns [][]float64) {
	before, q := p.start(len(x))
	for k := range p.Centres {
		next := p.step(k, x, before, q)
		floats.Scale(1/p.Norms[k+1], next)
		columns = append(columns, next)
		before, q = q, next
	}
	return columns
}

func (p placement) start(count int) (before, q []float64) {
	return make([]float64, count), slices.Repeat([]float64{1 / p.Norms[0]}, count)
}

// step returns the right side of the recurrence.
func (p placement) step(k int, x, before, q []float64) []float64 {
	next := make([]float64, len(x))
	for row, v := range x {
		next[row] = (v-p.Centres[k])*q[row] - p.Norms[k]*before[row]
	}
	return next
}
