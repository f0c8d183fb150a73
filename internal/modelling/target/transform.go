package target

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
)

// transform maps coordinates to a parameter's values. A [dist.Support] is one.
type transform interface {
	FreeShape(value autodiff.Shape) autodiff.Shape
	Constrain(free Expr, shape autodiff.Shape) (value, logJacobian Expr)
	Unconstrain(value Expr) Expr
}

func (how Mode) transform(support dist.Support) transform {
	switch {
	case support == dist.Support{}:
		return direct{}
	case support.Structure == dist.Circle && how < AsWritten:
		return direct{wrap: true}
	}
	return support
}

// direct makes each element its own coordinate. If that is an angle the density
// is periodic, which suits a search for a mode but not a sampler.
type direct struct{ wrap bool }

var zero = autodiff.Const(0)

func (direct) FreeShape(value autodiff.Shape) autodiff.Shape { return value }
func (direct) Unconstrain(value Expr) Expr                   { return value }

func (d direct) Constrain(free Expr, _ autodiff.Shape) (value, logJacobian Expr) {
	if d.wrap {
		return autodiff.Atan2(free.Sin(), free.Cos()), zero
	}
	return free, zero
}

// Bounded marks the coordinates of a position that are the log or logit of
// something, so that an edge of a parameter's range lies at infinity along them.
func (p *Posterior) Bounded() []bool { return slices.Clone(p.bounded()) }

// onSphere reports whether a coordinate is part of an angle or a unit vector.
func (p *Posterior) onSphere(coordinate int) bool {
	return slices.ContainsFunc(p.unknowns, func(u unknown) bool {
		structure := u.support().Structure
		within := coordinate >= u.start && coordinate < u.start+u.free.Shape().Size()
		return within && (structure == dist.Circle || structure == dist.UnitLength)
	})
}

func (p *Posterior) findBounded() []bool {
	bounded := make([]bool, p.Dim())
	for _, u := range p.unknowns {
		u.markBounded(bounded[u.start:][:u.free.Shape().Size()])
	}
	return bounded
}

func (u unknown) markBounded(coordinates []bool) {
	support, shape := u.support(), u.free.Shape()
	if slices.Contains([]dist.Structure{dist.Circle, dist.ZeroSum, dist.ZeroSumMargins, dist.UnitLength}, support.Structure) {
		return
	}
	for i := range coordinates {
		// All but the first of an increasing vector are logs of gaps.
		coordinates[i] = support.Structure != dist.Unstructured && (support.Structure != dist.Increasing || i%shape[len(shape)-1] > 0)
	}
	for _, bound := range []Expr{support.Lower, support.Upper} {
		if bound == (Expr{}) {
			continue
		}
		// A bound that varies has no values, and counts as finite. A vector holds in each row.
		values, _ := bound.Eval()
		for i := range coordinates {
			coordinates[i] = coordinates[i] || len(values) == 0 || !math.IsInf(values[i%len(values)], 0)
		}
	}
}
