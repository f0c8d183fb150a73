package latent

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// An atomTable lays out the atoms in use: 1, then the elements of some nodes, then products.
type atomTable struct {
	nodes    []*graph.Node
	elements int
	products []products
	size     int
}

// products are adjoining atoms. Their right factors adjoin too, and so do their left ones unless they share one.
type products struct {
	left, right, results, length int32
	shared                       bool
}

// table keeps the atoms that are marked and those that they need. It returns where each now lies.
func (a *atoms) table(used []bool) (t atomTable, places []int32) {
	for atom, o := range slices.Backward(a.origins) {
		switch {
		case !used[atom] || atom == one:
		case o.node != nil:
			used[a.nodes[o.node][0]] = true
		default:
			used[o.factors[0]] = true
			used[o.factors[1]] = true
		}
	}
	places = make([]int32, len(a.origins))
	depths, users := make([]int32, len(a.origins)), make([]int32, len(a.origins))
	var levels [][]int32
	for atom, o := range a.origins {
		switch {
		case !used[atom] || atom == one:
		case o.node == nil:
			level := max(depths[o.factors[0]], depths[o.factors[1]])
			if int(level) == len(levels) {
				levels = append(levels, nil)
			}
			levels[level] = append(levels[level], int32(atom))
			depths[atom] = level + 1
			users[o.factors[0]]++
			users[o.factors[1]]++
		case a.nodes[o.node][0] == int32(atom):
			copy(places[atom:], count(1+t.elements, o.node.Len))
			t.nodes = append(t.nodes, o.node)
			t.elements += o.node.Len
		}
	}
	t.size = 1 + t.elements
	for _, level := range levels {
		t.addLevel(a, level, places, users)
	}
	return t, places
}

// addLevel places products whose factors have places. The factor with more users is the one to be shared.
func (t *atomTable) addLevel(a *atoms, level, places, users []int32) {
	// Runs are found as an assembly's are, with the first factor for a slot.
	links := make([]placed, len(level))
	for k, atom := range level {
		x, y := a.origins[atom].factors[0], a.origins[atom].factors[1]
		if users[y] > users[x] {
			x, y = y, x
		}
		links[k] = placed{link{places[x], places[y]}, atom}
	}
	var order []int32
	shared, links := takeRuns(links, link{0, 1}, &order)
	for k, l := range links {
		links[k].link = link{min(l.slot, l.atom), max(l.slot, l.atom)}
	}
	matched, links := takeRuns(links, link{1, 1}, &order)
	for k, r := range slices.Concat(shared, matched) {
		t.products = append(t.products, products{r.slot, r.atom, int32(t.size + r.coefficients.from), int32(r.coefficients.length), k < len(shared)})
	}
	for _, l := range links {
		t.products = append(t.products, products{l.slot, l.atom, int32(t.size + len(order)), 1, true})
		order = append(order, l.entry)
	}
	for _, atom := range order {
		places[atom] = int32(t.size)
		t.size++
	}
}

// cost is the nominal nanoseconds of multiply and pullBack together.
func (t *atomTable) cost() (cost float64) {
	for _, p := range t.products {
		cost += min(productWork*float64(p.length), 3*runWork+kernelWork*float64(p.length))
	}
	return cost
}

// multiply fills in the products, given the elements.
func (t *atomTable) multiply(values []float64) {
	for _, p := range t.products {
		switch {
		case p.length == 1:
			values[p.results] = values[p.left] * values[p.right]
		case p.shared:
			vec.Scale(values[p.results:][:p.length], values[p.left], values[p.right:])
		default:
			vec.Mul(values[p.results:][:p.length], values[p.left:], values[p.right:])
		}
	}
}

// pullBack passes the products' adjoints on to the elements'.
func (t *atomTable) pullBack(adjoints, values []float64) {
	for i := len(t.products) - 1; i >= 0; i-- {
		p := t.products[i]
		if p.length == 1 {
			adjoint := adjoints[p.results]
			adjoints[p.right] += adjoint * values[p.left]
			adjoints[p.left] += adjoint * values[p.right]
			continue
		}
		results, right := adjoints[p.results:][:p.length], adjoints[p.right:][:p.length]
		if p.shared {
			vec.Axpy(right, values[p.left], results, right)
			adjoints[p.left] += vec.Dot(results, values[p.right:])
			continue
		}
		left := adjoints[p.left:][:p.length]
		vec.MulAdd(right, results, values[p.left:], right)
		vec.MulAdd(left, results, values[p.right:], left)
	}
}
