package target

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/feasible"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// walls are the bounds that data put on a parameter's elements through the support
// of their likelihood, as y ~ Uniform(0, top) puts top ≥ max y. The posterior has
// no mass beyond them, so a transform onto what is left changes nothing, except
// that no trajectory meets a log density of −∞.
type walls struct{ lower, upper Expr }

// withWalls returns the assembly's sites with their walls, or nil if none has any.
func (a *assembly) withWalls(sites []Site) []Site {
	lower, upper := feasible.Ranges(a.likelihood, a.values...)
	if lower == nil {
		return nil
	}
	var walled []Site
	for i, site := range sites {
		if !site.unknown() {
			continue
		}
		shape := site.Value.Shape()
		size := shape.Size()
		w := walls{autodiff.Const(lower[:size]).Reshape(shape...), autodiff.Const(upper[:size]).Reshape(shape...)}
		bounded := slices.ContainsFunc(lower[:size], vec.Finite) || slices.ContainsFunc(upper[:size], vec.Finite)
		lower, upper = lower[size:], upper[size:]
		if site.Kind != Parameter || !bounded {
			continue
		}
		if _, narrows := families.Narrowed(site.support(), w.lower, w.upper); narrows {
			if walled == nil {
				walled = slices.Clone(sites)
			}
			walled[i].walls = &w
		}
	}
	return walled
}
