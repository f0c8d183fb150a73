package hmc

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// ridge is added to both scatter matrices, so that directions the draws never
// saw keep the diagonal's scale.
const ridge = 1e-5

// A solver finds the covariance S for which S·Cg·S = Cx, where Cx and Cg are
// the scatter matrices of draws and gradients, in the whole space or a part.
type solver struct {
	basis      matrix // of the subspace; no columns for the whole space
	factor     matrix // S = factor·factor', in that basis
	directions matrix // S's eigenvectors, in the whole space

	x, g, cx, cg, a, b matrix
	values             []float64
	decomposer         decomposer
}

// solve sets factor. It returns how much the sum of squares of draws and of
// gradients, averaged, falls when they are whitened by it.
func (s *solver) solve(x, g *matrix, rank int) (removed float64, ok bool) {
	s.values = slices.Grow(s.values[:0], rank)[:rank]
	s.basis.cols = 0
	if rank < x.rows {
		s.findSubspace(x, g, rank)
		if rank = s.basis.cols; rank == 0 {
			return 0, false
		}
		s.x.inner(&s.basis, x)
		s.g.inner(&s.basis, g)
		x, g, s.values = &s.x, &s.g, s.values[:rank]
	}
	removed = s.scatter(x, g)

	// With Cg = R·R' and R'·Cx·R = V·D·V', the factor is inverse(R')·V·D^¼.
	// To LAPACK, which stores by rows, the lower triangle R is an upper one.
	var routines gonum.Implementation
	root := &s.cg
	if !routines.Dpotrf(blas.Upper, rank, root.data, root.stride) {
		return 0, false
	}
	for j := range rank {
		clear(root.column(j)[:j])
	}
	s.a.mul(&s.cx, root)
	s.b.inner(root, &s.a)
	if !s.eigen(&s.a, &s.b) || !routines.Dtrtri(blas.Upper, blas.NonUnit, rank, root.data, root.stride) {
		return 0, false
	}
	for j, value := range s.values {
		removed -= math.Sqrt(value)
		vec.Scale(s.a.column(j), math.Sqrt(math.Sqrt(value)), s.a.column(j))
	}
	s.factor.inner(root, &s.a)
	return removed, vec.AllFinite(s.factor.data)
}

// findSubspace sets basis to the leading principal directions of draw plus
// gradient. That sum vanishes wherever the diagonal already fits, so a few
// draws reveal the rest even among many dimensions.
func (s *solver) findSubspace(x, g *matrix, rank int) {
	residuals := &s.directions
	residuals.reset(x.rows, x.cols)
	vec.Add(residuals.data, x.data, g.data)
	s.basis.reset(x.rows, rank)
	for j := range rank {
		copy(s.basis.column(j), residuals.column(j*x.cols/rank))
	}
	s.basis.orthonormalize(s.values)
	for range 2 { // power iterations
		s.a.inner(residuals, &s.basis)
		s.basis.mul(residuals, &s.a)
		s.basis.orthonormalize(s.values)
	}
}

// scatter sets cx and cg with their ridges, and returns the mean of their traces.
// Along a very stiff direction of a subspace the draws hardly vary, so the ridge
// shrinks as the other matrix grows; it also stays above the rounding error.
func (s *solver) scatter(x, g *matrix) (trace float64) {
	s.cx.outer(x)
	s.cg.outer(g)
	for j := range s.cx.cols {
		draws, gradients := &s.cx.column(j)[j], &s.cg.column(j)[j]
		shift := 1.0
		if s.basis.cols > 0 {
			shift = (*draws + 1) / (*gradients + 1)
		}
		*draws += ridge*min(1, shift) + 1e-14**draws
		*gradients += ridge*min(1, 1/shift) + 1e-14**gradients
		trace += (*draws + *gradients) / 2
	}
	return trace
}

// axes sets directions to S's eigenvectors, and returns its eigenvalues in
// ascending order.
func (s *solver) axes() (variances []float64, ok bool) {
	s.b.outer(&s.factor)
	if s.basis.cols == 0 {
		return s.values, s.eigen(&s.directions, &s.b)
	}
	ok = s.eigen(&s.a, &s.b)
	s.directions.mul(&s.basis, &s.a)
	return s.values, ok
}

// eigen decomposes a positive definite matrix, which it destroys. Eigenvalues
// lost to rounding are raised to its level.
func (s *solver) eigen(vectors, m *matrix) bool {
	ok := s.decomposer.decompose(vectors, s.values, m)
	for j, value := range s.values {
		s.values[j] = max(value, 1e-16*s.values[m.cols-1])
	}
	return ok && s.values[0] > 0
}
