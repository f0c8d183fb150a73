package latent

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// An atom is a number that depends on θ alone: 1, an element of a node, or a product of two atoms.
// Each entry of H and b is a sum of atoms times constants.
const one = 0

// atoms numbers them. A product comes after its factors.
type atoms struct {
	origins  []origin
	nodes    map[*graph.Node][]int32
	products map[[2]int32]int32
}

type origin struct {
	node    *graph.Node // nil for a product
	factors [2]int32
}

func newAtoms() *atoms {
	return &atoms{origins: make([]origin, 1), nodes: map[*graph.Node][]int32{}, products: map[[2]int32]int32{}}
}

// elementsOf returns an atom for each element of a node.
func (a *atoms) elementsOf(n *graph.Node) []int32 {
	if a.nodes[n] == nil {
		a.nodes[n] = count(len(a.origins), n.Len)
		a.origins = append(a.origins, slices.Repeat([]origin{{node: n}}, n.Len)...)
	}
	return a.nodes[n]
}

func (a *atoms) product(x, y int32) int32 {
	key := [2]int32{min(x, y), max(x, y)}
	if key[0] == one {
		return key[1]
	}
	atom, known := a.products[key]
	if !known {
		atom = int32(len(a.origins))
		a.products[key] = atom
		a.origins = append(a.origins, origin{factors: key})
	}
	return atom
}

// atomTable lays out the atoms in use: 1, then the elements of some nodes, then products.
type atomTable struct {
	nodes    []*graph.Node
	elements int
	products [][2]int32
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
	for atom, o := range a.origins {
		if used[atom] && o.node != nil && a.nodes[o.node][0] == int32(atom) {
			copy(places[atom:], count(1+t.elements, o.node.Len))
			t.nodes = append(t.nodes, o.node)
			t.elements += o.node.Len
		}
	}
	for atom, o := range a.origins {
		if used[atom] && o.node == nil && atom != one {
			places[atom] = int32(t.size())
			t.products = append(t.products, [2]int32{places[o.factors[0]], places[o.factors[1]]})
		}
	}
	return t, places
}

func (t *atomTable) size() int { return 1 + t.elements + len(t.products) }

// multiply fills in the products, given the elements.
func (t *atomTable) multiply(values []float64) {
	results := values[1+t.elements:]
	for k, factors := range t.products {
		results[k] = values[factors[0]] * values[factors[1]]
	}
}

// pullBack passes the products' adjoints on to the elements'.
func (t *atomTable) pullBack(adjoints, values []float64) {
	results := adjoints[1+t.elements:]
	for k, factors := range slices.Backward(t.products) {
		adjoints[factors[0]] += results[k] * values[factors[1]]
		adjoints[factors[1]] += results[k] * values[factors[0]]
	}
}

// count returns from, from + 1, and so on.
func count(from, length int) []int32 {
	numbers := make([]int32, length)
	for i := range numbers {
		numbers[i] = int32(from + i)
	}
	return numbers
}
