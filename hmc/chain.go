package hmc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/stream"
	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

// ErrInterrupted is returned once a chain's Interrupt flag is set.
var ErrInterrupted = errors.New("hmc: interrupted")

const (
	// DefaultMaxDepth is the MaxDepth of a zero Config.
	DefaultMaxDepth = 10
	// maxDenseDim keeps a dense metric, and the work of fitting it, within a gigabyte or two.
	maxDenseDim = 4096
)

// Config holds a chain's settings. Its zero value is static HMC with an
// automatic warm-up.
type Config struct {
	// Kernel makes the transitions. One that keeps scratch space must not be
	// shared between chains. Nil means [Static].
	Kernel Kernel
	// QuarterTurns lets warm-up replace most of the kernel's transitions with
	// short ones of fixed length, if the posterior is close enough to normal.
	QuarterTurns bool
	// Metric restricts the form of the metric.
	Metric MetricKind
	// Warmup is the number of warm-up iterations. Zero means as many as needed.
	Warmup int
	// TargetAccept is the least mean acceptance rate to aim for. Zero means 0.8.
	TargetAccept float64
	// MaxDepth limits trajectories to 2^MaxDepth - 1 steps. Zero means 10.
	MaxDepth int
	// Cost estimates one gradient's time in nanoseconds, to weigh it against
	// the metric's. It must not come from a clock if runs are to repeat. Zero
	// means unknown.
	Cost float64
	// SecondStart, if given, is climbed from as well as the start, and replaces
	// it if the start leads only to a mode that is far lower, even for its width.
	SecondStart []float64
	// Interrupt, when set by any goroutine, stops the chain within one gradient.
	Interrupt *atomic.Bool
}

func (c *Config) check(dim int) error {
	switch {
	case c.Metric == Dense && dim > maxDenseDim:
		return fmt.Errorf("hmc: a dense metric is limited to %d coordinates, not %d; use low rank", maxDenseDim, dim)
	case len(c.SecondStart) > 0 && len(c.SecondStart) != dim:
		return fmt.Errorf("hmc: SecondStart has %d coordinates, not %d", len(c.SecondStart), dim)
	case c.Metric < AutoMetric || c.Metric > Dense:
		return fmt.Errorf("hmc: unknown Metric %d", c.Metric)
	case c.Warmup < 0 || c.MaxDepth < 0:
		return fmt.Errorf("hmc: Warmup is %d and MaxDepth is %d; neither may be negative", c.Warmup, c.MaxDepth)
	case !(c.TargetAccept >= 0 && c.TargetAccept < 1):
		return fmt.Errorf("hmc: TargetAccept is %v; it must lie between 0 and 1", c.TargetAccept)
	case !(c.Cost >= 0 && vec.Finite(c.Cost)):
		return fmt.Errorf("hmc: Cost is %v; it must be finite and not negative", c.Cost)
	}
	return nil
}

// A Chain is one Markov chain: its warm-up, then its draws. It is for one
// goroutine at a time.
type Chain struct {
	_ linePad // Other chains may be next in memory.

	config Config
	state  State // but for Position, Random and Gradients, which system holds
	system *System
	fitter fitter

	// These follow from state; retune keeps them so.
	usual, turn integrator
	turnSteps   int
	limits      Limits

	_ linePad
}

// NewChain returns a chain at start, where the density and its gradient must be
// finite. Its random stream is the one that seed and index name.
func NewChain(density Density, start []float64, seed uint64, index int, config Config) (*Chain, error) {
	random, err := stream.New(seed, index).MarshalBinary()
	if err != nil {
		return nil, err
	}
	return Resume(density, State{
		Position:  start,
		Random:    random,
		Gradients: 1,
		Tuning:    Tuning{Metric: Metric{Kind: Diagonal, Scale: slices.Repeat([]float64{1}, len(start))}, StepSize: 1},
	}, config)
}

// Resume returns a chain that goes on exactly as the one that gave state would
// have, given the same density and config.
func Resume(density Density, state State, config Config) (*Chain, error) {
	if density == nil {
		return nil, errors.New("hmc: the density is nil")
	}
	dim, random := len(state.Position), new(stream.Stream)
	if err := cmp.Or(config.check(dim), state.check(), random.UnmarshalBinary(state.Random)); err != nil {
		return nil, err
	}
	config.TargetAccept = cmp.Or(config.TargetAccept, 0.8)
	config.MaxDepth = cmp.Or(config.MaxDepth, DefaultMaxDepth)
	if config.Kernel == nil {
		config.Kernel = Static{}
	}

	if err := restore(density, state.Settings); err != nil {
		return nil, err
	}
	s := newSystem(density, dim, random, config.Interrupt)
	copy(s.points[0].position, state.Position)
	s.evaluate(s.points[0])
	if s.interrupt.Load() {
		return nil, ErrInterrupted
	}
	if !s.points[0].usable() {
		return nil, errors.New("hmc: the log density or its gradient is not finite at the start")
	}
	s.gradients = state.Gradients
	s.setMetric(state.Tuning.Metric)

	c := &Chain{config: config, state: state.clone(), system: s}
	c.fitter = fitter{kind: config.Metric, cost: cmp.Or(config.Cost, unknownCost+2*float64(dim))}
	c.retune()
	return c, nil
}

// Next makes one iteration. After warm-up it allocates nothing. After an error
// the chain is of no further use.
func (c *Chain) Next() (info Info, err error) {
	s, state := c.system, &c.state
	if state.Schedule.Stage == Starting {
		if s == nil {
			return Info{}, errors.New("hmc: a Chain must come from NewChain or Resume")
		}
		c.start()
	}
	before := s.gradients
	turning := c.turnSteps > 0 && (state.Schedule.Stage == Trying || state.Iterations%kernelPeriod != 0)
	if turning {
		s.integrator = c.turn
		info = s.jump(c.turnSteps)
		info.StepSize = c.turn.size
	} else {
		info = c.transition()
	}
	if s.misuse != nil {
		return Info{}, s.misuse
	}
	info.LogDensity, info.Steps = s.points[0].logDensity, s.gradients-before
	state.Iterations++

	if state.Schedule.Stage != Sampling && !s.interrupt.Load() {
		err = c.adapt(&info, turning)
	}
	if s.interrupt.Load() {
		return Info{}, ErrInterrupted
	}
	return info, err
}

// Warming reports whether the next iteration belongs to warm-up.
func (c *Chain) Warming() bool { return c.state.Schedule.Stage != Sampling }

// Position returns the current draw. The slice belongs to the chain: it must
// not be changed, and it is good until the next iteration.
func (c *Chain) Position() []float64 { return c.system.points[0].position[:c.system.dim:c.system.dim] }

// Gradients returns the number of gradients evaluated so far.
func (c *Chain) Gradients() int { return c.system.gradients }

func (c *Chain) retune() {
	tuning := &c.state.Tuning
	c.usual = newIntegrator(tuning.StepSize, tuning.Rotate)
	if tuning.TurnSteps != c.turnSteps {
		c.turn, c.turnSteps = turnIntegrator(tuning.TurnSteps), tuning.TurnSteps
	}
	// About a quarter turn for a width of 1. A wider coordinate is one that the
	// metric cannot straighten, and needs more than in proportion.
	time := 3.5 * max(0, tuning.Width-0.5)
	c.limits = Limits{Reach: int(min(time/tuning.StepSize, 1<<20)), MaxDepth: c.depthLimit()}
}
