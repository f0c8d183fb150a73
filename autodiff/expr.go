package autodiff

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/caller"
	"github.com/kurumi-mcmc/kurumi/internal/graph"
)

// Limits on one expression. Past them, building it is a mistake.
const (
	MaxElements = 1 << 30 // in any one value
	MaxDepth    = 250_000 // operations nested in one another
)

// Expr is a scalar, vector or matrix expression. The zero Expr is a mistake.
type Expr struct{ node *node }

type node struct {
	form
	name   string
	args   []Expr
	rule   rule
	data   []float64 // of a constant or tunable leaf, by columns
	inside uint64    // the number of the outermost scan in whose step it lies, or 0
	depth  int32
	kind   leafKind
	varies bool
	err    error
	// known holds the elements of a constant that has been computed and is a scalar
	// or is read piecemeal, so that a Go loop over rows does not compute it each time.
	known atomic.Pointer[[]float64]
}

// A rule checks the arguments of an operation and says what it makes of them.
// It runs again when the arguments are substituted, so it captures no shape.
type rule func(args []Expr) (form, error)

// form is an operation on arguments of known shapes. It is either lowered to
// the compiler's graph or written as another expression.
type form struct {
	dims  Shape
	lower lowering
	same  Expr

	opens, closes uint64 // the number of the scan whose placeholder or result this is
}

type lowering func(c *compiler, args []*graph.Node) *graph.Node

var errZero = errors.New("an expression was used before it was given a value")

func derive(name string, r rule, args ...Expr) Expr {
	n := &node{name: name, rule: r, args: args}
	for _, arg := range args {
		if arg.node == nil {
			return failed(name, errZero)
		} else if arg.node.err != nil {
			return arg
		}
		n.depth, n.varies = max(n.depth, arg.node.depth+1), n.varies || arg.node.varies
		n.inside = outermost(n.inside, arg.node.inside)
	}
	var err error
	if n.form, err = r(args); err != nil {
		return failed(name, err)
	}
	if inner := n.same.node; inner != nil {
		if inner.err != nil {
			return n.same
		}
		n.dims, n.depth, n.varies = inner.dims, max(n.depth, inner.depth+1), inner.varies
		n.inside = inner.inside
	}
	if n.inside = outermost(n.inside, n.opens); n.closes > 0 && n.inside >= n.closes {
		n.inside = 0
	}
	if n.depth > MaxDepth {
		return failed(name, fmt.Errorf("operations are nested over %d deep; use vectors, Stack or Scan in place of a Go loop", MaxDepth))
	}
	if err := n.dims.check(); err != nil {
		return failed(name, err)
	}
	return Expr{n}
}

func failed(name string, err error) Expr {
	return Expr{&node{err: caller.Errorf("%s: %w", name, err)}}
}

// Err returns the first mistake made in building x, or nil.
func (x Expr) Err() error {
	if x.node == nil {
		return errZero
	}
	return x.node.err
}

// Shape returns the shape of x.
func (x Expr) Shape() Shape { return slices.Clone(x.shape()) }

func (x Expr) shape() Shape {
	if x.node == nil {
		return nil
	}
	return x.node.dims
}

// IsConst reports whether x is computed from constants alone. The arguments of
// the step of a [Scan] are not constants.
func (x Expr) IsConst() bool { return x.Err() == nil && !x.node.varies && x.node.inside == 0 }

// Compose returns f(args...), and calls f again whenever the arguments are
// replaced, as when a model gets new data. Use it for a function that looks at
// the shapes or values of its arguments. f must use no other non-constant
// expression, and may return an error to refuse them.
func Compose(name string, f func(args ...Expr) (Expr, error), args ...Expr) Expr {
	return derive(name, func(args []Expr) (form, error) {
		result, err := f(slices.Clone(args)...)
		if err == nil && result.node == nil {
			err = errZero
		}
		return form{same: result}, err
	}, slices.Clone(args)...)
}

// Substitution maps expressions to their replacements, whose shapes may differ.
type Substitution map[Expr]Expr

// Apply returns x with the replacements made. It adds what it rebuilds to s,
// so that shared parts stay shared; replace nothing that it has already seen.
func (s Substitution) Apply(x Expr) Expr {
	if len(s) == 0 || x.node == nil {
		return x
	}
	result, done := s[x]
	if done {
		return result
	}
	if result = x; len(x.node.args) == 0 {
		return x
	}
	args := make([]Expr, len(x.node.args))
	for i, arg := range x.node.args {
		args[i] = s.Apply(arg)
	}
	if !slices.Equal(args, x.node.args) {
		result = derive(x.node.name, x.node.rule, args...)
	}
	s[x] = result
	return result
}
