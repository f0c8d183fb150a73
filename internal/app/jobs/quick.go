package jobs

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// A Pass is what one call of [Job.Fit] did.
type Pass struct {
	// Next is the first fit that it did not get to.
	Next int
	// Stored counts the results of those before, except for the Long ones.
	Stored Progress
	// Long fits are left for [Job.Advance] and [Job.Finish].
	Long []int
}

// mostLong bounds a pass, so that it is small enough to send anywhere.
const mostLong = 100

// ballast is to be kept alive while cores work on small fits. Each leaves more garbage than the heap has live
// data, so the collector would run after nearly every one. This spaces that out, without touching the program's settings.
func ballast(cores int) []byte {
	const bytesPerCore = 16 << 20
	return make([]byte, max(0, cores)*bytesPerCore)
}

// Fit takes the fits numbered from first to before end, in order, with one core's
// worth of work at a time. It takes at least one, and begins no more after the time limit.
func (j *Job) Fit(ctx context.Context, first, end int, limit time.Duration) (Pass, error) {
	began := time.Now()
	pass, err := j.fitQuick(ctx, first, end, 1, nil, func(p Pass) bool { return time.Since(began) < limit && len(p.Long) < mostLong })
	return pass, j.explain(err)
}

// fitQuick takes fits on several cores, for as long as goOn says.
func (j *Job) fitQuick(ctx context.Context, first, end, cores int, report func(Progress), goOn func(Pass) bool) (pass Pass, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	results, err := j.newPublisher(report, stop)
	if err != nil {
		return pass, err
	}
	workers := min(cores, end-first)
	defer runtime.KeepAlive(ballast(workers))

	var mu sync.Mutex
	pass.Next = first
	take := func() (number int, ok bool) {
		mu.Lock()
		defer mu.Unlock()
		if number = pass.Next; number >= end || ctx.Err() != nil || number > first && !goOn(pass) {
			return 0, false
		}
		pass.Next++
		return number, true
	}
	failure := inParallel(workers, workers, func(int) error {
		for number, ok := take(); ok; number, ok = take() {
			if err := j.try(ctx, number, cores/workers, results); errors.Is(err, errLong) {
				mu.Lock()
				pass.Long = append(pass.Long, number)
				mu.Unlock()
			} else if err != nil {
				stop(err)
			}
		}
		return nil
	})
	slices.Sort(pass.Long)
	pass.Stored, err = results.close()
	return pass, cmp.Or(err, failure, context.Cause(ctx))
}

// try takes a fit to its end, unless it proves long. Then it has a store to go on in.
func (j *Job) try(ctx context.Context, number, cores int, results *publisher) error {
	f, err := j.numbered(number)
	if err != nil {
		return err
	}
	if count, err := f.stored(); err != nil || count.Done > 0 { // by an earlier attempt
		results.add(arrival{count: count})
		return err
	}
	if err := f.build(); err != nil {
		results.add(arrivalOf(f.failure(err)))
		return nil
	}
	pacing, options, release := f.unlessLong(ctx)
	options.Workers = cores
	result, err := f.sample(pacing, options, results.stage)
	release()
	if errors.Is(err, errLong) {
		if err = f.prepare(); err == nil {
			return errLong
		}
	}
	switch {
	case err == nil:
		results.add(result)
	case isSystems(err), ctx.Err() != nil:
		return err
	default: // Its store cannot be made, as when a label is not text.
		results.add(arrivalOf(f.failure(err)))
	}
	return nil
}

// sample takes a fit to its end in memory if it can, and otherwise in its store.
func (f *fit) sample(ctx context.Context, options mcmc.Options, stage *durable.Stage) (arrival, error) {
	if !exists(f.storePath()) {
		if result, err := f.inMemory(ctx, options, stage); !errors.Is(err, errNeedsStore) {
			return result, err
		}
	}
	if f.job.options.SummariesOnly {
		return arrival{}, errLong
	}
	r, err := f.onDisk(ctx, options)
	return arrivalOf(r), err
}
