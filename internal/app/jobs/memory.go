package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// mostInMemory is the bytes of draws past which a fit needs a store.
const mostInMemory = 64 << 20

// errNeedsStore says that a fit is to go on in its store, which it may not have yet.
var errNeedsStore = errors.New("the fit needs a store")

// inMemory samples with no store. If draws are kept, it does so only until the first checkpoint
// is due, and leaves the store of a fit that has ended by then in the stage.
func (f *fit) inMemory(ctx context.Context, options mcmc.Options, stage *durable.Stage) (arrival, error) {
	keepsDraws := !f.job.options.SummariesOnly
	if keepsDraws {
		var stop context.CancelCauseFunc
		ctx, stop = context.WithCancelCause(ctx)
		defer stop(nil)
		defer time.AfterFunc(options.Store.CheckpointEvery, func() { stop(errNeedsStore) }).Stop()
	}
	options.MemoryLimit = 2 * mostInMemory
	held, verdict := mcmc.Hold(ctx, f.model, options)
	switch cause := context.Cause(ctx); {
	// Near its limit a run that grows would stop at another length than in a store.
	case errors.Is(verdict, mcmc.ErrTooLarge), held != nil && options.TargetESS > 0 && bytesOf(held.Trace) > mostInMemory:
		return arrival{}, errNeedsStore
	case isWhole(verdict):
		// The draws are whole, so the timer for a checkpoint must not end their check.
		reviewed, err := f.review(context.WithoutCancel(ctx), held.Trace, diagnostics.Summarize(held.Trace), verdict)
		if err != nil {
			return arrival{}, err
		}
		whole := arrivalOf(reviewed)
		if !keepsDraws {
			return whole, nil
		}
		posterior, contents, err := held.Contents()
		if err == nil {
			whole.store, err = drawstore.Draft(stage, f.storePath(), posterior, drawstore.Options(contents))
		}
		return whole, err
	case cause == nil:
		return arrivalOf(f.failure(verdict)), nil
	case held != nil && (keepsDraws || errors.Is(cause, errLong)):
		if err := f.keep(held); err != nil {
			return arrival{}, err
		}
	}
	return arrival{}, context.Cause(ctx)
}

func bytesOf(tr *trace.Trace) int64 {
	return trace.Layout{Variables: tr.Variables(), Priors: tr.Priors(), HasStats: true}.DrawBytes() * int64(tr.Len())
}

// keep gives a fit that was stopped in memory a store to go on in.
func (f *fit) keep(held *mcmc.Held) error {
	return f.makeStore(func(path string) error {
		posterior, contents, err := held.Contents()
		if err != nil {
			return err
		}
		return store.Save(path, posterior, contents)
	})
}
