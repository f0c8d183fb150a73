package graph

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
)

// A jet is a costly function that finds its derivatives along with its value.
type jet struct {
	name  string
	arity int
	cost  float64
	at    func(memo *special.Memo, a, b, c float64) special.Jet
}

// withJet returns the function that is a jet's value. Its partials are the jet's other elements.
func withJet(name string, arity int, cost float64, at func(memo *special.Memo, a, b, c float64) special.Jet) *Function {
	j := &jet{name, arity, cost, at}
	partials := make([]*Function, arity)
	for k := range partials {
		partials[k] = j.function(fmt.Sprintf("%s.%d", name, k), 1+k)
	}
	return j.function(name, 0).derivatives(partials...)
}

func (j *jet) function(name string, part int) *Function {
	f := newFunction(name, j.arity, func(a, b, c float64) float64 { return j.at(nil, a, b, c)[part] })
	f.jet, f.part = j, part
	return f.costing(j.cost)
}

// fromJet takes a vector of one element of a jet from a routine that finds them all at once.
func (g *Graph) fromJet(n *Node) *Node {
	j, rows := n.Fn.jet, n.Len
	bind := func(out []float64, args [][]float64) func() {
		a, b, c := args[0], args[1], args[j.arity-1]
		memo := new(special.Memo)
		return func() {
			for i := range rows {
				all := j.at(memo, a[i], b[i], c[i])
				for part, value := range all[:1+j.arity] {
					out[part*rows+i] = value
				}
			}
		}
	}
	args := mapped(n.Args, func(arg *Node) *Node { return g.Broadcast(arg, rows) })
	all := g.Call(&Routine{Name: j.name, Key: j, Cost: j.cost * float64(rows), Bind: bind}, (1+j.arity)*rows, args...)
	return g.Slice(all, n.Fn.part*rows, rows)
}
