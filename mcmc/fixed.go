package mcmc

import (
	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// fixed is the method for a posterior without coordinates, as Stan's fixed_param is. Its
// draws differ in their random derived values alone.
type fixed struct{}

func (f fixed) start(density *target.Marginal, _ origins, _ transition.Earlier, _ int) (sampler, error) {
	return f.resume(density, nil)
}

func (fixed) resume(density *target.Marginal, _ []byte) (sampler, error) {
	return fixedChain{density.LogDensityGradient(nil, nil)}, nil
}

type fixedChain struct{ logDensity float64 }

func (c fixedChain) next() (trace.Stats, error) {
	return trace.Stats{LogDensity: c.logDensity, Energy: -c.logDensity, AcceptRate: 1}, nil
}

func (fixedChain) warming() bool                { return false }
func (fixedChain) position() []float64          { return nil }
func (fixedChain) region() region               { return region{} }
func (fixedChain) divergence() transition.Fault { return transition.Fault{} }
func (fixedChain) retune(bool)                  {}

// marshal is not empty, since that would say that the chain has not begun.
func (fixedChain) marshal() ([]byte, error) { return []byte{0}, nil }
