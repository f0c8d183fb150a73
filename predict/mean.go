package predict

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

func meanOf(d dist.Distribution, shape autodiff.Shape) autodiff.Expr {
	mean, _ := d.Moments(autodiff.Const(0).Broadcast(shape...))
	return mean
}

// isUndefined reports whether the formula of a mean gives NaN whatever the parameters
// are, as for a Cauchy or for a StudentT whose degrees of freedom are fixed at 1.
func isUndefined(mean autodiff.Expr, d dist.Distribution) bool {
	args, undefined := ir.SetOf(ir.Nodes(d.Args()...)...), ir.Set{}
	for _, n := range ir.All(args, ir.Of(mean)) {
		switch {
		case args[n]:
		case n.Op == ir.Const:
			undefined[n] = slices.ContainsFunc(n.Known(), math.IsNaN)
		case n.Op == ir.Where:
			yes, no := undefined[n.Args[1]], undefined[n.Args[2]]
			at, _ := ir.As[autodiff.Expr](n.Args[0]).Find(func(v float64) bool { return v != 0 && yes || v == 0 && no })
			undefined[n] = at >= 0 || yes && no
		default:
			undefined[n] = slices.ContainsFunc(n.Operands(), func(operand *ir.Node) bool { return undefined[operand] })
		}
	}
	return undefined[ir.Of(mean)]
}

// mayVary reports whether a distribution's formulas can follow simulated responses.
// They cannot if an argument that must be data, such as a count of trials, is one.
func (p *plan) mayVary(d dist.Distribution) bool {
	varying := autodiff.Substitution{}
	for _, site := range p.sites {
		if site.Kind == target.Observation {
			varying[site.Value] = ir.As[autodiff.Expr](ir.InputLike(site.Name, ir.Of(site.Value)))
		}
	}
	return d.Substitute(varying).Err() == nil
}
