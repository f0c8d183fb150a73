package optimize

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// MAP returns a mode of the posterior density of the parameters on their own scale.
//
// A posterior with no mode gives an error that matches [ErrNoMode] and no result. A search that
// stops short returns its best point with an error that matches [ErrNotConverged], or the context's
// error. A mode at the edge of a parameter's range is no error: see [Result.AtEdge].
func MAP(ctx context.Context, m *model.Model, options Options) (result *Result, err error) {
	defer failure.Catch(&err)
	if err := options.check(ctx, m); err != nil {
		return nil, err
	}
	posterior, err := target.Of(m, target.WithoutJacobian)
	if err != nil {
		return nil, err
	}
	f, err := newFit(ctx, posterior, options)
	if err != nil {
		return nil, err
	}
	err = f.run(f.start)
	if errors.Is(err, ErrNoMode) || !vec.Finite(f.At.Log) {
		return nil, err
	}
	result = &Result{
		LogDensity:    f.At.Log,
		Converged:     err == nil,
		Iterations:    f.iterations,
		Unconstrained: f.At.Position,
		variables:     f.variables,
		values:        f.record(f.At.Position),
	}
	if err == nil {
		if err := f.reachEdges(result); err != nil {
			return nil, err
		}
		f.reachFaces(m, result)
	}
	return result, err
}

// reachFaces reports the edges of simplexes, which the search can miss because no one coordinate
// leads there. Tiny shares are at an edge if the density loses nothing when they shrink.
func (f *fit) reachFaces(m *model.Model, result *Result) {
	const tiny = 1e-8
	definition, _ := m.Definition() // the model has compiled
	parameters := result.Parameters()
	for _, site := range definition.Sites {
		shares := parameters[site.Name]
		if len(shares) == 0 || site.Dist.Support().Structure != dist.Simplex || slices.Min(shares) >= tiny {
			continue
		}
		for i, share := range shares {
			if share < tiny {
				shares[i] = max(share/100, 1e-300)
			}
		}
		copy(f.Trial.Position, f.At.Position)
		err := f.posterior.Unconstrain(f.Trial.Position, map[string][]float64{site.Name: shares})
		if err != nil || !f.Evaluate(&f.Trial) || f.Trial.Log < f.At.Log-f.At.Noise() {
			continue
		}
		_, first, _ := trace.Locate(f.variables, site.Name)
		for i, share := range shares {
			if share < tiny {
				result.values[first+i] = 0
			}
		}
		if !slices.Contains(result.AtEdge, site.Name) {
			result.AtEdge = append(result.AtEdge, site.Name)
		}
	}
}

// reachEdges replaces the values in result by their limits, where the search ended at an edge.
func (f *fit) reachEdges(result *Result) error {
	for i, edge := range f.edge {
		if edge != 0 {
			result.AtEdge = append(result.AtEdge, f.name(i))
		}
	}
	// The coordinates of a simplex, say, all have its name.
	if result.AtEdge = slices.Compact(result.AtEdge); result.AtEdge == nil {
		return nil
	}
	const beyondExp = 1100 // exp overflows, or underflows to 0
	along := func(step float64) []float64 {
		return f.record(floats.AddScaledTo(make([]float64, len(f.edge)), f.At.Position, step, f.edge))
	}
	limits, nearby := along(beyondExp), along(1)
	first := 0
	for _, v := range f.variables {
		for i := first; i < first+v.Size() && v.Role == trace.Parameter; i++ {
			if math.IsInf(limits[i], 0) {
				return errRunsAway(v.ElementName(i - first))
			}
			// A value that converges does most of it at once. If one does not, the way to the edge is
			// too rough to follow so far, as it can be in a simplex, and the point itself is better.
			value := result.values[i]
			if math.Abs(limits[i]-value) > 10*math.Abs(nearby[i]-value)+1e-9*math.Abs(value) {
				return nil
			}
		}
		first += v.Size()
	}
	for i, limit := range limits {
		if !math.IsNaN(limit) {
			result.values[i] = limit
		}
	}
	return nil
}
