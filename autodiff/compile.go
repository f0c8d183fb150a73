package autodiff

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/fold"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/lower"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/tape"
)

// Program is a compiled expression. It is read-only and safe to share.
type Program struct {
	tape      *tape.Program
	dim       int
	gradient  bool
	hasExcess bool             // the tape's result ends with the lowering's Excess
	overflows bool             // a result that is not finite may be wrong
	reads     [][2]int         // the ranges of a point that it reads
	tunables  map[*ir.Node]int // where each starts among the tape's inputs
	// stable compiles the slower program that rare points need, if there are any.
	stable func() (*Program, error)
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

// ValuesAt returns the elements of the outputs at one point, end to end. It is quicker than
// [CompileValues] and one evaluation, since it leaves the data as they are.
func ValuesAt(point []float64, outputs []Expr, inputs ...Expr) ([]float64, error) {
	c := newCompiler(inputs, false)
	c.once = true
	p, err := c.values(outputs)
	if err != nil {
		return nil, err
	}
	if len(point) != p.dim {
		return nil, fmt.Errorf("the point has %d elements, and the inputs have %d", len(point), p.dim)
	}
	return p.NewEvaluator().Values(point), nil
}

func (c *compiler) values(outputs []Expr) (*Program, error) {
	c.ValuesOnly = true
	parts := make([]*graph.Node, len(outputs))
	for i, output := range outputs {
		parts[i] = c.ByRows(output.node())
	}
	if c.Err != nil {
		return nil, c.Err
	}
	root := fold.Picks(c.Graph, c.Concat(parts...))
	if !c.once {
		root = fold.Data(c.Graph, root)
	}
	return c.program(root, false, func(c *compiler) (*Program, error) { return c.values(outputs) })
}

// Dim returns the number of elements in all inputs.
func (p *Program) Dim() int { return p.dim }

// Reads returns ranges [from, to) of a point, in order, outside which its elements do not matter.
func (p *Program) Reads() [][2]int { return slices.Clone(p.reads) }

// Cost estimates the nanoseconds of one evaluation. It depends only on the
// program, so choices that are based on it can be reproduced.
func (p *Program) Cost() float64 { return p.tape.Cost() }

// String lists the program's instructions. The format may change.
func (p *Program) String() string { return p.tape.String() }

// A compiler takes expressions through the passes: lower, fold, differentiate, expand, schedule.
type compiler struct {
	*lower.Lowering
	inputs []Expr
	// once says that there will be one evaluation, which never repays folding the data.
	once bool
}

func newCompiler(inputs []Expr, literal bool) *compiler {
	g := graph.New()
	g.Literal = literal
	return &compiler{Lowering: lower.New(g, ir.Nodes(inputs...)), inputs: slices.Clone(inputs)}
}

func (c *compiler) withGradient(output Expr) (*Program, error) {
	value := c.Lower(output.node())
	if c.Err != nil {
		return nil, c.Err
	}
	if err := output.axes().NeedRank(0, 0); err != nil {
		return nil, fmt.Errorf("a gradient %w", err)
	}
	if c.NoGradient != "" {
		return nil, fmt.Errorf("%s has no gradient, so a log density cannot depend on it", c.NoGradient)
	}
	value = fold.Data(c.Graph, value)
	gradient := c.Gradient(value, c.Point)
	return c.program(c.Concat(gradient, value), true, func(c *compiler) (*Program, error) { return c.withGradient(output) })
}

// program lays out root. again makes the same program with another compiler.
func (c *compiler) program(root *graph.Node, gradient bool, again func(*compiler) (*Program, error)) (*Program, error) {
	p := &Program{dim: c.Point.Len, gradient: gradient, hasExcess: !c.Excess.Equals(0), overflows: c.Overflows, tunables: c.Tunables}
	if p.hasExcess {
		root = c.Concat(root, fold.Data(c.Graph, c.Excess))
	}
	if !c.Stable && (gradient || p.hasExcess || p.overflows) {
		inputs, literal, slots := c.inputs, c.Literal, c.Slots // so that the graph can be freed
		p.stable = sync.OnceValues(func() (*Program, error) {
			c := newCompiler(inputs, literal)
			c.Stable, c.Tunables, c.Slots = true, maps.Clone(p.tunables), slots
			return again(c)
		})
	}
	p.reads = [][2]int{{0, p.dim}}
	if !gradient && p.stable == nil {
		p.reads = c.Reads(root, p.dim)
	}
	var err error
	p.tape, err = tape.Compile(c.Graph, c.Expand(root), c.Slots)
	if err != nil {
		return nil, err
	}
	return p, nil
}
