package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A variable's dimensions and the names of its value's axes follow each other. Loose names,
// which are all that a model without an Array has, do so only from the dimensions to the
// axes of a parameter, so that they change no result that position decides.

func axesOf(dims []trace.Dim) ir.Axes {
	axes := make(ir.Axes, len(dims))
	for k, dim := range dims {
		axes[k] = ir.Axis{Len: dim.Size, Name: dim.Name}
	}
	return axes
}

func isStrict(x Expr) bool { return x.Err() == nil && ir.Of(x).Naming() == ir.Strict }

// naming returns how far names bind in a variable that is declared now, from the given parts.
func (m *Model) naming(dims []trace.Dim, parts ...Expr) ir.Naming {
	if m.byName || len(dims) > 2 || slices.ContainsFunc(parts, isStrict) {
		return ir.Strict
	}
	return ir.Loose
}

// input returns the value of a parameter.
func (m *Model) input(name string, dims []trace.Dim, prior dist.Distribution) Expr {
	axes := axesOf(dims)
	if !axes.HasNames() || axes.Check() != nil {
		return autodiff.Input(name, axes.Lens()...)
	}
	n, _ := ir.New(ir.Input, &ir.Attrs{Name: name, Axes: axes, Naming: m.naming(dims, prior.Args()...)}, nil) // only its axes can be wrong
	return ir.As[Expr](n)
}

// blank returns a constant on the dimensions, which is there for its axes.
func (m *Model) blank(dims []trace.Dim) Expr {
	return ir.As[Expr](ir.Of(zero.Broadcast(shapeOf(dims)...)).Renamed(axesOf(dims), m.naming(dims)))
}

// expand repeats a distribution's arguments along the dimensions that they lack.
func (m *Model) expand(d dist.Distribution, dims []trace.Dim) dist.Distribution {
	if !axesOf(dims).HasNames() {
		return d
	}
	return d.Expand(m.blank(dims))
}

// dimsOf returns the dimensions that a value's names call for.
func (m *Model) dimsOf(x Expr) []trace.Dim {
	dims := unlabelled(x.Shape())
	if !isStrict(x) {
		return dims
	}
	for k, name := range x.Dims() {
		if labels, ok := m.dims[name]; ok && len(labels) == dims[k].Size {
			dims[k].Name, dims[k].Labels = name, labels
		}
	}
	return dims
}

// dimsOfPrior returns those of a parameter that was given none.
func (m *Model) dimsOfPrior(prior dist.Distribution) []trace.Dim {
	shape := prior.Shape()
	for _, arg := range prior.Args() {
		if len(shape) > 0 && isStrict(arg) && shape.Equal(arg.Shape()) {
			return m.dimsOf(arg)
		}
	}
	return unlabelled(shape)
}

// place returns x on the given dimensions, or with its own if there are none. A constant
// vector fills several dimensions row by row, and named axes are put in their order.
func (m *Model) place(x Expr, dims []trace.Dim) (Expr, []trace.Dim, error) {
	if x.Err() != nil {
		return x, dims, x.Err()
	}
	if len(dims) == 0 {
		return x, m.dimsOf(x), nil
	}
	shape, naming := shapeOf(dims), m.naming(dims, x)
	if own := x.Shape(); x.IsConst() && len(own) == 1 && len(dims) > 1 && own[0] == shape.Size() {
		values, _ := x.Eval() // it is constant
		x, naming = autodiff.ConstArray(values, shape...), ir.Strict
	}
	x, err := m.align(x, dims, 0)
	if err == nil && !shape.Equal(x.Shape()) {
		err = fmt.Errorf("its dimensions make %v, but its value is %v", shape, x.Shape())
	}
	if err == nil && naming == ir.Strict {
		x = ir.As[Expr](ir.Of(x).Renamed(axesOf(dims), naming))
	}
	return x, slices.Clone(dims), cmp.Or(err, x.Err())
}

// align transposes and repeats a value with strict names to suit all but the last few dimensions.
func (m *Model) align(x Expr, dims []trace.Dim, last int) (Expr, error) {
	if !isStrict(x) || !axesOf(dims).HasNames() {
		return x, nil
	}
	blank := ir.Of(m.blank(dims))
	aligned, err := ir.Align([]*ir.Node{blank, ir.Of(x)}, []int{last, 0})
	switch {
	case err != nil:
		return x, err
	case aligned[0] != blank:
		return x, fmt.Errorf("its dimensions are %q, but it was given a value on %q", blank.Axes.Names(), x.Dims())
	}
	return ir.As[Expr](aligned[1]), nil
}
