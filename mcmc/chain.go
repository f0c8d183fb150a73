package mcmc

import (
	"errors"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/online"
	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A sink takes a chain's draws.
type sink interface {
	Append(values, logPriors []float64, stats trace.Stats) error
}

// A chain runs in turns, each on one goroutine.
type chain struct {
	_ [2 * cacheLine]byte // Other chains may be next in memory.

	run   *run
	index int
	// warmupSink is nil unless warm-up is kept.
	sink, warmupSink sink
	status
	err error
	// torn says that the chain stopped within an iteration, where it has no checkpoint.
	torn bool
	// pace is about how many steps an iteration took as warm-up ended.
	pace float64

	// These exist while the chain is awake. Otherwise saved has its sampler, if it has begun.
	evaluator *target.Evaluator
	marginal  *target.Marginal
	sampler   sampler
	noise     *stream.Stream // for the effects that are integrated out
	counted   int            // of the evaluator's gradients
	row, kept []float64
	saved     []byte

	// stored is nil for a chain in memory. due asks it for a checkpoint.
	stored *storedChain
	due    atomic.Bool

	_ [2 * cacheLine]byte
}

// status is all that a checkpoint needs beside the sampler's state.
type status struct {
	Work trace.Work
	// WarmupDraws counts those that were kept.
	WarmupDraws int
	Arrival     arrival
	// From is a draw at which the next warm-up starts, in place of a random point.
	From []float64
	// Whitens says that rounding spoilt the usual coordinates, so the chain only whitens its effects.
	Whitens bool
	Plan    plan
	// Retuning says that the sampler has yet to hear of the plan.
	Retuning bool
	Attempt  attempt
	// Haunts has one entry for each attempt that was discarded.
	Haunts []haunt
}

// An attempt is a chain's draws since its latest warm-up.
type attempt struct {
	Draws, Divergences int
	// LogDensities is their sum.
	LogDensities float64
	Moments      online.Moments
	Faults       [transition.Causes]fault
}

// number picks the chain's random streams.
func (c *chain) number() int { return c.run.options.FirstChain + c.index }

// short reports whether the chain has yet to end its first warm-up or to make so many draws.
func (c *chain) short(draws int) bool { return !c.Arrival.Arrived || c.Attempt.Draws < draws }

// advance runs the chain until it has so many draws or is cancelled, which is no error.
func (c *chain) advance(draws int) (err error) {
	defer failure.Catch(&err)
	r := c.run
	if r.ctx.Err() != nil {
		return nil
	}
	if c.evaluator == nil {
		c.evaluator = r.posterior.NewEvaluator()
		c.marginal = target.NewMarginal(c.evaluator, !c.Whitens)
		c.noise = new(stream.Stream)
		c.row = vec.Aligned(r.width + len(r.layout.Priors))
	}
	if cores := r.options.Workers / len(r.chains); cores > 1 {
		defer c.evaluator.SetWorkers(cores)()
	}
	// A checkpoint lacks the other starts, so none is taken before the first iteration has tried them.
	isNew := c.sampler == nil && len(c.saved) == 0
	if err := c.wake(); err != nil {
		return err
	}
	for ; c.short(draws) && (isNew || r.ctx.Err() == nil); isNew = false {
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
				Chain: c.index, Warming: c.sampler.warming(), Warmup: c.Work.WarmupIterations,
				Draws: c.Attempt.Draws, Divergences: c.Attempt.Divergences, Restarts: c.Work.Restarts,
			})
		}
	}
	return nil
}

// endTurn saves what the chain has, and frees what it can.
func (c *chain) endTurn(err error) {
	if err != nil && !errors.Is(err, errInterrupted) {
		c.err = err
	}
	over := err != nil || c.Attempt.Draws >= c.run.ceiling && c.Plan.Final
	if c.stored != nil {
		c.stored.endTurn(c, err == nil, over)
	}
	c.torn = c.torn || err != nil
	if !over && c.run.crowded() || over && c.run.held && !c.torn {
		c.saved, c.err = c.samplerState()
	}
	if over || c.run.crowded() {
		c.sleep()
	}
}

func (c *chain) sleep() {
	c.evaluator, c.marginal, c.sampler = nil, nil, nil
	c.counted = 0
	c.row, c.kept = nil, nil
}

func (c *chain) samplerState() ([]byte, error) {
	if c.sampler == nil {
		return c.saved, nil
	}
	return c.sampler.marshal()
}

// step makes one iteration of warm-up, or all those of one draw.
func (c *chain) step() error {
	if c.sampler.warming() {
		return c.warm()
	}
	stats, err := c.draw()
	c.count(&c.Work.SamplingGradients)
	if err != nil {
		return err
	}
	if err := c.record(c.sink, &stats, c.Attempt.Draws); err != nil {
		return err
	}
	a, r := &c.Attempt, c.run
	a.Moments.Add(c.row[:r.parameters], c.kept[:r.finite])
	a.Draws++
	a.LogDensities += stats.LogDensity
	if stats.Divergent {
		a.Divergences++
	}
	return nil
}

func (c *chain) warm() error {
	stats, err := c.sampler.next()
	c.count(&c.Work.WarmupGradients)
	if err != nil {
		return err
	}
	c.Work.WarmupIterations++
	if !c.Whitens && c.marginal.Strained(c.sampler.position()) {
		c.Work.Restarts++
		c.whiten()
		if err := c.wake(); err != nil {
			return err
		}
		return c.warm() // as in advance, before any checkpoint
	}
	c.pace += (float64(stats.Steps) - c.pace) / 8
	if !c.sampler.warming() && !c.Arrival.Arrived {
		point, _ := c.point()
		c.Arrival = arrival{Arrived: true, Region: c.sampler.region(), Draw: c.evaluator.Parameters(point)}
	}
	if c.warmupSink == nil {
		return nil
	}
	c.WarmupDraws++
	if c.stored.hasWarmupDraw(c.WarmupDraws) {
		return nil
	}
	return c.record(c.warmupSink, &stats, -c.WarmupDraws)
}

// stride is the number of iterations for each draw.
func (r *run) stride(p plan) int { return r.options.Thin * max(1, p.Stride) }

// draw makes the iterations of a draw. Its statistics are the last one's, but it
// counts all their steps, and is divergent or at the depth limit if any was.
func (c *chain) draw() (all trace.Stats, err error) {
	for range c.run.stride(c.Plan) {
		stats, err := c.sampler.next()
		if err != nil {
			return all, err
		}
		if stats.Divergent {
			c.noteDivergence()
		}
		stats.Steps += all.Steps
		stats.Divergent = stats.Divergent || all.Divergent
		stats.MaxDepthHit = stats.MaxDepthHit || all.MaxDepthHit
		all = stats
	}
	return all, nil
}

// count adds the gradients that have not been counted yet to a total.
func (c *chain) count(total *int) {
	*total += c.evaluator.Gradients() - c.counted
	c.counted = c.evaluator.Gradients()
}

// point draws one of the posterior, given the chain's position.
func (c *chain) point() (point []float64, less float64) {
	if c.marginal.Integrates() { // The count of gradients names the draw, so a checkpoint needs nothing more.
		c.noise.Restart(c.run.options.Seed, c.number(), c.Work.WarmupGradients+c.Work.SamplingGradients)
	}
	return c.marginal.Draw(c.sampler.position(), c.noise)
}

// evaluate fills the row from the chain's position, and completes its statistics.
func (c *chain) evaluate(stats *trace.Stats) {
	point, less := c.point()
	rest, centring := c.evaluator.Record(point, c.row[:c.run.width], c.row[c.run.width:])
	stats.LogDensity -= less
	stats.LogLikelihood = stats.LogDensity - rest
	stats.LogDensity -= centring
}

// record keeps a draw. Those of warm-up have numbers below 0.
func (c *chain) record(to sink, stats *trace.Stats, number int) error {
	c.evaluator.Reseed(c.run.options.Seed, c.number(), number)
	c.evaluate(stats)
	r := c.run
	c.kept = r.choice.pick(c.kept, c.row[:r.width])
	return c.stored.failed(c, to.Append(c.kept, c.row[r.width:], *stats))
}

func (c *chain) keptDraws() int {
	if c.stored != nil {
		return c.stored.saved.draws
	}
	return c.Attempt.Draws
}
