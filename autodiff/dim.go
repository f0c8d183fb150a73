package autodiff

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Dim picks one axis of a value. It is an [Axis], a [Named] or a model.Dim.
type Dim interface {
	// Name returns the name of the dimension, or "" for an [Axis].
	Name() string
}

// Axis is an axis by its position, counted from 0. A negative one counts from the last.
type Axis int

// Name returns "".
func (Axis) Name() string { return "" }

// Named is the axis that runs along the dimension of that name.
type Named string

// Name returns the name.
func (n Named) Name() string { return string(n) }

// On says which dimension each axis of x runs along, whatever it was called. An [Axis] leaves
// one without a name. The result always combines with other named values by name.
func (x Expr) On(dims ...Dim) Expr {
	axes := make(ir.Axes, len(dims))
	for k, dim := range dims {
		if dim == nil {
			return failed("On", errNilDim)
		}
		axes[k].Name = dim.Name()
	}
	return build(ir.Rename, &ir.Attrs{Name: "On", Axes: axes, Naming: ir.Strict}, nil, ir.Nodes(x))
}

// Dims returns the name of each axis of x, or "" where it has none.
func (x Expr) Dims() []string { return x.axes().Names() }

// namedDims returns each axis by its name, or by its position if it has none.
func (x Expr) namedDims() []Dim {
	dims := make([]Dim, len(x.axes()))
	for k, axis := range x.axes() {
		dims[k] = Named(axis.Name)
		if axis.Name == "" {
			dims[k] = Axis(k)
		}
	}
	return dims
}

var errNilDim = errors.New("a dimension is nil")

// locate returns the position of an axis, counted from the first.
func (x Expr) locate(dim Dim) (int, error) {
	axes := x.axes()
	if dim == nil {
		return 0, errNilDim
	}
	if k, byPosition := dim.(Axis); byPosition {
		at := ir.FromStart(int(k), len(axes))
		if at < 0 || at >= len(axes) {
			return 0, fmt.Errorf("%v has no axis %d", axes, k)
		}
		return at, nil
	}
	at := axes.Index(dim.Name())
	switch {
	case at < 0 || dim.Name() == "":
		return 0, fmt.Errorf("the value is on the dimensions %q, and not on %q; On names them", axes.Names(), dim.Name())
	case axes[at+1:].Index(dim.Name()) >= 0:
		return 0, fmt.Errorf("the value is on the dimension %q twice; choose one with Axis", dim.Name())
	}
	return at, nil
}

// locateAll returns the positions of different axes, and how far the result's names will bind.
func (x Expr) locateAll(dims []Dim) (positions []int, naming ir.Naming, err error) {
	for _, dim := range dims {
		at, err := x.locate(dim)
		if err != nil {
			return nil, naming, err
		}
		if slices.Contains(positions, at) {
			return nil, naming, fmt.Errorf("axis %d is given twice", at)
		}
		if dim.Name() != "" {
			naming = ir.Strict
		}
		positions = append(positions, at)
	}
	return positions, naming, nil
}

// refused returns x if it holds a mistake, and otherwise a new one.
func (x Expr) refused(name string, err error) Expr {
	switch {
	case x.node() == nil:
		return failed(name, x.Err())
	case x.Err() != nil:
		return x
	}
	return failed(name, err)
}

// along applies an operation to one axis of x.
func (x Expr) along(op ir.Op, attrs ir.Attrs, dim Dim, more ...Expr) Expr {
	at, naming, err := x.locateAll([]Dim{dim})
	if err != nil {
		return x.refused(attrs.Name, err)
	}
	attrs.Axis, attrs.Naming = at[0], naming
	return apply(op, &attrs, append([]Expr{x}, more...)...)
}

// over reduces x along each of the dimensions.
func (x Expr) over(op ir.Op, name string, dims []Dim) Expr {
	positions, naming, err := x.locateAll(dims)
	if err == nil && len(dims) == 0 {
		err = errors.New("needs at least one dimension")
	}
	if err != nil {
		return x.refused(name, err)
	}
	slices.Sort(positions)
	for _, at := range slices.Backward(positions) {
		x = apply(op, &ir.Attrs{Name: name, Axis: at, Naming: naming}, x)
	}
	return x
}
