package ir

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"
)

// Limits on one expression.
const (
	MaxElements = 1 << 30 // in any one value
	MaxAxes     = 16      // of any one value
	MaxDepth    = 250_000 // operations nested in one another, since the last Update
)

// Node is an operation on other nodes. It is immutable, and its slices may be shared.
type Node struct {
	Args  []*Node
	Attrs *Attrs // never nil
	Axes  Axes
	Pos   *Pos // nil if it was not recorded, as for an elementwise operation in Go
	Op    Op

	varies bool
	naming Naming
	scans  uint8 // the most scans on a path down from here
	depth  int32
	inside uint64   // the number of the outermost scan in whose step it lies, or 0
	serial uint64   // counts the nodes that New has made, for [Memo]
	body   [1]*Node // what a Compose returned
	known  atomic.Pointer[[]float64]
}

// Attrs are the arguments of an operation that are not nodes. Each [Op] says which it uses.
type Attrs struct {
	Name string    // what messages call the node, if not by its Op
	Axis int       // the axis to work along; a negative one counts from the last
	Ints []int     // positions, limits or lengths
	Axes Axes      // of a leaf, or the names that a Rename gives
	Data []float64 // elements, with the first axis varying fastest
	Scan uint64    // numbers a scan, after any in whose step it lies
	// Naming is the least that the result has.
	Naming Naming
	Go     *Funcs
	Err    error
}

// Funcs are the functions that a node may hold.
type Funcs struct {
	Expand        func(args []*Node) (*Node, error) // Compose, IfHuge, IfNotFinite
	F, Derivative func(float64) float64             // Map
	Scalar        func(x, gradient []float64) float64
	Vector        func(y, x []float64)
	Pullback      func(byX, byY, x []float64)
}

// Pos is a place in a source file of any language. Column is 0 if it is unknown.
type Pos struct {
	File         string
	Line, Column int
}

// String returns "file:line" or "file:line:column", and "" for nil.
func (p *Pos) String() string {
	switch {
	case p == nil:
		return ""
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// ErrUnset is the mistake of using a nil node.
var ErrUnset = errors.New("an expression was used before it was given a value")

var (
	noAttrs Attrs
	serials atomic.Uint64
)

// New applies an operation, and keeps args and attrs, which may be nil. If an argument
// is Invalid, or is what a Compose returns, the result is that node.
func New(op Op, attrs *Attrs, pos *Pos, args ...*Node) (*Node, error) {
	for _, arg := range args {
		if arg == nil {
			return nil, ErrUnset
		}
		if arg.Op == Invalid {
			return arg, nil
		}
	}
	n := &Node{Op: op, Args: args, Attrs: cmp.Or(attrs, &noAttrs), Pos: pos, serial: serials.Add(1)}
	if op == Compose {
		body, err := attrs.Go.Expand(args)
		switch {
		case err != nil:
			return nil, err
		case body == nil:
			return nil, ErrUnset
		case body.Op == Invalid:
			return body, nil
		}
		n.body[0] = body
	}
	if err := n.infer(); err != nil {
		return nil, err
	}
	return n, nil
}

// Failed returns a node that holds a mistake.
func Failed(err error) *Node { return &Node{Op: Invalid, Attrs: &Attrs{Err: err}} }

// infer fills in all that follows from the operation, its arguments and its attributes.
func (n *Node) infer() (err error) {
	n.varies = n.Op == Input || n.Op == Tunable
	n.naming = n.Attrs.Naming
	for _, arg := range n.Args {
		n.depth = max(n.depth, arg.depth+1)
		n.naming = max(n.naming, arg.naming)
	}
	for _, operand := range n.Operands() {
		n.depth = max(n.depth, operand.depth+1)
		n.scans = max(n.scans, operand.scans)
		n.varies = n.varies || operand.varies
		n.inside = outermost(n.inside, operand.inside)
	}
	switch n.Op {
	case State, Row:
		n.inside = outermost(n.inside, n.Attrs.Scan)
	case Scan, ODE:
		n.scans++
		if n.inside >= n.Attrs.Scan {
			n.inside = 0
		}
	case Rename:
		n.naming = n.Attrs.Naming
	case Compose:
		n.naming = n.body[0].naming
	case Update:
		n.depth = 0
	}
	n.Axes, err = table[n.Op].shape(n)
	if err != nil {
		return err
	}
	if n.depth > MaxDepth {
		return fmt.Errorf("operations are nested over %d deep; use vectors, Stack or Scan in place of a Go loop", MaxDepth)
	}
	n.inheritNames()
	return n.Axes.Check()
}

func outermost(a, b uint64) uint64 {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

// Name returns what messages call the node.
func (n *Node) Name() string { return n.Op.Called(n.Attrs) }

// Called returns what messages call the operation with the given attributes, which may be nil.
func (op Op) Called(attrs *Attrs) string { return cmp.Or(cmp.Or(attrs, &noAttrs).Name, op.String()) }

// Err returns the mistake that the node holds, or nil. The node may be nil.
func (n *Node) Err() error {
	if n == nil {
		return ErrUnset
	}
	return n.Attrs.Err
}

// Varies reports whether the value depends on an Input or a Tunable.
func (n *Node) Varies() bool { return n.varies }

// InStep reports whether the value changes from step to step of a scan.
func (n *Node) InStep() bool { return n.inside > 0 }

// IsConst reports whether the value is computed from constants alone. The node may be nil.
func (n *Node) IsConst() bool { return n.Err() == nil && !n.varies && n.inside == 0 }

// Operands returns the nodes from whose values n's is computed: what a Compose
// returned, or else the arguments, less those of which only the shape is used.
func (n *Node) Operands() []*Node {
	switch n.Op {
	case Compose:
		return n.body[:]
	case Count:
		return nil
	case Expand, Arrange:
		return n.Args[:1]
	}
	return n.Args
}

// Resolved returns the node that a Compose stands for, and any other node as it is.
func (n *Node) Resolved() *Node {
	for n.Op == Compose {
		n = n.body[0]
	}
	return n
}

// Known returns the elements of a constant if they are at hand, and otherwise nil. They
// are laid out as [Attrs.Data] is, or are just one if all are equal.
func (n *Node) Known() []float64 {
	if n.Op == Const {
		return n.Attrs.Data
	}
	if known := n.known.Load(); known != nil {
		return *known
	}
	return nil
}

// Remember stores a constant's computed elements for [Node.Known].
func (n *Node) Remember(elements []float64) { n.known.Store(&elements) }
