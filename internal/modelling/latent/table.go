package latent

import (
	"cmp"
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

// products are adjoining atoms, each the product of one factor and the next of some adjoining others.
type products struct{ factor, others, results, length int32 }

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
	type product struct{ factor, other, atom int32 }
	sorted := make([]product, len(level))
	for k, atom := range level {
		x, y := a.origins[atom].factors[0], a.origins[atom].factors[1]
		if users[y] > users[x] {
			x, y = y, x
		}
		sorted[k] = product{places[x], places[y], atom}
	}
	slices.SortFunc(sorted, func(p, q product) int { return cmp.Or(cmp.Compare(p.factor, q.factor), cmp.Compare(p.other, q.other)) })
	for k, p := range sorted {
		if k > 0 && p.factor == sorted[k-1].factor && p.other == sorted[k-1].other+1 {
			t.products[len(t.products)-1].length++
		} else {
			t.products = append(t.products, products{p.factor, p.other, int32(t.size), 1})
		}
		places[p.atom] = int32(t.size)
		t.size++
	}
}

// cost is the nominal nanoseconds of multiply and pullBack together.
func (t *atomTable) cost() (cost float64) {
	for _, p := range t.products {
		cost += min(productWork*float64(p.length), 2*runWork+kernelWork*float64(p.length))
	}
	return cost
}

// multiply fills in the products, given the elements.
func (t *atomTable) multiply(values []float64) {
	for _, p := range t.products {
		if p.length >= shortestRun {
			vec.Scale(values[p.results:][:p.length], values[p.factor], values[p.others:])
			continue
		}
		for k := range p.length {
			values[p.results+k] = values[p.factor] * values[p.others+k]
		}
	}
}

// pullBack passes the products' adjoints on to the elements'.
func (t *atomTable) pullBack(adjoints, values []float64) {
	for i := len(t.products) - 1; i >= 0; i-- {
		p := t.products[i]
		if p.length >= shortestRun {
			results, others := adjoints[p.results:][:p.length], adjoints[p.others:][:p.length]
			vec.Axpy(others, values[p.factor], results, others)
			adjoints[p.factor] += vec.Dot(results, values[p.others:])
			continue
		}
		for k := range p.length {
			adjoint := adjoints[p.results+k]
			adjoints[p.others+k] += adjoint * values[p.factor]
			adjoints[p.factor] += adjoint * values[p.others+k]
		}
	}
}
