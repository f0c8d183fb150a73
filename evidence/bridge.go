package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// ErrUnreliable is matched by the error for an estimate whose own MCSE cannot be trusted.
var ErrUnreliable = errors.New("evidence: the estimate is unreliable")

const (
	fewestDraws = 200
	// mostError is about 1/√25. As the overlap shrinks to one draw the formula's error stops
	// near 1, however wrong the estimate is.
	mostError = 0.2
	// proposalStream is no chain's number, and none of package predict's.
	proposalStream = -1 << 10
)

// Options adjust [Bridge]. The zero value is a good default.
type Options struct {
	// Seed fixes the proposal's draws. Zero is a seed like any other.
	Seed uint64
}

// Bridge estimates the log marginal likelihood of a model from draws of its posterior: a
// [trace.Trace], or a store that is open. The first half of each chain fits a normal proposal, and the
// second is bridged to it.
//
// The error matches [ErrImproper] for an improper or unnormalised prior, and [predict.ErrMismatch]
// for draws of another model. If the MCSE is over 0.2 the estimate comes with [ErrUnreliable].
// Terms from [model.Model.AddLogLikelihood] and custom families must hold their own constants.
func Bridge(ctx context.Context, m *model.Model, draws trace.Draws, options Options) (e Estimate, err error) {
	defer failure.Catch(&err)
	if ctx == nil {
		return e, failure.Errorf("evidence", "the context is nil")
	}
	mass, err := logMass(m)
	if err != nil {
		return e, err
	}
	if err := checkDraws(m, draws); err != nil {
		return e, err
	}
	w, err := bestWarp(ctx, m, draws)
	if err != nil {
		return e, failure.In("evidence", err)
	}
	posterior := w.logRatios(ctx, w.held)
	proposed := w.propose(ctx, stream.New(options.Seed, proposalStream), 2*len(posterior))
	if err := ctx.Err(); err != nil {
		return e, err
	}
	if !vec.AllFinite(posterior) || !slices.ContainsFunc(proposed, vec.Finite) {
		return e, failure.In("evidence", errNoDensity)
	}
	e = bridge(posterior, proposed, w.depths(), w.heldLengths)
	e.Log -= mass
	if !(e.MCSE <= mostError) {
		return e, fmt.Errorf("%w: its error is %.2g or more, since the draws mix poorly or are far from normal; take more draws", ErrUnreliable, e.MCSE)
	}
	return e, nil
}

func checkDraws(m *model.Model, draws trace.Draws) error {
	if err := mixing.CheckReadable(draws); err != nil {
		return failure.In("evidence", err)
	}
	if draws.Len() < max(fewestDraws, 4*mixing.MinChainDraws*draws.NumChains()) {
		return failure.Errorf("evidence", "%d draws are too few; bridge sampling needs %d, in long chains", draws.Len(), fewestDraws)
	}
	_, err := predict.NewFit(m, draws)
	return err
}

// bestWarp tries a hierarchy both centred and non-centred, and keeps the one that is nearer normal.
// It judges by the fitting draws, so the choice is independent of the estimate.
func bestWarp(ctx context.Context, m *model.Model, draws trace.Draws) (*warp, error) {
	p, err := target.Of(m, target.Plain)
	if err != nil {
		return nil, err
	}
	centred, errCentred := newWarp(ctx, p, draws)
	if !target.IsHierarchy(p) || len(target.Angles(p)) > 0 { // as a point in the plane, an angle is never near normal
		return centred, errCentred
	}
	if p, err = target.Of(m, target.Recentred); err != nil {
		return nil, err
	}
	nonCentred, err := newWarp(ctx, p, draws)
	switch {
	case err != nil:
		return centred, cmp.Or(ctx.Err(), errCentred)
	case errCentred != nil || nonCentred.misfit(ctx) < centred.misfit(ctx):
		return nonCentred, nil
	}
	return centred, nil
}

// bridge solves for the optimal bridge of Meng and Wong (1996), given l = log(target/proposal) at
// draws of each. With s the log of the ratio of their effective numbers, log Z is where
//
//	mean over proposals of σ(l − log Z + s) = eˢ · mean over the posterior of σ(log Z − l − s)
//
// The squared error is the sum of the two means' relative variances (Frühwirth-Schnatter 2004).
// Depths say how far into the tails each posterior draw is, and so how well the chains explore them.
func bridge(posterior, proposed, depths []float64, lengths []int) Estimate {
	analyser := mixing.NewAnalyser(mixing.NewPlan(lengths))
	effective := func(series []float64) float64 {
		n := float64(len(series))
		if ess := analyser.ESS(slices.Clone(series)); ess < n {
			return ess
		}
		return n
	}
	ess := effective(depths)
	s := math.Log(ess / float64(len(proposed)))
	fromPosterior, fromProposal := make([]float64, len(posterior)), make([]float64, len(proposed))
	excess := func(logZ float64) float64 {
		for i, l := range posterior {
			fromPosterior[i] = 1 / (1 + math.Exp(l-logZ+s))
		}
		for i, l := range proposed {
			fromProposal[i] = 1 / (1 + math.Exp(logZ-l-s))
		}
		return stat.Mean(fromProposal, nil) - math.Exp(s)*stat.Mean(fromPosterior, nil)
	}
	// The excess falls with log Z. Bisection takes the same time at any overlap; the usual iteration does not.
	const margin, halvings = 50, 64
	finite := slices.DeleteFunc(slices.Concat(posterior, proposed), vec.NotFinite)
	low, high := slices.Min(posterior)-margin, slices.Max(finite)+margin
	for range halvings {
		if middle := (low + high) / 2; excess(middle) > 0 {
			low = middle
		} else {
			high = middle
		}
	}
	variance := relativeVariance(fromProposal)/float64(len(proposed)) + relativeVariance(fromPosterior)/effective(fromPosterior)
	if math.IsNaN(variance) { // nothing overlaps
		variance = 1
	}
	// A tail that the proposal misses can hold a few effective draws' worth of mass and go unseen.
	// The estimate and its variance are then both too low.
	const unseenDraws = 2
	return Estimate{Log: low, MCSE: math.Hypot(math.Sqrt(variance), unseenDraws/ess)}
}

func relativeVariance(x []float64) float64 {
	mean, variance := stat.MeanVariance(x, nil)
	return variance / (mean * mean)
}
