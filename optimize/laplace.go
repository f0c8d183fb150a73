package optimize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// MaxLaplaceDim is the most unconstrained coordinates that Laplace takes. Its Hessian is dense, so
// memory grows with the square of their number and time with the cube.
const MaxLaplaceDim = 2000

// Laplace approximates the posterior by the normal distribution that has its mode and curvature on
// the unconstrained scale, Jacobian included. It returns independent draws on the parameters' own
// scale, as one chain without sampler statistics.
//
// The approximation is exact for a normal posterior. It is poor for a skewed one and for most
// hierarchies, and the draws do not show when. Cancelling returns any draws made so far.
func Laplace(ctx context.Context, m *model.Model, options Options) (draws *trace.Trace, err error) {
	defer failure.Catch(&err)
	if err := options.check(ctx, m); err != nil {
		return nil, err
	}
	posterior, err := target.Of(m, target.Plain)
	if err != nil {
		return nil, err
	}
	if dim := posterior.Dim(); dim > MaxLaplaceDim {
		return nil, fmt.Errorf("optimize: the model has %d parameters, and Laplace takes at most %d", dim, MaxLaplaceDim)
	}
	f, err := newFit(ctx, posterior, options)
	if err != nil {
		return nil, err
	}
	if err := f.run(f.start); err != nil {
		return nil, err
	}
	if err := f.fitNormal(); err != nil {
		return nil, err
	}
	return f.draw(cmp.Or(options.Draws, defaultDraws), options.OnDraw)
}

// fitNormal makes the frame at a mode exact, so that the approximation is a standard normal in it.
func (s *search) fitNormal() error {
	if i := slices.IndexFunc(s.edge, func(edge float64) bool { return edge != 0 }); i >= 0 {
		return errRunsAway(s.name(i))
	}
	// In a large model the search saw no correlations, so it may have stopped a little short.
	if err := s.factorHessian(); err != nil {
		return err
	}
	s.climb(s.clip)
	if err := s.factorHessian(); err != nil {
		return err
	}
	// At a corner or a flat top the curvature says nothing about the density even close by.
	const near = 0.1
	step, direction := make([]float64, len(s.edge)), make([]float64, len(s.edge))
	for i := range step {
		clear(step)
		step[i] = near
		s.frame.Move(direction, step)
		drops := s.Drop(1, direction) + s.Drop(-1, direction)
		if math.Abs(drops-near*near) > near*near/2+s.At.Noise() {
			return cmp.Or(s.err, errNoPeak(s.name(i)))
		}
	}
	return nil
}

// factorHessian measures the Hessian and extends the frame so as to make it the identity.
func (s *search) factorHessian() error {
	hessian := s.hessian(s.differenceStep())
	if hessian == nil {
		return cmp.Or(s.err, errors.New("optimize: Laplace needs a density that is finite all around its mode"))
	}
	var cholesky mat.Cholesky
	var inverse mat.TriDense
	if cholesky.Factorize(hessian) && inverse.InverseTri(cholesky.RawU()) == nil {
		s.frame.extend(&inverse)
		return nil
	}
	// Blame the first coordinate that brings a direction without curvature.
	return errNoPeak(s.name(sort.Search(len(s.edge)-1, func(i int) bool {
		var leading mat.Cholesky
		return !leading.Factorize(hessian.SliceSym(0, i+1))
	})))
}

func (f *fit) draw(n int, onDraw func(Proposal)) (*trace.Trace, error) {
	recorder, err := trace.NewRecorder(trace.Layout{Variables: f.variables, Priors: f.posterior.Priors(), Chains: 1, Draws: n})
	if err != nil {
		return nil, err
	}
	step, position, values := make([]float64, len(f.edge)), make([]float64, len(f.edge)), make([]float64, f.width)
	for ; n > 0 && err == nil; n-- {
		for i := range step {
			step[i] = f.random.NormFloat64()
		}
		f.frame.Move(position, step)
		floats.Add(position, f.At.Position)
		if onDraw != nil {
			onDraw(Proposal{LogDensity: f.logDensity(position, f.Trial.Gradient), LogApproximation: -floats.Dot(step, step) / 2})
		}
		f.evaluator.Reseed(f.seed, 0, n)
		f.evaluator.Record(position, values, f.logPriors)
		err = cmp.Or(recorder.Chain(0).Append(values, f.logPriors, trace.Stats{}), f.ctx.Err())
	}
	return recorder.Trace(), err
}
