package target

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
)

// CompileInverse returns a program that does for many draws what [Posterior.Unconstrain] does for
// one, without its checks. It takes the elements of all the unknowns, and gives their position.
func CompileInverse(p *Posterior) (*autodiff.Program, error) {
	values := map[string]Expr{}
	known := autodiff.Substitution{}
	for _, u := range slices.SortedStableFunc(slices.Values(p.unknowns), func(a, b unknown) int { return a.turn - b.turn }) {
		values[u.Name] = autodiff.Input(u.Name, u.Value.Shape()...)
		known[u.free] = known.Apply(u.transform.Unconstrain(values[u.Name])).Reshape(u.free.Shape()...)
	}
	var inputs, coordinates []Expr
	for _, u := range p.unknowns {
		inputs = append(inputs, values[u.Name])
		coordinates = append(coordinates, known[u.free])
	}
	return autodiff.CompileValues(coordinates, inputs...)
}

// Angles lists the coordinates in which the density is periodic.
func Angles(p *Posterior) (coordinates []int) {
	for _, u := range p.unknowns {
		if u.support().Structure == dist.Circle && p.mode < AsWritten {
			for i := range u.free.Shape().Size() {
				coordinates = append(coordinates, u.start+i)
			}
		}
	}
	return coordinates
}

// IsHierarchy reports whether any prior depends on a parameter. If none does, there is
// nothing to non-centre.
func IsHierarchy(p *Posterior) bool {
	return slices.ContainsFunc(p.unknowns, func(u unknown) bool { return u.Kind == Parameter && !u.declared.Dist.IsConst() })
}
