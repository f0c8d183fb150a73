package predict

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	defaultDraws = 1000
	// priorStream is no chain's number, so that data simulated with a seed are
	// independent of a fit with the same seed.
	priorStream = -1 << 20
)

// Options adjust a simulation. The zero value is a good default.
type Options struct {
	// Draws is the number of simulations from the prior, where zero means 1000. From
	// a [Fit] it is the most posterior draws to use, evenly spaced; zero means all.
	Draws int
	// Seed fixes the draws. Zero is a seed like any other. Asking for more draws
	// from the prior does not change the first ones.
	Seed uint64
	// StrictLabels makes [Fit.Predict] refuse a group that the fit did not have, with
	// [ErrUnknownLabel]. Otherwise a mistyped label is a new group, drawn from its hierarchy.
	StrictLabels bool
}

// Prior returns independent draws from the joint distribution of a model's
// parameters and responses, as one chain without sampler statistics. The trace
// holds the variables that a fit would, and then each observation, with the role
// [trace.Simulated].
//
// Predictors keep their values, and the real responses give only their shape.
// Whatever uses the result of [model.Model.Observe] sees the simulated responses.
// Every row gets one draw, whatever its weight and even if it is missing; the
// parameter y_missing holds the simulated y in the missing rows.
//
// It refuses, by name, what it cannot draw faithfully: an improper prior such as
// Flat, an added log-density term, responses that [model.Model.ObserveExpr]
// computes from other data, and a distribution that reads responses which are not
// yet drawn. Write an autoregression with dist.AR to simulate it.
//
// Those mistakes give a nil trace. Cancelling, or a draw that takes an argument
// out of its domain, returns the draws made so far with the error.
func Prior(ctx context.Context, m *model.Model, options Options) (draws *trace.Trace, err error) {
	defer failure.Catch(&err)
	if err := options.check(ctx); err != nil {
		return nil, err
	}
	s, err := newSimulator(m)
	if err != nil {
		return nil, err
	}
	count := cmp.Or(options.Draws, defaultDraws)
	recorder, err := trace.NewRecorder(trace.Layout{Variables: s.variables, Chains: 1, Draws: count})
	if err != nil {
		return nil, err
	}
	err = record(ctx, s, stream.New(options.Seed, priorStream).Rand, count, recorder.Chain(0))
	return recorder.Trace(), err
}

func record(ctx context.Context, s *simulator, r *rand.Rand, count int, chain *trace.ChainRecorder) (err error) {
	defer failure.Catch(&err)
	for i := 0; i < count && err == nil; i++ {
		if err := s.simulate(r); err != nil {
			return fmt.Errorf("draw %d: %w", i, err)
		}
		err = cmp.Or(chain.Append(s.row, nil, trace.Stats{}), ctx.Err())
	}
	return err
}

func (o Options) check(ctx context.Context) error {
	if o.Draws < 0 {
		return failure.Errorf("predict", "Draws is %d; it must not be negative", o.Draws)
	}
	return checkContext(ctx)
}

func checkContext(ctx context.Context) error {
	if ctx == nil {
		return failure.Errorf("predict", "the context is nil")
	}
	return ctx.Err()
}
