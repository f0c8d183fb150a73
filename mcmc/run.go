package mcmc

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/verdict"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A run is what the chains of one call share.
type run struct {
	ctx       context.Context
	options   Options
	posterior *target.Posterior
	method    method
	// A draw has width values, of which the first are the parameters'. The layout
	// describes those that the choice keeps.
	width, parameters int
	finite            int // of the kept values, the first so many must be finite
	choice            choice
	layout            trace.Layout

	chains []*chain // those that this call advances
	// recorder holds the draws, unless disk does.
	recorder *trace.Recorder
	disk     *disk
	// held says that chains in memory keep their last states.
	held bool
	schedule
	// spentBefore counts the gradients of earlier calls.
	spentBefore float64
	// verdict is on the draws when each chain had so many as judged, if that is not 0.
	verdict verdict.Verdict
	judged  int

	// interrupt follows ctx. It is cheap enough to read at every gradient.
	interrupt *atomic.Bool

	reporting sync.Mutex
	muted     bool // the progress callback has failed
}

const cacheLine = 64

func newRun(ctx context.Context, m *model.Model, options Options) (r *run, err error) {
	defer failure.Catch(&err) // Compiling may call a user's function on constants.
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
	mode := target.AsWritten
	if options.reparameterises() {
		mode = target.Recentred
	}
	if r.posterior, err = target.Of(m, mode); err != nil {
		return nil, err
	}
	if r.posterior.Dim() == 0 {
		r.method = fixed{}
		return r, r.layOut()
	}
	method := hamiltonian{&r.options, r.posterior, r.interrupt}
	if err := method.check(); err != nil {
		return nil, err
	}
	r.method = method
	return r, r.layOut()
}

func (r *run) layOut() (err error) {
	variables := r.posterior.Variables()
	for _, v := range variables {
		r.width += v.Size()
		if v.Role == trace.Parameter {
			r.parameters = r.width
		}
	}
	r.layout = trace.Layout{Priors: r.posterior.Priors(), Chains: r.options.Chains, Draws: r.options.Draws, HasStats: true}
	if r.layout.Variables, r.choice, err = choose(variables, r.options.Record); err != nil {
		return err
	}
	for _, v := range r.layout.Variables {
		if !v.MayBeNaN {
			r.finite += v.Size()
		}
	}
	_, err = r.layout.Width()
	return err
}

func (r *run) addChain(index int) *chain {
	c := &chain{run: r, index: index}
	r.chains = append(r.chains, c)
	return c
}

// alone reports whether other processes have the rest of the chains.
func (r *run) alone() bool { return len(r.chains) < r.options.Chains }

func (r *run) failed() bool {
	return slices.ContainsFunc(r.chains, func(c *chain) bool { return c.err != nil })
}

// crowded reports whether chains that wait for their turn should give up their memory.
func (r *run) crowded() bool {
	const ampleCoordinates = 1 << 16
	return (len(r.chains)-r.options.Workers)*(r.posterior.Dim()+100) > ampleCoordinates
}

// statuses returns that of every chain of the run, as last committed if another process has it.
func (r *run) statuses() ([]*status, error) {
	all := make([]*status, r.options.Chains)
	for _, c := range r.chains {
		all[c.index] = &c.status
	}
	for index := range all {
		if all[index] != nil {
			continue
		}
		last, err := readCheckpoint(r.disk.Store, index)
		if err != nil {
			return nil, err
		}
		all[index] = &last.Status
	}
	return all, nil
}

// draws returns those made so far: of the named variables, or of all if there are no names.
func (r *run) draws(variables ...string) (trace.Draws, error) {
	if r.disk == nil {
		return selected(r.recorder.Trace(), variables)
	}
	all, err := r.disk.flush(r.chains)
	if err != nil {
		return nil, err
	}
	return selected(all, variables)
}

func selected[D interface {
	trace.Draws
	Select(variables ...string) (D, error)
}](all D, variables []string) (trace.Draws, error) {
	if len(variables) == 0 {
		return all, nil
	}
	return all.Select(variables...)
}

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
