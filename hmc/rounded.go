package hmc

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	// leastRounded is the number of elements from which columns no longer stay in the first cache.
	leastRounded = 4096
	// roundingChange is the most that rounding may change a whitened variance or covariance.
	roundingChange = 0.01
	// widestRounded bounds the ratio of stretches, for a rounded column strays 1e-7 into other directions.
	widestRounded = 1e6
)

// roundedColumns are a low-rank metric's S·C in single precision. A step waits for the
// columns to come from memory, so this halves its time.
//
// The rounded columns define the metric I + C·excess·C', and all arithmetic is in double
// precision, so the sampler stays exact. But they are not quite orthonormal, which the
// momentum must allow for. With C'C = R'R and I + R·excess·R' = V'V, a standard normal z gives
//
//	momentum = z + C·R⁻¹·(V⁻¹ - I)·R'⁻¹·C'z.
type roundedColumns struct {
	scaled      []float32
	shift, gain matrix // take C'z to the coefficients of C above, and to C'·momentum
	scratch     []float64
}

// round rounds the columns of a low-rank metric, if that saves time and hardly changes it.
// Otherwise it returns nil.
func (w *whitening) round() *roundedColumns {
	if len(w.scaled.data) < leastRounded || vec.Path() == "portable" ||
		max(1, slices.Max(w.stretch)) > widestRounded*min(1, slices.Min(w.stretch)) {
		return nil
	}
	c := &roundedColumns{scaled: vec.Aligned32(len(w.scaled.data)), scratch: vec.Aligned(vec.Padded(len(w.stretch)))}
	var plain matrix
	plain.reset(w.dim, len(w.stretch))
	for j := range plain.cols {
		for i, x := range w.scaled.column(j)[:w.dim] {
			at := j*plain.stride + i
			c.scaled[at] = float32(x)
			plain.data[at] = float64(c.scaled[at]) / w.scale[i]
		}
	}
	const singleError = 1e-7 // More comes of a scale that overflows or underflows.
	if !floats.EqualApprox(plain.data, w.plain.data, singleError) || !c.allowFor(&plain, w.stretch, w.excess) {
		return nil
	}
	w.plain = plain
	return c
}

// allowFor finds shift and gain, and reports whether the columns still give the stretches.
func (c *roundedColumns) allowFor(plain *matrix, stretch, excess []float64) bool {
	rank := len(stretch)
	var gram matrix
	gram.inner(plain, plain)
	r, rInverse, ok := upperFactor(gram.transposedView())
	if !ok {
		return false
	}
	var variance, change mat.Dense
	variance.Product(r, mat.NewDiagDense(rank, excess), r.T())
	for i := range rank {
		variance.Set(i, i, variance.At(i, i)+1)
	}
	v, vInverse, ok := upperFactor(&variance)
	if !ok {
		return false
	}
	change.Apply(func(i, j int, x float64) float64 {
		if i == j {
			x -= stretch[j]
		}
		return x / stretch[j]
	}, v)
	if !(mat.Norm(&change, math.Inf(1)) < roundingChange) {
		return false
	}
	c.gain.reset(rank, rank)
	c.gain.transposedView().Product(rInverse, vInverse.T(), r)
	for i := range rank {
		vInverse.SetTri(i, i, vInverse.At(i, i)-1)
	}
	c.shift.reset(rank, rank)
	c.shift.transposedView().Product(rInverse, vInverse.T(), rInverse.T())
	return true
}

// upperFactor returns the U for which U'U is a symmetric matrix, and its inverse.
func upperFactor(symmetric *mat.Dense) (u, inverse *mat.TriDense, ok bool) {
	n, _ := symmetric.Dims()
	var factor mat.Cholesky
	if !factor.Factorize(mat.NewSymDense(n, mat.DenseCopyOf(symmetric).RawMatrix().Data)) {
		return nil, nil, false
	}
	u, inverse = new(mat.TriDense), new(mat.TriDense)
	factor.UTo(u)
	return u, inverse, inverse.InverseTri(u) == nil
}

// launch takes C'z in along, gives the point its projections, and leaves the coefficients of C.
func (c *roundedColumns) launch(p *point, along []float64) {
	c.gain.mulVec(c.scratch, along)
	for j := range p.along {
		p.along[j].offset, p.along[j].momentum = 0, c.scratch[j]
	}
	c.shift.mulVec(c.scratch, along)
	copy(along, c.scratch)
}
