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

// count returns from, from + 1, and so on.
func count(from, length int) []int32 {
	numbers := make([]int32, length)
	for i := range numbers {
		numbers[i] = int32(from + i)
	}
	return numbers
}
