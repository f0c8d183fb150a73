package autodiff

import (
	"cmp"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Operations that are not elementwise pair axes too. Where names are strict, they
// transpose an operand whose names place it, and refuse one whose names would cross.

func anyStrict(exprs ...Expr) bool {
	return slices.ContainsFunc(exprs, func(x Expr) bool { return x.Err() == nil && x.node().Naming() == ir.Strict })
}

// fitted returns x in the order of the axes that the named operation pairs it with.
func (x Expr) fitted(name string, axes ir.Axes, check func(a, b ir.Axes) error) Expr {
	if x.Err() != nil {
		return x
	}
	x = ir.As[Expr](x.node().Reordered(axes))
	if err := check(axes, x.axes()); err != nil {
		return failed(name, err)
	}
	return x
}

// inOneOrder returns values of one shape with their axes in the order of the first that names them.
func inOneOrder(name string, parts []Expr) []Expr {
	if !anyStrict(parts...) {
		return parts
	}
	parts = slices.Clone(parts)
	var axes ir.Axes
	for i, part := range parts {
		if len(axes) == 0 {
			axes = slices.Clone(part.axes())
		}
		parts[i] = part.fitted(name, axes, ir.NeedPaired)
		if own := parts[i].axes(); own.SameShape(axes) {
			for k := range axes {
				axes[k].Name = cmp.Or(axes[k].Name, own[k].Name)
			}
		}
	}
	return parts
}
