package graph

import (
	"cmp"
	"fmt"
	"slices"
)

// Formulas is a function written element by element, for many independent lanes at once.
type Formulas struct {
	Variables  []*Node // a hole for each element of the function's variables
	Parameters []*Node // what the results read that needs no variable: scalars, or one element a lane
	Results    []*Node
}

// Formulas unrolls result, which is computed from the holes in variables and from one hole
// for each input that stands for its row in a lane.
func (g *Graph) Formulas(lanes int, result *Node, variables, inputs, rows []*Node) (Formulas, error) {
	var f Formulas
	u := unroller{Graph: g, done: map[*Node][]*Node{}}
	placeholders := slices.Clone(variables)
	for _, variable := range variables {
		u.done[variable] = tabulate(variable.Len, func(int) *Node { return g.NewHole(lanes) })
		f.Variables = append(f.Variables, u.done[variable]...)
	}
	for i, row := range rows {
		if row.Len > 0 {
			placeholders = append(placeholders, row)
			u.done[row] = tabulate(row.Len, func(j int) *Node { return g.Slice(inputs[i], j*lanes, lanes) })
		}
	}
	u.perStep = dependence(placeholders)
	f.Results = mapped(u.elements(result), unbroadcast)

	moves, seen := dependence(f.Variables), map[*Node]bool{}
	var visit func(*Node)
	visit = func(n *Node) {
		switch {
		case seen[n]:
		case moves(n):
			for _, arg := range n.Args {
				visit(arg)
			}
		case !n.Fixed() || n.Len > 1:
			f.Parameters = append(f.Parameters, n)
		}
		seen[n] = true
	}
	for _, n := range f.Results {
		visit(n)
	}
	return f, u.err
}

// Substitute returns elementwise formulas with some of their nodes replaced. The formulas
// may be another graph's, if all their leaves but constant scalars are replaced.
func (g *Graph) Substitute(formulas, old, replacements []*Node) []*Node {
	done := map[*Node]*Node{}
	for i, n := range old {
		done[n] = replacements[i]
	}
	var rebuild func(*Node) *Node
	rebuild = func(n *Node) *Node {
		n = unbroadcast(n)
		switch {
		case done[n] != nil:
		case n.Kind == Const:
			done[n] = g.Const(n.Data)
		case n.Kind == Elementwise:
			done[n] = g.Apply(n.Fn, mapped(n.Args, rebuild)...)
		default:
			done[n] = n
		}
		return done[n]
	}
	return mapped(formulas, rebuild)
}

// Expanded returns elementwise formulas after [Graph.Expand], with constants as scalars.
func (g *Graph) Expanded(formulas []*Node) []*Node {
	// A routine that never runs holds them together. Its input keeps it from being computed now.
	holder := &Routine{Name: "formulas", Bind: func([]float64, [][]float64) func() { return nil }}
	all := g.Expand(g.Call(holder, 1, append(slices.Clip(formulas), g.Input(0, 1))...))
	return mapped(all.Args[:len(formulas)], unbroadcast)
}

// HasKernel reports whether [Function.Run] is faster than a loop over Eval.
func (f *Function) HasKernel() bool { return f.vector != nil }

// IsZero reports whether every element of n is the constant 0.
func (n *Node) IsZero() bool { return unbroadcast(n).Equals(0) }

// Derivatives differentiates elementwise formulas forwards, by one of their leaves. It fails
// on a formula that is itself a derivative, of a function that has no second one.
func (g *Graph) Derivatives(formulas []*Node, leaf *Node) ([]*Node, error) {
	var err error
	done := map[*Node]*Node{leaf: g.Scalar(1)}
	var tangent func(*Node) *Node
	tangent = func(n *Node) *Node {
		if done[n] != nil {
			return done[n]
		}
		sum := g.Scalar(0)
		for i, arg := range n.Args {
			switch {
			case n.Kind != Elementwise, tangent(arg).IsZero():
			case n.Fn.late:
				err = cmp.Or(err, fmt.Errorf("%s has no derivative", n.Fn.Name))
			default:
				sum = g.Add(sum, g.through(n.Fn, n.Args, n, i, tangent(arg), n.steep()))
			}
		}
		done[n] = sum
		return sum
	}
	derivatives := mapped(formulas, tangent)
	return derivatives, err
}

// Steep reports whether any of the formulas may be finite where its slope is not, as √x is at 0.
func (g *Graph) Steep(formulas []*Node) bool {
	return slices.ContainsFunc(g.neededBy(formulas), (*Node).steep)
}

func (n *Node) steep() bool { return n.Is(Sqrt) || n.Is(Pow) || n.Is(Log) }
