package autodiff

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/fold"
	"github.com/kurumi-mcmc/kurumi/internal/graph"
	"github.com/kurumi-mcmc/kurumi/internal/tape"
)

// Program is a compiled expression. It is read-only and safe to share.
type Program struct {
	tape      *tape.Program
	dim       int
	gradient  bool
	doubts    bool          // the tape's result ends with its doubt
	overflows bool          // a result that is not finite may be wrong
	tunables  map[*node]int // where each starts among the tape's inputs
	// careful compiles the slower program that rare points need, if there are any.
	careful func() (*Program, error)
}

// Compile prepares the value and gradient of a scalar. The elements of the
// inputs, in the order given, make up the point at which it is evaluated.
func Compile(output Expr, inputs ...Expr) (*Program, error) {
	return newCompiler(inputs, false).withGradient(output)
}

// CompileValues prepares the values of expressions of any shape, without a gradient.
func CompileValues(outputs []Expr, inputs ...Expr) (*Program, error) {
	return newCompiler(inputs, false).values(slices.Clone(outputs))
}

func (c *compiler) values(outputs []Expr) (*Program, error) {
	parts := make([]*graph.Node, len(outputs))
	for i, output := range outputs {
		parts[i] = c.Transpose(c.lower(output), output.shape().rows())
	}
	if c.err != nil {
		return nil, c.err
	}
	return c.program(fold.Data(c.Graph, c.Concat(parts...)), false, func(c *compiler) (*Program, error) { return c.values(outputs) })
}

// Dim returns the number of elements in all inputs.
func (p *Program) Dim() int { return p.dim }

// Cost estimates the nanoseconds of one evaluation. It depends only on the
// program, so choices that are based on it can be reproduced.
func (p *Program) Cost() float64 { return p.tape.Cost() }

// String lists the program's instructions. The format may change.
func (p *Program) String() string { return p.tape.String() }

// compiler lowers expressions to a graph, which stores matrices by columns.
type compiler struct {
	*graph.Graph
	inputs   []Expr
	point    *graph.Node
	doubt    *graph.Node // not 0 where a plain formula was given a huge size
	lowered  map[*node]*graph.Node
	tunables map[*node]int
	slots    int // elements of inputs and tunables
	err      error

	overflows  bool   // a plain formula may overflow
	noGradient string // an operation that was used and has no gradient
}

func newCompiler(inputs []Expr, literal bool) *compiler {
	c := &compiler{Graph: graph.New(), lowered: make(map[*node]*graph.Node, 8*len(inputs)), tunables: map[*node]int{}}
	c.Literal, c.inputs, c.doubt = literal, slices.Clone(inputs), c.Scalar(0)
	for _, input := range inputs {
		c.slots += input.shape().Size()
	}
	if c.slots > MaxElements {
		c.fail(fmt.Errorf("the inputs have %d elements, over the limit of %d", c.slots, MaxElements))
		return c
	}
	c.point = c.Input(0, c.slots)
	offset := 0
	for i, input := range inputs {
		switch shape := input.shape(); {
		case input.Err() != nil:
			c.fail(input.Err())
		case input.node.kind != inputLeaf:
			c.fail(fmt.Errorf("input %d was not made by Input", i))
		case c.lowered[input.node] != nil:
			c.fail(fmt.Errorf("input %q is given twice", input.node.name))
		default:
			c.lowered[input.node] = c.Transpose(c.Slice(c.point, offset, shape.Size()), shape.cols())
			offset += shape.Size()
		}
	}
	return c
}

// fail keeps the first error, and returns a node to unwind with.
func (c *compiler) fail(err error) *graph.Node {
	if c.err == nil {
		c.err = err
	}
	return c.Const(nil)
}

func (c *compiler) lower(x Expr) *graph.Node {
	if x.Err() != nil || c.err != nil {
		return c.fail(x.Err())
	}
	if n := x.node; n.same.node != nil && n.varies { // it is remembered there
		return c.lower(n.same)
	}
	if known := x.node.known.Load(); known != nil && len(*known) == 1 {
		return c.Broadcast(c.Const(*known), x.shape().Size())
	}
	result := c.lowered[x.node]
	if result == nil {
		if result = c.lowerAnew(x.node); result.Kind == graph.Const && result.Len == 1 && x.IsConst() {
			x.node.known.Store(&result.Data)
		} else {
			c.lowered[x.node] = result
		}
	}
	return result
}

func (c *compiler) lowerAnew(n *node) *graph.Node {
	switch {
	case n.kind == constLeaf:
		return c.Const(n.data)
	case n.kind == inputLeaf:
		return c.fail(fmt.Errorf("the expression depends on %q, which is not among the inputs", n.name))
	case n.kind == tunableLeaf:
		start, placed := c.tunables[n]
		if !placed {
			start = (c.slots + 7) &^ 7 // on a cache line
			c.tunables[n], c.slots = start, start+len(n.data)
		}
		return c.Input(start, len(n.data))
	case n.same.node != nil:
		return c.lower(n.same)
	}
	args := make([]*graph.Node, len(n.args))
	for i, arg := range n.args {
		if args[i] = c.lower(arg); c.err != nil {
			return args[i]
		}
	}
	return n.lower(c, args)
}

func (c *compiler) withGradient(output Expr) (*Program, error) {
	value := c.lower(output)
	if c.err != nil {
		return nil, c.err
	}
	if err := needRank(output, 0, 0); err != nil {
		return nil, fmt.Errorf("a gradient %w", err)
	}
	if c.noGradient != "" {
		return nil, fmt.Errorf("%s has no gradient, so a log density cannot depend on it", c.noGradient)
	}
	value = fold.Data(c.Graph, value)
	gradient := c.Gradient(value, c.point)
	return c.program(c.Concat(gradient, value), true, func(c *compiler) (*Program, error) { return c.withGradient(output) })
}

// program lays out root. again makes the same program with another compiler.
func (c *compiler) program(root *graph.Node, gradient bool, again func(*compiler) (*Program, error)) (*Program, error) {
	p := &Program{dim: c.point.Len, gradient: gradient, doubts: !c.doubt.Equals(0), overflows: c.overflows, tunables: c.tunables}
	if p.doubts {
		root = c.Concat(root, fold.Data(c.Graph, c.doubt))
	}
	if !c.Careful && (gradient || p.doubts || p.overflows) {
		inputs, literal, slots := c.inputs, c.Literal, c.slots // so that the graph can be freed
		p.careful = sync.OnceValues(func() (*Program, error) {
			c := newCompiler(inputs, literal)
			c.Careful, c.tunables, c.slots = true, maps.Clone(p.tunables), slots
			return again(c)
		})
	}
	var err error
	if p.tape, err = tape.Compile(c.Graph, c.Expand(root), c.slots); err != nil {
		return nil, err
	}
	return p, nil
}
