package cmdstan

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/stan/posterior"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A start has values for some parameters, by name.
type start = map[string][]float64

const (
	// usualRadius is CmdStan's. Kurumi chooses its own starts unless another is asked for.
	usualRadius = 2
	// startAttempts is as many as CmdStan makes.
	startAttempts = 100
)

// The uses of a chain's random streams, besides those of the engine.
const (
	forStart = 1 + iota
	forQuantities
)

func (r *run) random(chain, use int) *stream.Stream {
	return stream.New(r.seed+uint64(use)<<32, r.id+chain)
}

// ownSeed is for the methods that have no chains, whose draws must also change with the argument id.
func (r *run) ownSeed() uint64 { return r.seed + uint64(r.id)<<40 }

// starts returns what the argument init gives each of so many chains.
func (r *run) starts(chains int) ([]start, error) {
	init, starts := r.arguments.at("init"), make([]start, chains)
	radius, err := strconv.ParseFloat(init.value, 64)
	switch {
	case err != nil:
		return starts, r.readStarts(starts)
	case !(radius >= 0) || math.IsInf(radius, 0):
		return nil, fmt.Errorf("init is %v, but must be a file, or a number that is finite and not negative", radius)
	case radius == usualRadius || r.posterior.Dim() == 0:
		return starts, nil
	}
	return starts, r.drawStarts(starts, radius)
}

func (r *run) readStarts(starts []start) error {
	paths, err := r.eachChain(r.arguments.at("init"), len(starts), true)
	for chain, path := range paths {
		if starts[chain], err = r.readParameters(path); err != nil {
			break
		}
	}
	return err
}

func (r *run) readParameters(path string) (start, error) {
	given, err := readJSON(path)
	if err != nil {
		return nil, err
	}
	values, err := r.posterior.Start(given)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return values, nil
}

// drawStarts draws CmdStan's coordinates uniformly within a radius, until the density and its gradient are finite.
func (r *run) drawStarts(starts []start, radius float64) error {
	density, err := r.posterior.Unconstrained()
	if err != nil {
		return err
	}
	free, gradient := make([]float64, density.Dim()), make([]float64, density.Dim())
	for chain := range starts {
		random := r.random(chain, forStart)
		for attempt := 0; starts[chain] == nil; attempt++ {
			if attempt == startAttempts {
				return fmt.Errorf("init=%v gives no point at which the log density and its gradient are finite", radius)
			}
			for i := range free {
				free[i] = radius * (2*random.Uniform() - 1)
			}
			if vec.Finite(density.LogDensityGradient(free, gradient, true)) && vec.AllFinite(gradient) {
				_, row := density.Values(free, 0)
				starts[chain] = r.columns.Named(row)
			}
		}
	}
	return nil
}

// completed returns the parameters' columns of a start, with random values for those that it leaves out.
func (r *run) completed(given start, chain int) ([]float64, error) {
	if row, err := r.columns.Row(given); err == nil {
		return row, r.posterior.Violation(r.columns, row)
	}
	compiled, err := target.Of(r.posterior.Model, target.AsWritten)
	if err != nil {
		return nil, err
	}
	evaluator := compiled.NewEvaluator()
	position, err := compiled.Start(r.random(chain, forStart).Rand, evaluator, given)
	if err != nil {
		return nil, err
	}
	values, all := evaluator.Parameters(position), start{}
	for _, v := range compiled.Variables() {
		if v.Size() > len(values) {
			break
		}
		all[v.Name], values = values[:v.Size()], values[v.Size():]
	}
	return r.columns.Row(all)
}

var errNoParameters = errors.New("the program has no parameters")

// overCoordinates returns the model in CmdStan's own coordinates, and changes starts to suit it.
func (r *run) overCoordinates(jacobian bool, starts []start) (*model.Model, error) {
	if r.posterior.Dim() == 0 {
		return nil, errNoParameters
	}
	unconstrain, err := r.posterior.Unconstrainer(r.columns)
	if err != nil {
		return nil, err
	}
	for chain, given := range starts {
		if len(given) == 0 {
			continue
		}
		row, err := r.completed(given, chain)
		if err != nil {
			return nil, err
		}
		starts[chain] = start{posterior.CoordinatesName: append([]float64{}, unconstrain(row)...)}
	}
	return r.posterior.OverCoordinates(jacobian)
}
