package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/model"
)

// ErrMiscalibrated marks a result in which some quantity's ranks are not uniform.
var ErrMiscalibrated = errors.New("the fits are not calibrated")

// Run calibrates m. Its predictors keep their values, and its responses give only
// their shape and which of them are missing.
//
// A mistake in the models or the options gives a nil result; m must be one that
// predict.Prior can simulate, unless there is an [Options.Simulator]. Any other
// error comes with the result so far. It matches [ErrMiscalibrated] if a quantity
// fails, [mcmc.ErrUnreliable] if over 5% of the fits failed or were unreliable,
// and the context's error if that ended the run.
func Run(ctx context.Context, m *model.Model, options Options) (*Result, error) {
	result, err := run(ctx, m, options)
	if err != nil {
		err = fmt.Errorf("calibrate: %w", err)
	}
	return result, err
}

func run(ctx context.Context, m *model.Model, options Options) (*Result, error) {
	if ctx == nil {
		return nil, errors.New("the context is nil")
	}
	options, err := options.resolve()
	if err != nil {
		return nil, err
	}
	p, err := newPlan(ctx, m, options)
	if err != nil {
		return nil, err
	}
	result := newResult(p.names)
	err = p.replicateAll(ctx, options, result)
	if err == nil && result.Replications < options.Replications {
		err = fmt.Errorf("stopped after %d replications: %w", result.Replications, ctx.Err())
	}
	for _, problems := range [][]Problem{result.Failed, result.Unreliable} {
		slices.SortFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Replication, b.Replication) })
	}
	result.judge(options.FalseAlarmRate)
	return result, errors.Join(err, result.verdict())
}

// replicateAll adds replications to the result as they end. It only counts them,
// so their order does not matter.
func (p *plan) replicateAll(ctx context.Context, options Options, result *Result) (err error) {
	defer failure.Catch(&err)
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	outcomes := make(chan outcome, options.Workers)
	for started, ended := 0, 0; ; ended++ {
		for ; started < min(ended+options.Workers, options.Replications) && ctx.Err() == nil; started++ {
			random := stream.New(options.Seed, started).Rand
			o := outcome{Problem: Problem{Replication: started, Seed: random.Uint64(), Err: errExited}}
			running.Go(func() {
				defer func() { outcomes <- o }()
				o.ranks, o.Err = p.replicate(ctx, o.Seed, random)
			})
		}
		if ended == started {
			return nil
		}
		if o := <-outcomes; ctx.Err() == nil {
			result.add(o)
			if options.Progress != nil {
				options.Progress(result.Replications, options.Replications)
			}
		}
	}
}

// An outcome has ranks, an error, or both if the fit is unreliable.
type outcome struct {
	Problem
	ranks []int
}

var errExited = errors.New("a function ended its goroutine")
