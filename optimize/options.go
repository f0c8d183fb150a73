package optimize

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const defaultDraws, defaultPaths, defaultTolerance = 4000, 4, 1e-8

// Options adjust MAP, Laplace and Pathfinder. The zero value is a good default.
type Options struct {
	// Start gives starting values by parameter name, on the parameters' own scale.
	// Parameters left out start at random.
	Start map[string][]float64
	// Seed fixes the random starts and the draws. Zero is a seed like any other.
	Seed uint64
	// Tolerance is how near the mode to stop, in posterior standard deviations. Zero means 1e-8.
	// If rounding or a kink puts it out of reach, a search that gets within 1e-3 has still converged.
	Tolerance float64
	// MaxIterations limits the number of steps. Zero means 20,000, or 1000 on each of Pathfinder's paths.
	MaxIterations int
	// Draws is the number of draws that Laplace or Pathfinder makes. Zero means 4000.
	Draws int
	// Paths is the number of starts from which Pathfinder climbs. Zero means 4.
	Paths int
	// PathStarts, if given, has a start for each of Pathfinder's paths, in place of Start.
	PathStarts []map[string][]float64
	// History is the number of steps from which a path takes its covariance. Zero means 20.
	History int
	// ELBODraws is the number of draws that estimate an evidence lower bound. Zero means 25 for Pathfinder, and 100 for ADVI.
	ELBODraws int
	// Unweighted makes Pathfinder keep as many draws from each path, without resampling them.
	Unweighted bool
	// OnDraw is called for each draw that Laplace or Pathfinder keeps, in order.
	OnDraw func(Proposal)
}

// A Proposal says where a draw of an approximation came from.
type Proposal struct {
	// LogDensity is the posterior's, up to a constant, and LogApproximation is that of the normal
	// distribution that the draw came from, in the same coordinates. Laplace's is 0 at the mode.
	LogDensity, LogApproximation float64
}

func (o Options) check(ctx context.Context, m *model.Model) error {
	switch {
	case ctx == nil:
		return errors.New("optimize: the context is nil")
	case m == nil:
		return errors.New("optimize: the model is nil")
	case o.Tolerance < 0 || !vec.Finite(o.Tolerance):
		return fmt.Errorf("optimize: Tolerance is %v; it must be finite and not negative", o.Tolerance)
	case o.MaxIterations < 0:
		return fmt.Errorf("optimize: MaxIterations is %d; it must not be negative", o.MaxIterations)
	case o.Draws < 0:
		return fmt.Errorf("optimize: Draws is %d; it must not be negative", o.Draws)
	case o.Paths < 0:
		return fmt.Errorf("optimize: Paths is %d; it must not be negative", o.Paths)
	case o.History < 0 || o.ELBODraws < 0:
		return fmt.Errorf("optimize: History is %d and ELBODraws is %d; neither may be negative", o.History, o.ELBODraws)
	case len(o.PathStarts) > 0 && len(o.PathStarts) != cmp.Or(o.Paths, defaultPaths):
		return fmt.Errorf("optimize: PathStarts has %d entries for %d paths", len(o.PathStarts), cmp.Or(o.Paths, defaultPaths))
	}
	return ctx.Err()
}

// A fit is a search on a compiled model.
type fit struct {
	search
	posterior *target.Posterior
	evaluator *target.Evaluator
	variables []trace.Variable
	width     int       // values in a draw
	logPriors []float64 // of the position last recorded
	start     []float64
	seed      uint64
}

func newFit(ctx context.Context, posterior *target.Posterior, o Options) (*fit, error) {
	if posterior.Dim() == 0 {
		return nil, target.ErrNoParameters
	}
	f := &fit{
		posterior: posterior,
		seed:      o.Seed,
		evaluator: posterior.NewEvaluator(),
		variables: posterior.Variables(),
		logPriors: make([]float64, len(posterior.Priors())),
	}
	for _, v := range f.variables {
		f.width += v.Size()
	}
	f.evaluator.Reseed(o.Seed, 0, 0)
	random := stream.New(o.Seed, 0).Rand
	var err error
	if f.start, err = posterior.Start(random, f.evaluator, o.Start); err != nil {
		return nil, err
	}
	f.search = search{
		objective:     objective{f.evaluator.LogDensityGradient, posterior.Bounded(), posterior.CoordinateName},
		ctx:           ctx,
		random:        random,
		tolerance:     cmp.Or(o.Tolerance, defaultTolerance),
		maxIterations: cmp.Or(o.MaxIterations, 20_000),
	}
	return f, nil
}

// record returns the values of all variables at a position.
func (f *fit) record(position []float64) []float64 {
	values := make([]float64, f.width)
	f.evaluator.Record(position, values, f.logPriors)
	return values
}
