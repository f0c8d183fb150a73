package mcmc

import (
	"context"
	"errors"
	"fmt"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Sample draws from the posterior of m.
//
// A mistake in the model or the options gives no draws. Any later error comes
// with the draws made so far: a chain that fails leaves the others to finish,
// and cancelling ctx stops them all within a gradient. The error then matches
// the context's, and the trace is marked incomplete.
func Sample(ctx context.Context, m *model.Model, options Options) (*trace.Trace, error) {
	tr, err := sample(ctx, m, options)
	if err != nil {
		err = fmt.Errorf("mcmc: %w", err)
	}
	return tr, err
}

// SampleFunc is like [Sample] for a bare log density over dim numbers, which the
// trace holds as the vector "x". f returns the log density at x and stores its
// gradient. It is called from several goroutines at once, and must not keep
// either slice.
func SampleFunc(ctx context.Context, dim int, f func(x, gradient []float64) float64, options Options) (*trace.Trace, error) {
	return Sample(ctx, model.FromFunc("x", dim, f), options)
}

func sample(ctx context.Context, m *model.Model, options Options) (*trace.Trace, error) {
	if ctx == nil {
		return nil, errors.New("the context is nil")
	}
	options, err := options.resolve()
	if err != nil {
		return nil, err
	}
	r, err := newRun(ctx, m, options)
	if err != nil {
		return nil, err
	}
	failure := joinFailures(r.runChains())
	tr := r.recorder.Trace()
	if tr.Incomplete() && ctx.Err() != nil {
		failure = errors.Join(failure, stopped(ctx, tr.Len()))
	}
	if failure != nil {
		return tr, failure
	}
	if err := diagnostics.Check(tr); err != nil {
		return tr, fmt.Errorf("%w: %w", ErrUnreliable, err)
	}
	return tr, nil
}
