package graph

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// affine writes each new state as Σ form[j]·state[j] + form[states], if the step is linear. The
// forms lie end to end. With masks it takes a MulZero for a product, which holds where all is finite.
// It gives up once it has made more than so many nodes.
func (r *recurrence) affine(g *Graph, masks bool, mostNodes int) []*Node {
	if g.Literal {
		return nil
	}
	states, zero, before := len(r.holes), g.Scalar(0), g.Size()
	forms := map[*Node][]*Node{}
	only := func(at int, n *Node) []*Node {
		form := slices.Repeat([]*Node{zero}, states+1)
		form[at] = n
		return form
	}
	for j, hole := range r.holes {
		forms[hole] = only(j, g.Scalar(1))
	}
	formOf := func(n *Node) []*Node {
		if forms[n] == nil {
			return only(states, n)
		}
		return forms[n]
	}
	for _, n := range r.core {
		a, b := n.Args[0], n.Args[len(n.Args)-1]
		product := n.Is(Mul) || n.Is(MulZero) && masks
		if product && forms[a] == nil {
			a, b = b, a
		}
		switch left, right := formOf(a), formOf(b); {
		case n.Is(Add):
			forms[n] = tabulate(states+1, func(j int) *Node { return g.Add(left[j], right[j]) })
		case (product || n.Is(Div)) && forms[b] == nil:
			fn := n.Fn
			if product {
				fn = Mul
			}
			forms[n] = mapped(left, func(factor *Node) *Node {
				if factor == zero && states > 1 {
					return zero
				}
				return g.Apply(fn, factor, b)
			})
		default:
			return nil
		}
		if g.Size()-before > mostNodes {
			return nil
		}
	}
	return slices.Concat(mapped(r.next, formOf)...)
}

// affineIfQuicker returns a shortcut for a linear step, unless finding its forms and running them counts more work than the step.
func (r *recurrence) affineIfQuicker(g *Graph) *shortcut {
	const lane, call = 0.2, 8
	states, spare := len(r.holes), r.stepCost()
	perNode := lane + call/float64(r.steps)
	before := g.Size()
	forms := r.affine(g, true, int(spare/perNode))
	if forms == nil {
		return nil
	}
	spare -= perNode * float64(g.Size()-before)
	var places [][2]int
	var factors []*Node
	for at, factor := range forms {
		if !factor.Equals(0) {
			places = append(places, [2]int{at / (states + 1), at % (states + 1)})
			factors = append(factors, unbroadcast(factor))
		}
	}
	cost := instructionCost * float64(states+len(factors))
	if cost > spare {
		return nil
	}
	return &shortcut{factors, cost, func(out []float64, initial, factors [][]float64) func() bool {
		rows := make([][]affineTerm, states)
		for i, place := range places {
			rows[place[0]] = append(rows[place[0]], affineTerm{factors[i], -min(1, len(factors[i])-1), place[1]})
		}
		now, next := Buffer(states + 33)[:states+1], Buffer(states + 33)[:states+1]
		now[states], next[states] = 1, 1
		return func() bool {
			for j, state := range initial {
				now[j] = state[0]
			}
			r.runAffine(out, rows, now, next)
			return vec.AllFinite(out)
		}
	}}
}

// An affineTerm multiplies a state, or the 1 that follows them, by a series (mask −1) or a scalar (mask 0).
type affineTerm struct {
	factor      []float64
	mask, state int
}

func (r *recurrence) runAffine(out []float64, rows [][]affineTerm, now, next []float64) {
	for step := range r.steps {
		t := stepTime(step, r.steps, r.backward)
		for k, row := range rows {
			sum := 0.0
			for i := range row {
				term := &row[i]
				sum += term.factor[t&term.mask] * now[term.state]
			}
			next[k], out[k*r.steps+t] = sum, sum
		}
		now, next = next, now
	}
}
