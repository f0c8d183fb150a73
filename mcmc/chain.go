package mcmc

import (
	"errors"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/panics"
	"github.com/kurumi-mcmc/kurumi/internal/stream"
	"github.com/kurumi-mcmc/kurumi/internal/vec"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A chain runs in turns, each on one goroutine.
type chain struct {
	_ [2 * cacheLine]byte // Other chains may be next in memory.

	run   *run
	index int
	sink  interface {
		Append(values, logPriors []float64, stats trace.Stats) error
	}
	status
	err error
	// pace is about how many steps an iteration took as warm-up ended.
	pace float64
	// tally is nil unless this call is to make all the run's draws, and knows how many.
	tally *diagnostics.Tally

	// These exist from the chain's first turn to its last.
	evaluator *model.Evaluator
	sampler   *hmc.Chain
	row       []float64

	// stored is nil for a chain in memory. due asks it for a checkpoint.
	stored *storedChain
	due    atomic.Bool

	_ [2 * cacheLine]byte
}

// status is all that a checkpoint needs beside the sampler's state.
type status struct {
	Draws, Divergences int
	Work               trace.Work
	// SpentGradients went into the warm-ups before the latest restart.
	SpentGradients int
	Standing       standing
}

// canAdvance reports whether a turn would get the chain any further.
func (c *chain) canAdvance(draws int) bool {
	switch ready := c.run.jury.ready.Load(); {
	case c.err != nil:
		return false
	case c.Work.Restarts > 0 && !c.Standing.Cleared && !ready: // It was resumed ahead of the others.
		return false
	case !c.awaitsRuling():
		return c.Draws < draws
	case ready:
		c.rule()
		return c.Draws < draws
	}
	return c.stored == nil && c.Draws < draws
}

// advance runs the chain until it has so many draws, must wait for the jury, or
// is cancelled, which is no error.
func (c *chain) advance(draws int) (err error) {
	defer panics.Catch(&err)
	for err == nil && c.run.ctx.Err() == nil && c.canAdvance(draws) {
		if err = c.iterate(draws); c.stored != nil && c.awaitsRuling() {
			break // The last chain to arrive must let the others know.
		}
	}
	if improper, ok := errors.AsType[*hmc.ImproperError](err); ok {
		return improperError(improper, c.run.posterior.CoordinateName)
	}
	return err
}

// endTurn saves what the chain has, and frees what it no longer needs.
func (c *chain) endTurn(err error) {
	over := err != nil || c.Draws >= c.run.ceiling
	if err != nil && !errors.Is(err, hmc.ErrInterrupted) {
		c.err = err
		c.run.jury.hear(c.index, arrival{}, nil)
	}
	if c.stored != nil {
		c.stored.endTurn(c, err == nil, over)
	}
	if over {
		c.evaluator, c.sampler, c.row = nil, nil, nil
	}
}

// iterate returns early when there is a ruling to take or to wait for.
func (c *chain) iterate(draws int) error {
	r := c.run
	if c.evaluator == nil {
		c.evaluator, c.row = r.posterior.NewEvaluator(), vec.Aligned(r.width+len(r.layout.Priors))
	}
	if cores := r.options.Workers / len(r.chains); cores > 1 {
		defer c.evaluator.SetWorkers(cores)()
	}
	if c.sampler == nil {
		if err := c.start(); err != nil {
			return err
		}
	}
	for c.Draws < draws && r.ctx.Err() == nil {
		// In memory a chain goes on without the ruling, since its draws can be taken back.
		if c.awaitsRuling() && (c.stored != nil || r.jury.ready.Load()) {
			return nil
		}
		if err := c.step(); err != nil {
			return err
		}
		if c.due.Load() {
			if err := c.stored.checkpointIfIdle(c); err != nil {
				return err
			}
		}
		if r.options.Progress != nil {
			r.report(Progress{
				Chain: c.index, Warming: c.sampler.Warming(), Warmup: c.Work.WarmupIterations,
				Draws: c.Draws, Divergences: c.Divergences, Restarts: c.Work.Restarts,
			})
		}
	}
	return nil
}

func (c *chain) start() (err error) {
	o, posterior := &c.run.options, c.run.posterior
	config := o.config()
	config.Cost, config.Interrupt = c.evaluator.Cost(), c.run.interrupt
	if c.Draws == 0 && o.TargetESS == 0 && !c.run.alone() {
		c.tally = diagnostics.NewTally(c.run.goal)
	}
	if state := c.stored.takeState(); state != nil {
		c.sampler, err = hmc.Resume(c.evaluator, *state, config)
		return err
	}
	given, err := c.startingValues()
	if err != nil {
		return err
	}
	// Starts take the negative streams, and the chains themselves the rest. A
	// restart has streams beyond those of any chain.
	const streamsPerRestart = 1 << 24
	index := c.index + c.Work.Restarts*streamsPerRestart
	random := stream.New(o.Seed, -1-index)
	start, err := posterior.Start(random.Rand, c.evaluator, given)
	if err != nil && c.Work.Restarts > 0 { // Another chain's values can round onto a bound.
		start, err = posterior.Start(random.Rand, c.evaluator, o.start(c.run.jury.leader))
	}
	if err != nil {
		return err
	}
	if len(given) == 0 {
		// Failing to find a second start is no reason to give up the first.
		config.SecondStart, _ = posterior.Start(random.Rand, c.evaluator, nil)
	}
	c.sampler, err = hmc.NewChain(c.evaluator, start, o.Seed, index, config)
	return err
}

// step makes one iteration.
func (c *chain) step() error {
	warming := c.sampler.Warming()
	info, err := c.sampler.Next()
	gradients := c.SpentGradients + c.sampler.Gradients()
	if warming {
		c.Work.WarmupGradients = gradients
	}
	c.Work.SamplingGradients = gradients - c.Work.WarmupGradients
	if err != nil {
		return err
	}
	if warming {
		c.Work.WarmupIterations++
		c.pace += (float64(info.Steps) - c.pace) / 8
		c.observeWarmup(info.LogDensity)
		return nil
	}
	values, logPriors, rest := c.record()
	if err := c.sink.Append(values, logPriors, stats(&info, rest)); err != nil {
		return c.stored.failed(c, err)
	}
	c.tally.Add(values, info.Divergent)
	if c.Draws++; info.Divergent {
		c.Divergences++
	}
	return nil
}

// record computes what a trace keeps of the chain's position.
func (c *chain) record() (values, logPriors []float64, rest float64) {
	values, logPriors = c.row[:c.run.width], c.row[c.run.width:]
	rest, _ = c.evaluator.Record(c.sampler.Position(), values, logPriors)
	return values, logPriors, rest
}

func (c *chain) keptDraws() int {
	if c.stored != nil {
		return c.stored.saved.Draws
	}
	return c.Draws
}

// stats describes a draw, given the part of its log density that is not likelihood.
func stats(info *hmc.Info, rest float64) trace.Stats {
	return trace.Stats{
		LogDensity:    info.LogDensity,
		LogLikelihood: info.LogDensity - rest,
		Energy:        info.Energy,
		AcceptRate:    info.AcceptRate,
		StepSize:      info.StepSize,
		Steps:         info.Steps,
		TreeDepth:     info.TreeDepth,
		Divergent:     info.Divergent,
		MaxDepthHit:   info.MaxDepthHit,
	}
}
