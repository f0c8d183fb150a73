package lbfgs

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A Frame is a preconditioner: a step z in it moves the position by L·z.
type Frame interface {
	// Move sets dst to L·step.
	Move(dst, step []float64)
	// Slope sets dst to L'·gradient.
	Slope(dst, gradient []float64)
}

// A pair is a step and the fall of the slope over it, both in the frame.
type pair struct {
	step, fall []float64
	curvature  float64 // step·fall
	weight     float64 // scratch
}

// An Ascent moves a cursor uphill. Call Restart before the first step, and whenever the cursor or
// the frame has been changed by anything else.
type Ascent struct {
	// Limit returns the greatest multiple of direction by which position may move in one step.
	Limit func(position, direction []float64) float64
	// Clip, if set, may shorten the elements of a proposed step in the frame.
	Clip func(step []float64)
	// Exact asks for nearly exact line searches. They make the method conjugate gradients, which
	// pays when correlations are strong.
	Exact bool
	// Diagonal fits Variance to each coordinate, in place of one value for all.
	Diagonal bool

	// Variance is the diagonal inverse Hessian in the frame that the secant pairs correct.
	// Each step that measures a curvature updates it.
	Variance []float64
	// Slope is the gradient at the cursor, in the frame.
	Slope []float64

	cursor *Cursor
	frame  Frame
	pairs  []pair // oldest first; those beyond the length are spare

	step, direction, scratch []float64
}

// New returns an ascent that keeps the given number of secant pairs, at least one.
func New(cursor *Cursor, frame Frame, memory int) *Ascent {
	dim := len(cursor.At.Position)
	stride := vec.Padded(dim)
	free := vec.Aligned((2*memory + 5) * stride)
	next := func() []float64 {
		v := free[:dim:dim]
		free = free[stride:]
		return v
	}
	pairs := make([]pair, memory)
	for j := range pairs {
		pairs[j] = pair{step: next(), fall: next()}
	}
	return &Ascent{
		Variance: next(), Slope: next(),
		cursor: cursor, frame: frame, pairs: pairs[:0],
		step: next(), direction: next(), scratch: next(),
	}
}

// Restart forgets all curvature, and reads the slope afresh.
func (a *Ascent) Restart() {
	a.pairs = a.pairs[:0]
	vec.Fill(a.Variance, 1)
	a.frame.Slope(a.Slope, a.cursor.At.Gradient)
}

// Measured reports whether any step since Restart has measured a curvature.
func (a *Ascent) Measured() bool { return len(a.pairs) > 0 }

// An Outcome describes a step.
type Outcome struct {
	Moved   bool // if not, the line search found nothing higher
	Curved  bool // the slope fell distinctly
	Limited bool // Limit decided the length
}

// Step searches along the quasi-Newton direction.
func (a *Ascent) Step() Outcome {
	a.aim()
	if a.Clip != nil {
		a.Clip(a.step)
	}
	a.frame.Move(a.direction, a.step)
	limit := math.Inf(1)
	if a.Limit != nil {
		limit = a.Limit(a.cursor.At.Position, a.direction)
	}
	length, curved := a.cursor.Search(a.direction, limit, a.Exact)
	if length == 0 {
		return Outcome{}
	}
	a.remember(length)
	return Outcome{Moved: true, Curved: curved, Limited: length == limit}
}

// aim sets step to the inverse Hessian times the slope, by the two-loop recursion.
func (a *Ascent) aim() {
	copy(a.step, a.Slope)
	for j := len(a.pairs) - 1; j >= 0; j-- {
		p := &a.pairs[j]
		p.weight = vec.Dot(p.step, a.step) / p.curvature
		vec.Axpy(a.step, -p.weight, p.fall, a.step)
	}
	vec.Mul(a.step, a.step, a.Variance)
	for j := range a.pairs {
		p := &a.pairs[j]
		vec.Axpy(a.step, p.weight-vec.Dot(p.fall, a.step)/p.curvature, p.step, a.step)
	}
}

// remember updates the slope, and keeps the step just taken as a secant pair.
func (a *Ascent) remember(length float64) {
	fall := a.scratch
	copy(fall, a.Slope)
	a.frame.Slope(a.Slope, a.cursor.At.Gradient)
	vec.Sub(fall, fall, a.Slope)
	curvature := length * vec.Dot(a.step, fall)
	if !(curvature > 0 && vec.Finite(curvature)) {
		if length > 1 && len(a.pairs) == 0 { // On a straight slope, the next search starts where this one ended.
			vec.Scale(a.Variance, length, a.Variance)
		}
		return
	}
	if len(a.pairs) == cap(a.pairs) {
		oldest := a.pairs[0]
		copy(a.pairs, a.pairs[1:])
		a.pairs[len(a.pairs)-1] = oldest
	} else {
		a.pairs = a.pairs[:len(a.pairs)+1]
	}
	newest := &a.pairs[len(a.pairs)-1]
	vec.Scale(newest.step, length, a.step)
	copy(newest.fall, fall)
	newest.curvature = curvature

	if a.Diagonal {
		a.fitDiagonal()
	} else {
		vec.Fill(a.Variance, curvature/vec.Dot(fall, fall))
	}
}

// fitDiagonal sets each variance to √(Σ step² / Σ fall²), with the pairs scaled to unit curvature.
// That is exact for independent normals.
func (a *Ascent) fitDiagonal() {
	const widest = 1e50 // its square is safe
	steps, falls := a.step, a.scratch
	clear(steps)
	clear(falls)
	for _, p := range a.pairs {
		vec.ScaledMul(a.direction, 1/p.curvature, p.step, p.step)
		vec.Add(steps, steps, a.direction)
		vec.ScaledMul(a.direction, 1/p.curvature, p.fall, p.fall)
		vec.Add(falls, falls, a.direction)
	}
	for i := range a.Variance {
		if v := math.Sqrt(steps[i] / falls[i]); v > 0 && v < widest {
			a.Variance[i] = v
		}
	}
}
