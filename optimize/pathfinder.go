package optimize

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/inference/psis"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/storage/memory"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	fewestProposals = 4000 // on each path, so that k is as sure for a few draws as for many
	// Log weights that are all within sameWeights differ by rounding, and have no tail to fit.
	sameWeights = 1e-4
	// k has no scale, so it can be high though all weights are near 1. Above this efficiency that is no fault.
	evenWeights = 0.9
)

// An Approximation is what [Pathfinder] found.
type Approximation struct {
	// Draws are one chain without sampler statistics. A draw that was resampled more than
	// once is repeated in place, so that an effective sample size allows for it.
	Draws *trace.Trace
	// ParetoK is the shape of the tail of the importance weights. They can be trusted up to 0.7.
	ParetoK float64
}

// Pathfinder approximates the posterior as Zhang, Carpenter, Gelman and Vehtari (2022) do. From
// each of several starts it climbs by L-BFGS, and keeps the normal distribution along the way that
// has the highest evidence lower bound (ELBO). It then resamples their draws by Pareto-smoothed
// importance weights. A hierarchy is climbed both centred and non-centred, and need have no mode.
//
// If the Pareto k is over 0.7 and the weights are uneven, the approximation comes with an error
// that matches [ErrUnreliable].
func Pathfinder(ctx context.Context, m *model.Model, options Options) (a *Approximation, err error) {
	defer failure.Catch(&err)
	if err := options.check(ctx, m); err != nil {
		return nil, err
	}
	posteriors, err := parameterisations(m)
	if err != nil {
		return nil, err
	}
	layout := trace.Layout{Variables: posteriors[0].Variables(), Priors: posteriors[0].Priors(), Chains: 1, Draws: cmp.Or(options.Draws, defaultDraws)}
	paths, each := cmp.Or(options.Paths, defaultPaths), max(layout.Draws, fewestProposals)
	if err := memory.Check(float64(each) * (32*float64(paths) + float64(layout.DrawBytes()))); err != nil {
		return nil, failure.Errorf("optimize", "%d draws from %d paths: %w", layout.Draws, paths, err)
	}
	x := &mixture{seed: options.Seed, each: each, unweighted: options.Unweighted, onDraw: options.OnDraw, normals: make([]*normal, paths)}
	for path := range paths {
		for _, p := range posteriors {
			n, err := climbPath(ctx, p, path, options)
			if err != nil {
				return nil, err
			}
			x.normals[path] = better(x.normals[path], n)
		}
	}
	weights, k, err := x.weigh(ctx)
	if err != nil {
		return nil, err
	}
	resampled, err := x.resample(ctx, weights, layout)
	if err != nil {
		return nil, err
	}
	return &Approximation{Draws: resampled, ParetoK: k}, x.doubt
}

// judge returns an error if importance weights show that an approximation is poor.
func judge(weights []float64, k float64) error {
	if limit := psis.GoodK(len(weights)); !(k <= limit) && efficiency(weights) < evenWeights {
		return fmt.Errorf("%w: its Pareto k is %.2f, above %.2f. Sample the model instead", ErrUnreliable, k, limit)
	}
	return nil
}

// efficiency is the effective sample size of importance weights, for each draw.
func efficiency(weights []float64) float64 {
	sum := vec.Sum(weights)
	return sum * sum / vec.Dot(weights, weights) / float64(len(weights))
}

// parameterisations returns the posterior in the coordinates that are worth trying. All have
// one integral, so their ELBOs and weights can be compared.
func parameterisations(m *model.Model) ([]*target.Posterior, error) {
	centred, err := target.Of(m, target.AsWritten)
	if err == nil && centred.Dim() == 0 {
		err = target.ErrNoParameters
	}
	if err != nil || !target.IsHierarchy(centred) {
		return []*target.Posterior{centred}, err
	}
	nonCentred, err := target.Of(m, target.Recentred)
	return []*target.Posterior{centred, nonCentred}, err
}

// A mixture proposes equally many draws from each path's normal. It makes them again when
// they are needed, and so holds none.
type mixture struct {
	normals []*normal // nil for a path that found none
	each    int
	seed    uint64

	unweighted bool
	onDraw     func(Proposal)
	// doubt is set by weigh, if the weights are poor. That matters all the more if they are not used.
	doubt error
}

// propose leaves each draw in turn in its normal's position.
func (x *mixture) propose(ctx context.Context, visit func(n *normal, logNormal float64) error) error {
	for path, n := range x.normals {
		random := pathStream(x.seed, path, forDraws)
		for i := 0; i < x.each && n != nil; i++ {
			if err := cmp.Or(visit(n, n.draw(random)), ctx.Err()); err != nil {
				return err
			}
		}
	}
	return nil
}

// weigh returns the smoothed weight of each proposal, and their Pareto k.
func (x *mixture) weigh(ctx context.Context) (weights []float64, k float64, err error) {
	var inverses []float64 // −log weight, where there is any weight
	err = x.propose(ctx, func(n *normal, logNormal float64) error {
		weight := 0.0
		if ratio := n.logRatio(logNormal); vec.Finite(ratio) {
			inverses = append(inverses, -ratio)
			weight = 1
		}
		weights = append(weights, weight)
		return nil
	})
	if err != nil || len(inverses) < elboDraws {
		return nil, 0, cmp.Or(err, errNoNormal)
	}
	if slices.Max(inverses)-slices.Min(inverses) < sameWeights {
		return weights, 0, nil
	}
	smoothed, k := psis.NewSmoother(len(inverses), 1).Weights(inverses)
	x.doubt = judge(smoothed, k)
	for i, weight := range weights {
		if weight > 0 && !x.unweighted {
			weights[i], smoothed = smoothed[0], smoothed[1:]
		}
	}
	return weights, k, nil
}

// resample takes the proposals at evenly spaced points of the weights' running sum.
func (x *mixture) resample(ctx context.Context, weights []float64, layout trace.Layout) (*trace.Trace, error) {
	recorder, err := trace.NewRecorder(layout)
	if err != nil {
		return nil, err
	}
	values, logPriors := make([]float64, draws.NewColumns(layout.Variables).Width()), make([]float64, len(layout.Priors))
	unit := float64(layout.Draws) / vec.Sum(weights)
	owed, left := stream.New(x.seed, 0).Uniform(), layout.Draws
	err = x.propose(ctx, func(n *normal, logNormal float64) error {
		owed += weights[0] * unit
		weights = weights[1:]
		for ; owed >= 1 && left > 0; owed-- {
			if x.onDraw != nil {
				x.onDraw(Proposal{n.logRatio(0), logNormal})
			}
			n.evaluator.Reseed(x.seed, 0, left)
			n.evaluator.Record(n.position, values, logPriors)
			if err := recorder.Chain(0).Append(values, logPriors, trace.Stats{}); err != nil {
				return err
			}
			left--
		}
		return nil
	})
	return recorder.Trace(), err
}
