package optimize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/lbfgs"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/storage/memory"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// ADVIOptions adjust [ADVI]. The zero value is a good default.
type ADVIOptions struct {
	// Options has the starts, the seed and the draws. Here a MaxIterations of zero means 10,000, and
	// Tolerance is how far a round may move the approximation and end the search: a symmetric
	// Kullback-Leibler divergence for each coordinate or, after the last round that is allowed,
	// the change of the bound for each. Zero means 0.01.
	Options
	// FullRank fits correlations too. Otherwise the coordinates are independent (mean field).
	FullRank bool
	// StepSize is the first step, in the approximation's sds. Zero means the longest of 1, 1/4, 1/16… that passes a trial.
	StepSize float64
	// TrialIterations is the length of such a trial. Zero means 50.
	TrialIterations int
	// FirstRound is the number of iterations in the first round. Each later one is twice as long. Zero means 100.
	FirstRound int
	// Pairs is the number of mirrored pairs of draws that estimate each gradient. Zero means 1.
	Pairs int
	// OnRound is called after each round, with the iterations so far, the bound, and the figure that Tolerance limits.
	OnRound func(iterations int, elbo, change float64)
}

// A Variational is what [ADVI] found.
type Variational struct {
	// Approximation has independent draws, which are not resampled. Its ParetoK only judges them.
	Approximation
	// Centre has the values of all variables at the normal's mean, in the order of a draw.
	Centre []float64
	// ELBO estimates the evidence lower bound, and StepSize is the first step that was used.
	ELBO, StepSize float64
}

// ADVI fits a normal distribution to the unconstrained posterior by stochastic ascent of the evidence lower
// bound (Kucukelbir et al. 2017). It starts from the best normal on the paths of [Pathfinder], and
// steps in the approximation's own sds, so the units of the parameters do not matter.
//
// The result may come with an error that matches [ErrNotConverged], or else [ErrUnreliable].
func ADVI(ctx context.Context, m *model.Model, options ADVIOptions) (v *Variational, err error) {
	defer failure.Catch(&err)
	if err := options.check(ctx, m); err != nil {
		return nil, err
	}
	posterior, err := target.Of(m, target.Plain)
	switch {
	case err != nil:
		return nil, err
	case posterior.Dim() == 0:
		return nil, target.ErrNoParameters
	case options.FullRank && posterior.Dim() > MaxLaplaceDim:
		return nil, fmt.Errorf("optimize: the model has %d parameters, and full-rank ADVI takes at most %d", posterior.Dim(), MaxLaplaceDim)
	}
	layout := trace.Layout{Variables: posterior.Variables(), Priors: posterior.Priors(), Chains: 1, Draws: cmp.Or(options.Draws, defaultDraws)}
	if err := memory.Check(float64(layout.Draws) * float64(layout.DrawBytes())); err != nil {
		return nil, failure.Errorf("optimize", "%d draws: %w", layout.Draws, err)
	}
	n, err := bestPath(ctx, posterior, options.Options)
	if err != nil {
		return nil, err
	}
	a := &advi{ADVIOptions: options, ctx: ctx, normal: n, guide: n.root.(*lbfgs.Root), random: stream.New(^options.Seed, 0)}
	start := gaussianOf(n, options.FullRank, a.random)
	if a.StepSize == 0 {
		a.chooseStep(start)
	}
	stopped := a.converge(start)
	x := &mixture{seed: options.Seed, each: max(layout.Draws, fewestProposals), unweighted: true, onDraw: options.OnDraw, normals: []*normal{n}}
	weights, k, err := x.weigh(ctx)
	if err != nil {
		return nil, err
	}
	v = &Variational{Approximation: Approximation{ParetoK: k}, ELBO: n.elbo, StepSize: a.StepSize}
	if v.Draws, err = x.resample(ctx, weights, layout); err != nil {
		return nil, err
	}
	for _, variable := range layout.Variables {
		v.Centre = append(v.Centre, make([]float64, variable.Size())...)
	}
	n.evaluator.Reseed(options.Seed, 0, 0)
	n.evaluator.Record(n.mean, v.Centre, make([]float64, len(layout.Priors)))
	return v, cmp.Or(stopped, x.doubt)
}

// bestPath returns the best normal on any of Pathfinder's paths.
func bestPath(ctx context.Context, p *target.Posterior, o Options) (best *normal, err error) {
	o.MaxIterations, o.Tolerance, o.ELBODraws = 0, 0, 0
	for path := range cmp.Or(o.Paths, defaultPaths) {
		n, err := climbPath(ctx, p, path, o)
		if err != nil {
			return nil, err
		}
		best = better(best, n)
	}
	if best == nil {
		return nil, errNoNormal
	}
	return best, nil
}

var errNoNormal = errors.New("optimize: no normal distribution was found whose draws have a finite density")

func (o ADVIOptions) check(ctx context.Context, m *model.Model) error {
	if o.StepSize < 0 || !vec.Finite(o.StepSize) || min(o.TrialIterations, o.FirstRound, o.Pairs) < 0 {
		return errors.New("optimize: StepSize, TrialIterations, FirstRound and Pairs must be finite and not negative")
	}
	return o.Options.check(ctx, m)
}

// advi is a search. Its normal is the last that it measured.
type advi struct {
	ADVIOptions
	*normal
	// guide has the correlations that the path found. Without them a mean field would creep along a ridge.
	guide  *lbfgs.Root
	ctx    context.Context
	random *stream.Stream
}

// measure returns a bound, from the same standard draws each time.
func (a *advi) measure(q *gaussian) float64 {
	a.mean, a.root, a.logDet = q.mean, q, q.logDet()
	a.estimateELBO(stream.New(^a.Seed, 1), cmp.Or(a.ELBODraws, 100))
	return a.elbo
}

// chooseStep takes the longest step that does no harm, since a short one would stop early.
func (a *advi) chooseStep(start *gaussian) {
	const shortest = 1e-3
	least := a.measure(start) - 1 - float64(len(start.mean))/10
	for a.StepSize = 1; a.StepSize > shortest; a.StepSize /= 4 {
		if a.measure(a.ascend(newAscent(start), cmp.Or(a.TrialIterations, 50))) >= least {
			return
		}
	}
}

// converge runs rounds until the averages of two in a row agree.
func (a *advi) converge(start *gaussian) error {
	most, s := cmp.Or(a.MaxIterations, 10_000), newAscent(start)
	tolerance := cmp.Or(a.Tolerance, 0.01)
	var last *gaussian
	for length := cmp.Or(a.FirstRound, 100); s.iterations < most && a.ctx.Err() == nil; length *= 2 {
		if left := most - s.iterations; left < 2*length { // A short last round would be noisy.
			length = left
		}
		average := a.ascend(s, length)
		before := a.elbo
		elbo, change := a.measure(average), average.distance(cmp.Or(last, start))
		if s.iterations == most { // A mean field can creep along a curved ridge for ever, to no gain.
			change = min(change, math.Abs(elbo-before)/float64(len(average.mean)))
		}
		if a.OnRound != nil {
			a.OnRound(s.iterations, elbo, change)
		}
		if last != nil && change < tolerance && s.wasted < s.iterations/2 {
			return nil
		}
		last = average
	}
	return fmt.Errorf("%w: ADVI was still moving after %d iterations", ErrNotConverged, s.iterations)
}

// An ascent is the state of the stochastic search.
type ascent struct {
	*gaussian
	// The dampers follow the sizes of the gradients.
	forMean, forGuided, forScale damper
	// wasted counts the iterations at which no pair of draws had a finite gradient.
	iterations, wasted int
}

func newAscent(start *gaussian) *ascent {
	dim := len(start.mean)
	return &ascent{gaussian: start.clone(), forMean: make(damper, dim), forGuided: make(damper, dim), forScale: make(damper, dim)}
}

// ascend takes so many steps, and returns the average of the approximations on the way.
//
// With x = mean ± L·z, the gradient of log p − log q by z is g± = L'∇log p(x) ± z. It vanishes where
// q is exact (Roeder, Wu and Duvenaud 2017). Its even part moves the mean, and its odd part times z' moves L.
func (a *advi) ascend(s *ascent, iterations int) *gaussian {
	dim, pairs, average := len(s.mean), cmp.Or(a.Pairs, 1), s.clone()
	offset, plus, minus := make([]float64, dim), make([]float64, dim), make([]float64, dim)
	even, odd, guided := make([]float64, dim), make([]float64, dim), make([]float64, dim)
	slope := func(g []float64, sign float64) bool {
		vec.Axpy(a.position, sign, offset, s.mean)
		finite := vec.Finite(a.evaluator.LogDensityGradient(a.position, a.gradient))
		vec.Axpy(guided, 0.5, a.gradient, guided)
		s.mulTransposed(g, a.gradient)
		vec.Axpy(g, sign, a.z, g)
		return finite && vec.AllFinite(g)
	}
	for i := 1; i <= iterations && a.ctx.Err() == nil; i++ {
		s.iterations++
		step, moved := a.StepSize/math.Sqrt(float64(s.iterations))/float64(pairs), false
		for range pairs {
			clear(guided)
			a.random.Normals(a.z)
			s.Mul(offset, a.z)
			if !slope(plus, 1) || !slope(minus, -1) {
				continue
			}
			for j := range even {
				even[j], odd[j] = (plus[j]+minus[j])/2, (plus[j]-minus[j])/2
			}
			a.guide.MulTransposed(guided)
			s.forGuided.damp(guided)
			a.guide.Mul(offset, guided)
			vec.Axpy(s.mean, step/2, offset, s.mean)
			s.forMean.damp(even)
			s.forScale.damp(odd)
			s.Mul(offset, even)
			vec.Axpy(s.mean, step/2, offset, s.mean)
			s.stretch(step/2, odd, a.z)
			moved = true
		}
		if !moved {
			s.wasted++
		}
		average.approach(s.gaussian, 1/float64(i))
	}
	return average
}

// A damper has the recent mean square of each element of a gradient.
type damper []float64

// damp divides by 1 plus the root of that. It leaves out the gradient in hand, which would bias the optimum, and cuts off only its rare extremes.
func (d damper) damp(gradient []float64) {
	const memory, extreme = 0.98, 10
	if !slices.ContainsFunc(d, func(square float64) bool { return square > 0 }) {
		vec.Mul(d, gradient, gradient)
	}
	for i, g := range gradient {
		size := 1 + math.Sqrt(d[i])
		gradient[i] = max(-extreme, min(extreme, g/size))
		g = gradient[i] * size
		d[i] = memory*d[i] + (1-memory)*g*g
	}
}
