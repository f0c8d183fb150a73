package mcmc

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A run is what the chains of one call share.
type run struct {
	ctx       context.Context
	options   Options
	posterior *model.Posterior
	recorder  *trace.Recorder
	width     int // values in a draw
	priors    int

	// interrupt follows ctx. It is cheap enough to read at every gradient.
	interrupt *atomic.Bool

	reporting sync.Mutex
	muted     bool // the progress callback has failed
}

func newRun(ctx context.Context, m *model.Model, options Options) (r *run, err error) {
	defer catch(&err) // Compiling may call a user's function on constants.
	posterior, err := m.CompileRecentred()
	if err != nil {
		return nil, err
	}
	layout := trace.Layout{
		Variables: posterior.Variables(),
		Priors:    posterior.Priors(),
		Chains:    options.Chains,
		Draws:     options.Draws,
		HasStats:  true,
	}
	recorder, err := trace.NewRecorder(layout)
	if err != nil {
		return nil, err
	}
	var flag struct {
		_   [cacheLine]byte
		set atomic.Bool
		_   [cacheLine]byte
	}
	r = &run{ctx: ctx, options: options, posterior: posterior, recorder: recorder, priors: len(layout.Priors), interrupt: &flag.set}
	for _, v := range layout.Variables {
		r.width += v.Size()
	}
	return r, nil
}

const cacheLine = 64

// runChains runs every chain, and returns their errors once all have ended.
func (r *run) runChains() []error {
	failures := make([]error, r.options.Chains)
	var next, unfinished atomic.Int64
	unfinished.Store(int64(len(failures)))
	finished := make(chan struct{})
	finish := func() {
		if unfinished.Add(-1) == 0 {
			close(finished)
		}
	}

	var workers sync.WaitGroup
	var work func()
	work = func() {
		chain := int(next.Add(1)) - 1
		defer func() {
			if chain < len(failures) { // Only runtime.Goexit gets here.
				failures[chain] = errExited
				workers.Go(work)
				finish()
			}
		}()
		for ; chain < len(failures); chain = int(next.Add(1)) - 1 {
			failures[chain] = r.runChain(chain)
			finish()
		}
	}
	for range min(r.options.Workers, len(failures)) {
		workers.Go(work)
	}

	select {
	case <-finished:
	case <-r.ctx.Done():
		r.interrupt.Store(true)
	}
	workers.Wait()
	return failures
}

// report calls the progress callback. One that has failed is not called again,
// so that the other chains can finish.
func (r *run) report(progress Progress) {
	r.reporting.Lock()
	defer r.reporting.Unlock()
	if !r.muted {
		r.muted = true
		r.options.Progress(progress)
		r.muted = false
	}
}
