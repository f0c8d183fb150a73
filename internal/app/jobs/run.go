package jobs

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
)

// Run is documented as [github.com/kurumi-mcmc/kurumi/batch.Run].
func Run(ctx context.Context, m Model, sets iter.Seq2[string, Data], dir string, options Options) ([]Result, error) {
	if m.isZero() {
		return nil, prefixed(errNoModel)
	}
	j, err := Submit(ctx, m, sets, dir, options)
	if err != nil {
		return nil, err
	}
	planned, err := j.Plan(ctx)
	if err != nil {
		return nil, errors.Join(err, j.Close())
	}
	stopped := j.explain(withCause(ctx, j.runHere(ctx, planned)))
	results, err := j.Results()
	if results == nil {
		return nil, errors.Join(cmp.Or(stopped, err), j.Close())
	}
	return results, errors.Join(stopped, err, j.Close())
}

// runHere takes the quick fits one to a core, and then the long ones.
func (j *Job) runHere(ctx context.Context, progress Progress) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var reporting sync.Mutex
	report := func(count Progress) {
		reporting.Lock()
		defer reporting.Unlock()
		if progress = progress.Plus(count); j.options.Progress != nil {
			if err := inParallel(1, 1, func(int) error { j.options.Progress(progress); return nil }); err != nil {
				j.options.Progress = nil
				stop(err)
			}
		}
	}
	left, cores := progress.Total-progress.Done, j.options.Sampler.Workers
	report(Progress{})
	pass, err := j.fitQuick(ctx, 0, left, cores, report, func(Pass) bool { return true })
	if err != nil || len(pass.Long) == 0 {
		return err
	}
	each := max(1, cores/len(pass.Long))
	if cores == allCores() { // Then Go shares the cores among all chains, and none idles as the last fits end.
		each = max(each, j.Chains())
	}
	return inParallel(len(pass.Long), cores, func(i int) error {
		count, err := j.finish(ctx, pass.Long[i], each)
		if err != nil {
			stop(err)
		} else {
			report(count)
		}
		return context.Cause(ctx)
	})
}

// withCause makes an error that is the cause of a cancel match the context's own error too.
func withCause(ctx context.Context, err error) error {
	if err == nil || ctx.Err() == nil || errors.Is(err, ctx.Err()) {
		return err
	}
	return &wordedError{err.Error(), []error{err, ctx.Err()}}
}

func allCores() int { return runtime.GOMAXPROCS(0) }

var errExited = errors.New("a function ended its goroutine")

// inParallel calls do(0) to do(n-1) on so many goroutines, until one fails or panics.
func inParallel(n, goroutines int, do func(i int) error) error {
	var next atomic.Int64
	var workers sync.WaitGroup
	failures := make([]error, max(0, min(n, goroutines)))
	for w := range failures {
		workers.Go(func() {
			defer next.Store(int64(n))
			defer failure.Catch(&failures[w])
			for i := int(next.Add(1)) - 1; i < n && failures[w] == nil; i = int(next.Add(1)) - 1 {
				failures[w] = errExited // unless do returns
				failures[w] = do(i)
			}
		})
	}
	workers.Wait()
	return cmp.Or(failures...)
}
