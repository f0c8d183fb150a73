package mcmc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/panics"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A run is what the chains of one call share.
type run struct {
	ctx       context.Context
	options   Options
	posterior *model.Posterior
	layout    trace.Layout
	width     int // values in a draw

	chains []*chain // those that this call advances
	jury   jury
	// recorder holds the draws, unless disk does.
	recorder *trace.Recorder
	disk     *disk
	schedule

	// interrupt follows ctx. It is cheap enough to read at every gradient.
	interrupt *atomic.Bool

	reporting sync.Mutex
	muted     bool // the progress callback has failed
}

const cacheLine = 64

func newRun(ctx context.Context, m *model.Model, options Options) (r *run, err error) {
	defer panics.Catch(&err) // Compiling may call a user's function on constants.
	if ctx == nil {
		return nil, errors.New("the context is nil")
	}
	if options, err = options.resolve(); err != nil {
		return nil, err
	}
	var flag struct {
		_   [cacheLine]byte
		set atomic.Bool
		_   [cacheLine]byte
	}
	r = &run{ctx: ctx, options: options, schedule: newSchedule(&options), interrupt: &flag.set}
	if r.posterior, err = m.CompileRecentred(); err != nil {
		return nil, err
	}
	r.layout = trace.Layout{
		Variables: r.posterior.Variables(),
		Priors:    r.posterior.Priors(),
		Chains:    options.Chains,
		Draws:     options.Draws,
		HasStats:  true,
	}
	if r.width, err = r.layout.Width(); err != nil {
		return nil, err
	}
	r.jury.seat(options.Chains)
	return r, nil
}

func (r *run) addChain(index int) *chain {
	c := &chain{run: r, index: index}
	r.chains = append(r.chains, c)
	return c
}

// alone reports whether other processes have the rest of the chains.
func (r *run) alone() bool { return len(r.chains) < r.options.Chains }

// sample runs the chains until a stopping rule, a failure or the context ends it.
func (r *run) sample() error {
	caller := r.ctx
	if r.options.TimeBudget > 0 {
		var release func()
		r.ctx, release = context.WithDeadline(r.ctx, r.deadline)
		defer release()
	}
	if r.disk != nil {
		r.ctx, r.disk.abort = context.WithCancel(r.ctx)
		defer r.disk.abort()
	}
	err := r.followSchedule()
	if r.disk != nil {
		r.disk.close(r.chains)
	}

	failures := make([]error, r.options.Chains)
	for _, c := range r.chains {
		failures[c.index] = c.err
	}
	err = errors.Join(err, joinFailures(failures))
	if !r.finished && caller.Err() != nil {
		err = errors.Join(err, stopped(caller, r.keptDraws()))
	}
	return err
}

func (r *run) keptDraws() (total int) {
	for _, c := range r.chains {
		total += c.keptDraws()
	}
	return total
}

// plainlySound reports whether the draws are sure to pass their check, and so need not be read again.
func (r *run) plainlySound() bool {
	tallies := make([]*diagnostics.Tally, len(r.chains))
	for index, c := range r.chains {
		tallies[index] = c.tally
	}
	return diagnostics.PlainlySound(r.layout.Variables, tallies)
}

// conclude gives the error of a run that ended as planned.
// A summary is slow, so it is made only to explain an unreliable run's divergences.
func (r *run) conclude(verdict error, summarize func() (diagnostics.Summary, error)) error {
	if verdict == nil {
		return r.shortfall
	}
	problems := []error{fmt.Errorf("%w: %w", ErrUnreliable, verdict)}
	if slices.ContainsFunc(r.chains, func(c *chain) bool { return c.Divergences > 0 }) {
		summary, err := summarize()
		problems = append(problems, err)
		for _, finding := range summary.Findings {
			if finding.Kind == diagnostics.Divergent {
				problems = append(problems, errors.New(finding.Message))
			}
		}
	}
	return errors.Join(append(problems, r.shortfall)...)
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
