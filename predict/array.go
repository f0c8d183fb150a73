package predict

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// layOut gives new data the axes of the array that they are for. A flat slice fills the
// labels that are set and the fitted lengths of the rest, or else more of the first axis
// that has no labels. Named axes are put in the array's order. What does not fit is left
// for the model to refuse.
func (p *plan) layOut(fitted, next autodiff.Expr) autodiff.Expr {
	names, shape := fitted.Dims(), fitted.Shape()
	if len(shape) < 2 || ir.Of(fitted).Naming() != ir.Strict || next.Err() != nil {
		return next
	}
	if own := next.Dims(); len(own) > 1 {
		order := make([]autodiff.Dim, len(names))
		for k, name := range names {
			at := slices.Index(own, name)
			if name == "" || at < 0 || slices.Index(names, name) != k {
				return next
			}
			order[k] = autodiff.Axis(at)
		}
		return next.Transpose(order...)
	}
	for k, name := range names {
		if dim, set := p.given[name]; set {
			shape[k] = len(dim.Labels)
		}
	}
	if open := slices.Index(names, ""); open >= 0 && shape.Size() != next.Shape().Size() {
		shape[open] = -1
	}
	shaped := next.Reshape(shape...)
	values, err := shaped.Eval()
	if err != nil {
		return next
	}
	return autodiff.ConstArray(values, shaped.Shape()...)
}
