package mcmc

import (
	"errors"
	"math"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/storage/plain"
	"github.com/kurumi-mcmc/kurumi/nuts"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// hamiltonian is the method of packages hmc and nuts.
type hamiltonian struct {
	options   *Options
	posterior *target.Posterior
	interrupt *atomic.Bool
}

// config returns the settings of one chain, with a kernel of its own.
func (h hamiltonian) config(density *target.Marginal) hmc.Config {
	o := h.options
	config := hmc.Config{
		Kernel:        hmc.Static{Steps: o.Steps},
		QuarterTurns:  o.Sampler == AutoSampler,
		Textbook:      o.Sampler == TextbookNUTS,
		Metric:        o.Metric,
		InverseMetric: o.InverseMetric,
		StepSize:      o.StepSize,
		Warmup:        o.Warmup,
		MaxWarmup:     o.MaxWarmup,
		TargetAccept:  o.TargetAccept,
		MaxDepth:      o.MaxDepth,
		Cost:          density.Cost(),
		Interrupt:     h.interrupt,
	}
	if o.Sampler != HMC {
		config.Kernel = new(nuts.Tree)
	}
	return config
}

// check finds a mistake in a given metric before any store is made.
func (h hamiltonian) check() error {
	if len(h.options.InverseMetric) == 0 {
		return nil
	}
	_, err := hmc.NewChain(level{}, make([]float64, h.posterior.Dim()), 0, 0, hmc.Config{InverseMetric: h.options.InverseMetric})
	return err
}

// level is a density that is 1 everywhere.
type level struct{}

func (level) LogDensityGradient(_, _ []float64) float64 { return 0 }

func (h hamiltonian) start(density *target.Marginal, from origins, earlier transition.Earlier, stream int) (sampler, error) {
	config := h.config(density)
	config.OtherStarts = from.positions[1:]
	config.MoreStarts = from.more
	config.Earlier = earlier
	config.Scales = density.Bounded()
	chain, err := hmc.NewChain(density, from.positions[0], h.options.Seed, stream, config)
	s := &hamiltonianChain{chain: chain, density: density}
	if err != nil {
		return nil, s.explain(err)
	}
	return s, nil
}

// savedChain is what a checkpoint keeps of a sampler.
type savedChain struct {
	State hmc.State
	// LogDensity tells whether the position still means what it did. Another version may choose other coordinates.
	LogDensity float64
}

func (h hamiltonian) resume(density *target.Marginal, text []byte) (sampler, error) {
	var saved savedChain
	if err := plain.Unmarshal(text, &saved); err != nil {
		return nil, unreadable(err)
	}
	position := saved.State.Position
	chain, err := hmc.Resume(density, saved.State, h.config(density))
	s := &hamiltonianChain{chain, density, saved.LogDensity}
	if err != nil {
		return nil, s.explain(err)
	}
	const slack = 1e-3 // Other kernels round differently.
	if now := density.LogDensityGradient(position, make([]float64, len(position))); !(math.Abs(now-saved.LogDensity) < slack) {
		return nil, unreadable(plain.ErrOtherType)
	}
	return s, nil
}

type hamiltonianChain struct {
	chain      *hmc.Chain
	density    *target.Marginal
	logDensity float64 // after the latest iteration
}

func (h *hamiltonianChain) next() (trace.Stats, error) {
	info, err := h.chain.Next()
	if err != nil {
		return trace.Stats{}, h.explain(err)
	}
	h.logDensity = info.LogDensity
	return trace.Stats{
		LogDensity:  info.LogDensity,
		Energy:      info.Energy,
		AcceptRate:  info.AcceptRate,
		StepSize:    info.StepSize,
		Steps:       info.Steps,
		TreeDepth:   info.TreeDepth,
		Divergent:   info.Divergent,
		MaxDepthHit: info.MaxDepthHit,
	}, nil
}

func (h *hamiltonianChain) explain(err error) error {
	if improper, ok := errors.AsType[*hmc.ImproperError](err); ok {
		return improperError(improper.Coordinate, improper.With, h.density.CoordinateName)
	}
	if errors.Is(err, hmc.ErrInterrupted) {
		return errInterrupted
	}
	return err
}

func (h *hamiltonianChain) warming() bool        { return h.chain.Warming() }
func (h *hamiltonianChain) position() []float64  { return h.chain.Position() }
func (h *hamiltonianChain) region() region       { return region(h.chain.Region()) }
func (h *hamiltonianChain) retune(cautious bool) { h.chain.Retune(cautious) }

func (h *hamiltonianChain) divergence() transition.Fault { return h.chain.Divergence() }

func (h *hamiltonianChain) marshal() ([]byte, error) {
	return plain.Marshal(&savedChain{h.chain.State(), h.logDensity})
}
