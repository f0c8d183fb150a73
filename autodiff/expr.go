package autodiff

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/caller"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Limits on one expression. Past them, building it is a mistake.
const (
	MaxElements = ir.MaxElements // in any one value
	MaxDepth    = ir.MaxDepth    // operations nested in one another, since the last [Expr.Update]
)

// Expr is an expression whose value is a scalar, a vector, a matrix or an array of more
// axes. The zero Expr is a mistake.
type Expr ir.Handle

func (x Expr) node() *ir.Node { return ir.Of(x) }

func (x Expr) axes() ir.Axes {
	if x.node() == nil {
		return nil
	}
	return x.node().Axes
}

// apply returns an operation on expressions. Looking up the caller is slow, so it is done
// only for operations that could couple rows.
func apply(op ir.Op, attrs *ir.Attrs, args ...Expr) Expr {
	nodes := ir.Nodes(args...)
	if op.IsElementwise() {
		aligned, err := ir.Align(nodes, nil)
		if err != nil {
			return failed(op.Called(attrs), err)
		}
		return build(op, attrs, nil, aligned)
	}
	var pos *ir.Pos
	if slices.ContainsFunc(args, func(x Expr) bool { return len(x.axes()) > 0 }) {
		pos = caller.Here()
	}
	return build(op, attrs, pos, nodes)
}

// build makes a node, or keeps the mistake in it.
func build(op ir.Op, attrs *ir.Attrs, pos *ir.Pos, args []*ir.Node) Expr {
	n, err := ir.New(op, attrs, pos, args...)
	if err == nil && (op == ir.Gather || op == ir.Choose || op == ir.Scatter) && n.Op == op {
		err = checkIndex(n)
	}
	if err != nil {
		return failed(op.Called(attrs), err)
	}
	return ir.As[Expr](n)
}

// checkIndex returns an error unless the index of a Gather, Choose or Scatter is in range.
func checkIndex(n *ir.Node) error {
	index, bound := ir.As[Expr](n.Args[1]), n.Args[0].Axes[n.Along()].Len
	if n.Op == ir.Scatter {
		bound = n.Axes.Size()
	}
	at, v, err := index.find(func(v float64) bool { return !(v >= 0 && v < float64(bound)) || v != math.Floor(v) })
	if at >= 0 {
		return fmt.Errorf("%s of the index is %v, but there are %d to choose from, counted from 0", index.axes().Place(at), v, bound)
	}
	return err
}

// called returns attributes that name a node after the call that made it.
func called(name string) *ir.Attrs { return &ir.Attrs{Name: name} }

func failed(name string, err error) Expr {
	return ir.As[Expr](ir.Failed(caller.Errorf("%s: %w", name, err)))
}

// Err returns the first mistake made in building x, or nil.
func (x Expr) Err() error { return x.node().Err() }

// Shape returns the shape of x.
func (x Expr) Shape() Shape { return x.axes().Lens() }

// IsConst reports whether x is computed from constants alone. The arguments of
// the step of a [Scan] are not constants.
func (x Expr) IsConst() bool { return x.node().IsConst() }

// Compose returns f(args...), and calls f again whenever the arguments are
// replaced, as when a model gets new data. Use it for a function that looks at
// the shapes or values of its arguments. f must use no other non-constant
// expression, and may return an error to refuse them.
func Compose(name string, f func(args ...Expr) (Expr, error), args ...Expr) Expr {
	if f == nil {
		return failed(name, errNilFunc)
	}
	return apply(ir.Compose, expanding(name, f), args...)
}

// expanding returns the attributes of a node that holds f.
func expanding(name string, f func(args ...Expr) (Expr, error)) *ir.Attrs {
	expand := func(nodes []*ir.Node) (*ir.Node, error) {
		args := make([]Expr, len(nodes))
		for i, n := range nodes {
			args[i] = ir.As[Expr](n)
		}
		result, err := f(args...)
		return result.node(), err
	}
	return &ir.Attrs{Name: name, Go: &ir.Funcs{Expand: expand}}
}
