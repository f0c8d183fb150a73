package optimize

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/lbfgs"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	pathMemory = 20 // secant pairs
	elboDraws  = 25
	// The first denseSteps all get an ELBO, and later ones whenever the path has grown by 1/denseSteps.
	denseSteps   = 20
	mostRestarts = 20
)

// A normal approximates a posterior, from one point of a path up it.
type normal struct {
	evaluator *target.Evaluator
	mean      []float64
	// root is a square root of the covariance, and has the log determinant logDet.
	root         interface{ Mul(dst, z []float64) }
	logDet, elbo float64

	z, position, gradient []float64
}

// climbPath returns the normal of highest ELBO on a path of L-BFGS, or nil if none has a finite one.
// Each has the inverse Hessian as its covariance, and the end of the quasi-Newton step as its mean.
func climbPath(ctx context.Context, p *target.Posterior, path int, o Options) (best *normal, err error) {
	evaluator, dim := p.NewEvaluator(), p.Dim()
	if len(o.PathStarts) > 0 {
		o.Start = o.PathStarts[path]
	}
	random := pathStream(o.Seed, path, forStart).Rand
	start, err := p.Start(random, evaluator, o.Start)
	if err != nil {
		return nil, err
	}
	cursor := lbfgs.Cursor{LogDensity: evaluator.LogDensityGradient, At: lbfgs.NewPoint(dim), Trial: lbfgs.NewPoint(dim)}
	copy(cursor.At.Position, start)
	cursor.Evaluate(&cursor.At)
	steps, due, restarts := cmp.Or(o.MaxIterations, 1000), 0, 0
	ascent := lbfgs.New(&cursor, frame{scale: slices.Repeat([]float64{1}, dim)}, min(steps, cmp.Or(o.History, pathMemory)))
	ascent.Diagonal, ascent.Exact = true, true
	ascent.Restart()

	z, position, gradient := make([]float64, dim), make([]float64, dim), make([]float64, dim)
	for i, done := 1, false; !done && ctx.Err() == nil; i++ {
		done = !ascent.Step().Moved || i == steps
		if i < due && !done {
			continue
		}
		due = i + 1 + i/denseSteps
		root, step := ascent.Root()
		distance := math.Sqrt(vec.Dot(step, ascent.Slope))
		done = done || distance <= cmp.Or(o.Tolerance, defaultTolerance)
		vec.Add(step, step, cursor.At.Position)
		n := &normal{evaluator: evaluator, mean: step, root: root, logDet: root.LogDet, z: z, position: position, gradient: gradient}
		n.estimateELBO(pathStream(o.Seed, path, forELBO), cmp.Or(o.ELBODraws, elboDraws))
		best = better(best, n)
		if done && i < steps && restarts < mostRestarts {
			restarts++
			done = !rescale(ascent, search{objective: objective{bounded: p.Bounded()}, random: random, Cursor: cursor})
		}
	}
	return best, ctx.Err()
}

// rescale measures the curvature where an ascent has ended, and reports whether it has restarted it from that. It does if the mode is
// still far, or a coordinate is far wider than the ascent thinks, as when units differ so much that no step has moved it.
func rescale(ascent *lbfgs.Ascent, s search) bool {
	const farWider = 30
	s.frame.scale = make([]float64, len(ascent.Variance))
	vec.Sqrt(s.frame.scale, ascent.Variance)
	s.equilibrate()
	for i, scale := range s.frame.scale {
		if scale > farWider*math.Sqrt(ascent.Variance[i]) || scale*math.Abs(s.At.Gradient[i]) > 1 {
			ascent.Restart()
			vec.Mul(ascent.Variance, s.frame.scale, s.frame.scale)
			return true
		}
	}
	return false
}

// better returns the one with the higher ELBO, if that is finite.
func better(best, n *normal) *normal {
	if n == nil || !vec.Finite(n.elbo) || best != nil && best.elbo >= n.elbo {
		return best
	}
	return n
}

// estimateELBO takes the posterior's support as the normal's too, so that a wall does not rule it out.
// That scales its density by the share of draws inside.
func (n *normal) estimateELBO(random *stream.Stream, draws int) {
	sum, inside := 0.0, 0.0
	for range draws {
		if ratio := n.logRatio(n.draw(random)); vec.Finite(ratio) {
			sum += ratio
			inside++
		}
	}
	n.elbo = sum/inside + math.Log(inside/float64(draws))
}

// draw sets position, and returns the normal's log density there.
func (n *normal) draw(random *stream.Stream) float64 {
	squares := random.Normals(n.z)
	n.root.Mul(n.position, n.z)
	vec.Add(n.position, n.position, n.mean)
	return -(squares+float64(len(n.z))*math.Log(2*math.Pi))/2 - n.logDet
}

// logRatio returns the log of the posterior over the normal, at the last draw.
func (n *normal) logRatio(logNormal float64) float64 {
	return n.evaluator.LogDensityGradient(n.position, n.gradient) - logNormal
}

// The uses of a path's random streams. Each can be played again.
const (
	forStart = iota
	forELBO
	forDraws
	streamsEach
)

// pathStream leaves stream 0 for resampling.
func pathStream(seed uint64, path, use int) *stream.Stream {
	return stream.New(seed, 1+path*streamsEach+use)
}
