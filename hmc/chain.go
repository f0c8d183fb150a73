package hmc

import (
	"cmp"
	"errors"

	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
)

// ErrInterrupted is returned once a chain's Interrupt flag is set.
var ErrInterrupted = errors.New("hmc: interrupted")

// A Chain is one Markov chain: its warm-up, then its draws. It is for one
// goroutine at a time.
type Chain struct {
	_ linePad // Other chains may be next in memory.

	sampler sampler
	warmup  warmup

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
		Position:   start,
		Random:     random,
		Gradients:  1,
		Tuning:     kernelTuning{Metric: unitMetric(len(start)), StepSize: 1},
		Adaptation: warmupState{Index: index},
	}, config)
}

// Resume returns a chain that goes on exactly as the one that gave state would
// have, given the same density and config.
func Resume(density Density, state State, config Config) (*Chain, error) {
	if density == nil {
		return nil, errors.New("hmc: the density is nil")
	}
	dim := len(state.Position)
	random := new(stream.Stream)
	if err := cmp.Or(config.check(dim), state.check(), random.UnmarshalBinary(state.Random)); err != nil {
		return nil, err
	}
	config.fillDefaults(dim)
	if err := restore(density, state.Adaptation.Settings); err != nil {
		return nil, err
	}

	s := newSystem(density, dim, random, config.Interrupt)
	usable := s.moveTo(state.Position)
	if s.interrupt.Load() {
		return nil, ErrInterrupted
	}
	if !usable {
		return nil, errors.New("hmc: the log density or its gradient is not finite at the start")
	}
	s.gradients = state.Gradients
	s.setMetric(state.Tuning.Metric)

	state = state.clone()
	c := new(Chain)
	c.sampler = sampler{System: s, kernel: config.Kernel, tuning: state.Tuning, iterations: state.Iterations}
	c.sampler.prepare()
	if err := c.warmup.init(&c.sampler, config, state.Adaptation); err != nil {
		return nil, err
	}
	return c, nil
}

// Next makes one iteration. After warm-up it allocates nothing. After an error
// the chain is of no further use.
func (c *Chain) Next() (info Info, err error) {
	s := c.sampler.System
	switch {
	case s == nil:
		return Info{}, errors.New("hmc: a Chain must come from NewChain or Resume")
	case c.warmup.Done:
		info = c.sampler.transition()
	default:
		info, err = c.warmup.iterate()
	}
	switch {
	case s.misuse != nil:
		return Info{}, s.misuse
	case s.interrupt.Load():
		return Info{}, ErrInterrupted
	}
	return info, err
}

// Warming reports whether the next iteration belongs to warm-up.
func (c *Chain) Warming() bool { return !c.warmup.Done }

// Retune takes the chain back to warm-up from where it is, for a longer one. If
// cautious is set, it also aims for smaller steps and refines them further.
func (c *Chain) Retune(cautious bool) { c.warmup.again(cautious) }

// Position returns the current draw. The slice belongs to the chain: it must
// not be changed, and it is good until the next iteration.
func (c *Chain) Position() []float64 { return c.sampler.position() }

// Gradients returns the number of gradients evaluated so far.
func (c *Chain) Gradients() int { return c.sampler.gradients }

// Region describes where the latest warm-up found itself.
func (c *Chain) Region() transition.Region { return c.warmup.Region }

// Divergence describes the latest trajectory that diverged. Its slices are good
// until the next iteration.
func (c *Chain) Divergence() transition.Fault { return c.sampler.fault }
