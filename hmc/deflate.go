package hmc

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// tryDeflated fits the metric again, with scales that owe nothing to a few stiff
// directions, and keeps the closer fit.
//
// One stiff direction, such as that of a sum held near zero, swamps the gradient of
// every coordinate in it. All their scales then come out tiny, and a low-rank metric
// cannot widen the many directions that are left.
func (f *fitter) tryDeflated(result *fit, rank int) {
	other := *result
	scale := slices.Clone(result.metric.Scale)
	changed := false
	for range deflationRounds {
		factors := f.deflater.factors(&f.draws, &f.gradients, min(rank, mostStiff, f.draws.cols/2), f.rules.StiffRatio)
		if factors == nil {
			break
		}
		changed = true
		f.rescale(factors)
		vec.Mul(scale, scale, factors)
	}
	if !changed {
		return
	}
	other.metric = linearMetric{Kind: Diagonal, Scale: scale}
	f.correlate(&other, rank)
	if other.misfit < result.misfit && other.metric.fits(len(scale)) {
		*result = other
	}
}

// A deflater holds scratch space.
type deflater struct {
	solver                 solver
	scores, loadings, part matrix
}

// factors returns how far each scale should change once the stiff directions are
// regressed out of the draws x and the gradients g, or nil if there are none.
func (d *deflater) factors(x, g *matrix, most int, stiffRatio float64) []float64 {
	if !d.findStiff(x, g, most, stiffRatio) {
		return nil
	}
	spread, pull := d.residualSquares(x), d.residualSquares(g)
	for i := range spread {
		spread[i] = math.Sqrt(math.Sqrt(spread[i] / pull[i]))
		if !(spread[i] > 1/farthest && spread[i] < farthest) {
			spread[i] = 1
		}
	}
	return spread
}

// findStiff sets scores to the leading principal components of draw plus gradient,
// one row for each draw, down to the last that stands clear of the rest.
func (d *deflater) findStiff(x, g *matrix, most int, stiffRatio float64) bool {
	s := &d.solver
	s.values = slices.Grow(s.values[:0], most)[:most]
	s.findSubspace(x, g, most)
	if s.basis.cols == 0 {
		return false
	}
	residuals := &s.directions
	s.x.inner(residuals, &s.basis)
	s.b.inner(&s.x, &s.x)
	s.values = s.values[:s.basis.cols]
	if !s.eigen(&s.a, &s.b) {
		return false
	}
	// Among n draws of dim equal variances, the largest component has this share of the sum.
	dim, n := float64(x.rows), float64(x.cols)
	chance := math.Pow(1/math.Sqrt(n)+1/math.Sqrt(dim), 2)
	rest := max(0, vec.Dot(residuals.data, residuals.data)-vec.Sum(s.values))
	first := 0
	for first < len(s.values) && !(s.values[first] > stiffRatio*chance*rest && rest > 0) {
		rest += s.values[first]
		first++
	}
	if first == len(s.values) {
		return false
	}
	d.scores.mul(&s.x, &s.a)
	d.scores.data = d.scores.data[:copy(d.scores.data, d.scores.data[first*d.scores.stride:])]
	d.scores.cols -= first
	d.scores.orthonormalize(s.values)
	return d.scores.cols > 0
}

// residualSquares returns the sum of squares of each row of m, less its regression on the scores.
func (d *deflater) residualSquares(m *matrix) []float64 {
	d.loadings.mul(m, &d.scores)
	d.part.transpose(&d.scores)
	residual, squares := vec.Aligned(m.stride), make([]float64, m.stride)
	for j := range m.cols {
		d.loadings.mulVec(residual, d.part.column(j))
		vec.Sub(residual, m.column(j), residual)
		vec.MulAdd(squares, residual, residual, squares)
	}
	return squares[:m.rows]
}
