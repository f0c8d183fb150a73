package lbfgs

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A Root is a factor L of an ascent's inverse Hessian H = L·L', in its frame. It is a diagonal
// times one term for each secant pair, since the BFGS update by a step s and a fall y is
//
//	H ← (I + s·v')·H·(I + s·v')',   v = H⁻¹s/√(s'y · s'H⁻¹s) − y/s'y
type Root struct {
	LogDet float64
	scale  []float64
	terms  []term
}

// A term is I + s·v'.
type term struct {
	s, v []float64
	det  float64 // 1 + v's
}

// Root returns a copy of what the ascent has learnt, and the quasi-Newton step H·Slope.
func (a *Ascent) Root() (root *Root, step []float64) {
	r := &Root{scale: slices.Clone(a.Variance)}
	for i, variance := range r.scale {
		r.scale[i] = math.Sqrt(variance)
		r.LogDet += math.Log(r.scale[i])
	}
	for _, p := range a.pairs {
		v := slices.Clone(p.step)
		r.solve(v)
		det := math.Sqrt(vec.Dot(v, p.step) / p.curvature)
		vec.Scale(v, 1/(det*p.curvature), v)
		vec.Axpy(v, -1/p.curvature, p.fall, v)
		r.terms = append(r.terms, term{slices.Clone(p.step), v, det})
		r.LogDet += math.Log(det)
	}
	a.aim()
	return r, slices.Clone(a.step)
}

// Mul sets dst to L·z.
func (r *Root) Mul(dst, z []float64) {
	vec.Mul(dst, r.scale, z)
	for _, t := range r.terms {
		vec.Axpy(dst, vec.Dot(t.v, dst), t.s, dst)
	}
}

// MulTransposed sets x to L'·x.
func (r *Root) MulTransposed(x []float64) {
	for _, t := range slices.Backward(r.terms) {
		vec.Axpy(x, vec.Dot(t.s, x), t.v, x)
	}
	vec.Mul(x, r.scale, x)
}

// solve sets x to H⁻¹x.
func (r *Root) solve(x []float64) {
	for _, t := range slices.Backward(r.terms) {
		vec.Axpy(x, -vec.Dot(t.v, x)/t.det, t.s, x)
	}
	for i, scale := range r.scale {
		x[i] /= scale * scale
	}
	for _, t := range r.terms {
		vec.Axpy(x, -vec.Dot(t.s, x)/t.det, t.v, x)
	}
}
