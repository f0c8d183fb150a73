package optimize

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// MAP returns a mode of the posterior density of the parameters on their own scale.
//
// A posterior with no mode gives an error that matches [ErrNoMode] and no result. A search that
// stops short returns its best point with an error that matches [ErrNotConverged], or the context's
// error. A mode at the edge of a parameter's range is no error: see [Result.AtEdge].
func MAP(ctx context.Context, m *model.Model, options Options) (result *Result, err error) {
	defer catch(&err)
	if err := options.check(ctx, m); err != nil {
		return nil, err
	}
	posterior, err := m.CompileWithoutJacobian()
	if err != nil {
		return nil, err
	}
	f, err := newFit(ctx, posterior, options)
	if err != nil {
		return nil, err
	}
	err = f.run(f.start)
	if errors.Is(err, ErrNoMode) || !finite(f.at.log) {
		return nil, err
	}
	result = &Result{
		LogDensity:    f.at.log,
		Converged:     err == nil,
		Iterations:    f.iterations,
		Unconstrained: f.at.position,
		variables:     f.variables,
		values:        f.record(f.at.position),
	}
	if err == nil {
		if err := f.reachEdges(result); err != nil {
			return nil, err
		}
		reachFaces(m, result)
	}
	return result, err
}

// reachFaces reports the edges of simplexes that the search did not see, because no one coordinate
// leads there. A share too small to count in a sum of 1 is at such an edge.
func reachFaces(m *model.Model, result *Result) {
	const lostInRounding = 1e-14
	sites, _ := m.Sites() // the model has compiled
	simplexes := map[string]bool{}
	for _, site := range sites {
		if site.Kind == model.Parameter && site.Dist.Support().Structure == dist.Simplex {
			simplexes[site.Name] = true
		}
	}
	values := result.values
	for _, v := range result.variables {
		for i, share := range values[:v.Size()] {
			if share < lostInRounding && simplexes[v.Name] {
				if values[i] = 0; !slices.Contains(result.AtEdge, v.Name) {
					result.AtEdge = append(result.AtEdge, v.Name)
				}
			}
		}
		values = values[v.Size():]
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
	limits := f.record(floats.AddScaledTo(make([]float64, len(f.edge)), f.at.position, beyondExp, f.edge))
	first := 0
	for _, v := range f.variables {
		infinite := slices.IndexFunc(limits[first:first+v.Size()], func(x float64) bool { return math.IsInf(x, 0) })
		if infinite >= 0 && v.Role == trace.Parameter {
			return errRunsAway(v.ElementName(infinite))
		}
		first += v.Size()
	}
	for i, limit := range limits {
		// So far along a rough way, the other values may have been led astray.
		astray := f.jointEdge && math.Abs(limit-result.values[i]) > 1e-9*max(1, math.Abs(result.values[i]))
		if !math.IsNaN(limit) && !astray {
			result.values[i] = limit
		}
	}
	return nil
}
