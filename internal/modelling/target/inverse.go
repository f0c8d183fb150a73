package target

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
)

// CompileInverse returns a program that does for many draws what [Posterior.Unconstrain] does for
// one, without its checks. It takes the parameters of a draw, and gives their position.
func CompileInverse(p *Posterior) (*autodiff.Program, error) {
	var inputs, coordinates []Expr
	for _, u := range p.unknowns {
		coordinates = append(coordinates, p.mode.transformOf(u.declared, u.depth).Unconstrain(u.declared.Value))
	}
	for _, u := range p.listed() {
		inputs = append(inputs, u.declared.Value)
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
