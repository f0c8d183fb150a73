// Package feasible finds the bounds that data put on parameters through the support of
// their likelihood, by propagating constraints down a graph.
package feasible

import (
	"cmp"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	lowering "github.com/kurumi-mcmc/kurumi/internal/compiler/lower"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Ranges returns a range for each element of the unknowns, end to end, outside
// which the sum of the terms is −∞ or NaN whatever the other elements are. The
// unknowns are any expressions of which the terms are functions. It returns nil
// if it finds no range.
//
// It looks for a Where that chooses −∞ by comparing data with an affine function
// of one element, or of its exp, and carries that constraint down to the element.
func Ranges(terms []autodiff.Expr, unknowns ...autodiff.Expr) (lower, upper []float64) {
	search := wallSearch{}
	terms = slices.DeleteFunc(slices.Clone(terms), func(term autodiff.Expr) bool { return !search.finds(ir.Of(term)) })
	if len(terms) == 0 {
		return nil, nil
	}
	inputs, freed := make([]autodiff.Expr, len(unknowns)), autodiff.Substitution{}
	for i, x := range unknowns {
		inputs[i] = autodiff.Input("unknown", x.Shape()...)
		freed[x] = inputs[i]
	}
	g := graph.New()
	g.Literal = true
	c := lowering.New(g, ir.Nodes(inputs...))
	roots := make([]*graph.Node, len(terms))
	for i, term := range terms {
		roots[i] = c.Lower(ir.Of(freed.Apply(term)))
	}
	if c.Err != nil {
		return nil, nil
	}
	p := propagation{demands: map[*graph.Node][]demand{}, lines: map[*graph.Node][]line{}}
	p.run(g, g.Sum(g.Concat(roots...)))
	for _, d := range p.demands[c.Point] {
		lower = append(lower, d.lower)
		upper = append(upper, d.upper)
	}
	return lower, upper
}

// wallSearch spares most expressions the cost of being lowered.
type wallSearch map[*ir.Node]bool

// finds reports whether a node has a varying choice of −∞ in it.
func (s wallSearch) finds(root *ir.Node) bool {
	ir.Walk(root, func(n *ir.Node) ([]*ir.Node, bool) {
		if _, seen := s[n]; seen || n == nil || !n.Varies() {
			return nil, false
		}
		return n.Operands(), true
	}, func(n *ir.Node) {
		wall := n.Op == ir.Where && n.Args[0].Varies() && slices.ContainsFunc(n.Args[1:], hasMinusInfinity)
		s[n] = wall || slices.ContainsFunc(n.Operands(), func(operand *ir.Node) bool { return s[operand] })
	})
	return s[root]
}

func hasMinusInfinity(n *ir.Node) bool {
	return n.Op == ir.Const && slices.Contains(n.Attrs.Data, math.Inf(-1))
}

// A demand is what one element of a node must meet for the root to be above −∞.
type demand struct {
	lower, upper      float64
	possible, nonZero bool // possible means above −∞
}

var noDemand = within(math.Inf(-1), math.Inf(1))

func within(lower, upper float64) demand { return demand{lower: lower, upper: upper} }

func (d demand) isTrue() bool  { return d.nonZero || d.lower > 0 }
func (d demand) isFalse() bool { return d.upper < 1 }

// propagation carries demands from a graph's root to its inputs. Each rule derives
// only what is necessary, so an operation without a rule loses a bound but is safe.
type propagation struct {
	demands map[*graph.Node][]demand
	lines   map[*graph.Node][]line
}

func (p propagation) run(g *graph.Graph, root *graph.Node) {
	p.needPossible(root, 0)
	for _, n := range slices.Backward(g.Live(root)) {
		demands := p.demands[n]
		if demands == nil || n.Kind == graph.Input {
			continue
		}
		delete(p.demands, n)
		eachSource(n, func(i int, arg *graph.Node, at int) { p.need(arg, at, demands[i]) })
		for i, d := range demands {
			if d.possible {
				p.passPossible(n, i)
			}
			if d.isTrue() || d.isFalse() {
				p.passTruth(n, i, d)
			}
			if d.lower > noDemand.lower || d.upper < noDemand.upper {
				p.passRange(n, i, d)
			}
		}
	}
}

// eachSource says where each element comes from, if n only rearranges its arguments.
func eachSource(n *graph.Node, visit func(i int, arg *graph.Node, at int)) {
	switch n.Kind {
	case graph.Broadcast, graph.Slice:
		for i := range n.Len {
			visit(i, n.Args[0], n.Offset+i)
		}
	case graph.Gather:
		for i, at := range n.Index.At {
			visit(i, n.Args[0], int(at))
		}
	case graph.Concat:
		i := 0
		for _, arg := range n.Args {
			for at := range arg.Len {
				visit(i+at, arg, at)
			}
			i += arg.Len
		}
	}
}

// need adds a demand on element i of n, or on a scalar that repeats.
func (p propagation) need(n *graph.Node, i int, d demand) {
	if n.Fixed() || math.IsNaN(d.lower) || math.IsNaN(d.upper) {
		return
	}
	if p.demands[n] == nil {
		p.demands[n] = slices.Repeat([]demand{noDemand}, n.Len)
	}
	old := &p.demands[n][min(i, n.Len-1)]
	*old = demand{max(old.lower, d.lower), min(old.upper, d.upper), old.possible || d.possible, old.nonZero || d.nonZero}
}

func (p propagation) needPossible(n *graph.Node, i int) {
	p.need(n, i, demand{lower: noDemand.lower, upper: noDemand.upper, possible: true})
}

func (p propagation) needNonZero(n *graph.Node, i int) {
	p.need(n, i, demand{lower: noDemand.lower, upper: noDemand.upper, nonZero: true})
}

// fixedAt returns element i of n, or NaN if n varies.
func fixedAt(n *graph.Node, i int) float64 {
	switch {
	case !n.Fixed():
		return math.NaN()
	case n.Kind == graph.Broadcast:
		return n.Args[0].Data[0]
	}
	return n.Data[min(i, n.Len-1)]
}

// chosen returns the branch that a Select takes in element i, or nil if that varies.
func chosen(n *graph.Node, i int) *graph.Node {
	switch {
	case !n.Args[0].Fixed():
		return nil
	case fixedAt(n.Args[0], i) == 0:
		return n.Args[2]
	}
	return n.Args[1]
}

func (p propagation) passPossible(n *graph.Node, i int) {
	switch args := n.Args; {
	case n.Kind == graph.Sum:
		for at := range args[0].Len {
			p.needPossible(args[0], at)
		}
	case n.Is(graph.Add):
		p.needPossible(args[0], i)
		p.needPossible(args[1], i)
	case n.Is(graph.Mul), n.Is(graph.MulZero), n.Is(graph.Div):
		if fixedAt(args[0], i) > 0 && !n.Is(graph.Div) {
			p.needPossible(args[1], i)
		} else if fixedAt(args[1], i) > 0 {
			p.needPossible(args[0], i)
		}
	case !n.Is(graph.Select):
	case chosen(n, i) != nil:
		p.needPossible(chosen(n, i), i)
	case math.IsInf(fixedAt(args[2], i), -1):
		p.needNonZero(args[0], i)
		p.needPossible(args[1], i)
	case math.IsInf(fixedAt(args[1], i), -1):
		p.need(args[0], i, within(0, 0))
		p.needPossible(args[2], i)
	}
}

func (p propagation) passTruth(n *graph.Node, i int, d demand) {
	switch {
	case n.Is(graph.Mul) && d.isTrue():
		p.needNonZero(n.Args[0], i)
		p.needNonZero(n.Args[1], i)
	case n.Is(graph.Less), n.Is(graph.LessEqual), n.Is(graph.Equal) && d.isTrue():
		a, b := p.line(n.Args[0], i), p.line(n.Args[1], i)
		if d.isTrue() {
			p.needAtMost(a, b)
		}
		if !d.isTrue() || n.Is(graph.Equal) {
			p.needAtMost(b, a)
		}
	}
}

// rounding is the relative margin by which a bound that took arithmetic to find is
// moved inwards, so that the bound itself passes the comparison it came from.
const rounding = 0x1p-49

func (p propagation) passRange(n *graph.Node, i int, d demand) {
	switch args := n.Args; {
	case n.Is(graph.Exp):
		lower, upper := math.Log(max(d.lower, 0)), math.Log(d.upper)
		p.needWithin(p.line(args[0], i), inwards(lower, 1), inwards(upper, -1))
	case n.Is(graph.Max), n.Is(graph.Min):
		for k, arg := range args {
			passed, other := d, fixedAt(args[1-k], i)
			if n.Is(graph.Max) && !(other < d.lower) {
				passed.lower = noDemand.lower
			} else if n.Is(graph.Min) && !(other > d.upper) {
				passed.upper = noDemand.upper
			}
			p.needWithin(p.line(arg, i), passed.lower, passed.upper)
		}
	// A count of conditions that is at its most needs all of them.
	case n.Is(graph.Add) && d.lower == args[0].Magnitude()+args[1].Magnitude():
		for _, arg := range args {
			p.need(arg, i, within(arg.Magnitude(), noDemand.upper))
		}
	case n.Kind == graph.Sum && d.lower == float64(args[0].Len)*args[0].Magnitude():
		for at := range args[0].Len {
			p.need(args[0], at, within(args[0].Magnitude(), noDemand.upper))
		}
	}
}

func inwards(bound, direction float64) float64 {
	if !vec.Finite(bound) {
		return bound
	}
	return bound + direction*rounding*(1+math.Abs(bound))
}

func (p propagation) needAtMost(a, b line) {
	difference, ok := a.plus(b.times(-1))
	if !ok {
		return
	}
	margin := 0.0
	if !a.isExact() || !b.isExact() {
		margin = rounding * (math.Abs(a.offset) + math.Abs(b.offset))
	}
	p.needWithin(difference, noDemand.lower, -margin)
}

func (p propagation) needWithin(l line, lower, upper float64) {
	lower, upper = (lower-l.offset)/l.slope, (upper-l.offset)/l.slope
	if l.slope > 0 {
		p.need(l.of, l.at, within(lower, upper))
	} else if l.slope < 0 {
		p.need(l.of, l.at, within(upper, lower))
	}
}

// line is slope·of[at] + offset. A constant is of nothing.
type line struct {
	slope, offset float64
	of            *graph.Node
	at            int
}

func (l line) isExact() bool { return l.of == nil || l.offset == 0 && math.Abs(l.slope) == 1 }

func (l line) times(factor float64) line {
	if l.of == nil {
		return line{offset: l.offset * factor}
	}
	return line{l.slope * factor, l.offset * factor, l.of, l.at}
}

func (l line) plus(m line) (sum line, ok bool) {
	ok = l.of == nil || m.of == nil || l.of == m.of && l.at == m.at
	return line{l.slope + m.slope, l.offset + m.offset, cmp.Or(l.of, m.of), max(l.at, m.at)}, ok
}

// line writes element i of n as an affine function of one element of a node, which
// is n itself if there is none below.
func (p propagation) line(n *graph.Node, i int) line {
	if n.Fixed() {
		return line{offset: fixedAt(n, i)}
	}
	lines := p.lines[n]
	if lines == nil {
		lines = make([]line, n.Len)
		for k := range lines {
			lines[k] = p.arithmetic(n, k)
		}
		eachSource(n, func(k int, arg *graph.Node, at int) { lines[k] = p.line(arg, at) })
		p.lines[n] = lines
	}
	return lines[min(i, n.Len-1)]
}

func (p propagation) arithmetic(n *graph.Node, i int) line {
	itself := line{slope: 1, of: n, at: i}
	if n.Is(graph.Select) && chosen(n, i) != nil {
		return p.line(chosen(n, i), i)
	}
	if !slices.Contains([]*graph.Function{graph.Add, graph.Mul, graph.Div, graph.Max, graph.Min}, n.Fn) {
		return itself
	}
	a, b := p.line(n.Args[0], i), p.line(n.Args[1], i)
	sum, ok := a.plus(b)
	switch {
	case n.Is(graph.Add) && ok:
		return sum
	case n.Is(graph.Mul) && a.of == nil:
		return b.times(a.offset)
	case n.Is(graph.Mul) && b.of == nil:
		return a.times(b.offset)
	case n.Is(graph.Div) && b.of == nil:
		return a.times(1 / b.offset)
	case (n.Is(graph.Max) || n.Is(graph.Min)) && a == b:
		return a
	}
	return itself
}
