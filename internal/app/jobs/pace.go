package jobs

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kurumi-mcmc/kurumi/mcmc"
)

var errLong = errors.New("the fit is long")

// unlessLong returns a context that ends with errLong once the pace of a run with these
// options shows that it is long. That mostly takes a twentieth of LongFit.
func (f *fit) unlessLong(ctx context.Context) (_ context.Context, options mcmc.Options, release func()) {
	const looks, usualWarmup, quickestIteration = 20, 400, 100 * time.Nanosecond
	long, began := f.job.options.LongFit, time.Now()
	var made, setUp atomic.Int64 // iterations, and the time before the first, which a slow disk may stretch
	options = f.options
	options.Progress = func(mcmc.Progress) {
		if made.Load() == 0 {
			setUp.Store(int64(time.Since(began)))
		}
		made.Add(1)
	}
	wanted := float64(options.Chains) * (float64(options.Draws) + float64(cmp.Or(options.Warmup, usualWarmup)))
	isLong := func() bool {
		share := float64(made.Load()) / wanted
		sampling := time.Since(began) - time.Duration(setUp.Load())
		return sampling > long || share > 0 && sampling > long/looks/2 && sampling.Seconds() > share*long.Seconds()
	}

	ctx, stop := context.WithCancelCause(ctx)
	if wanted*quickestIteration.Seconds() > long.Seconds() {
		stop(errLong)
	}
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-time.After(long / looks):
				if isLong() {
					stop(errLong)
				}
			}
		}
	})
	return ctx, options, func() {
		stop(nil)
		watcher.Wait()
	}
}
