package graph

import "math"

// Factors that are gathered over a long chain of products would overflow, while
// what is left underflows. So one of a degree above maxDegree stays where it is.
const (
	maxDegree     = 8
	bitsPerDegree = 32 // of a constant's exponent
)

func degreeOf(n *Node) uint8 {
	switch {
	case n.Len == 1 && n.Kind == Const:
		_, exponent := math.Frexp(n.Data[0])
		return uint8(max(exponent, -exponent) / bitsPerDegree)
	case n.Is(Mul), n.Is(Div):
		return min(n.Args[0].degree+n.Args[1].degree, maxDegree+1)
	}
	return 1
}

func overgrown(factor *Node) bool { return factor != nil && factor.degree > maxDegree }

// movable is Scaled for a factor that is to join others.
func (n *Node) movable() (factor, rest *Node) {
	factor, rest = n.Scaled()
	if overgrown(factor) {
		return nil, n
	}
	return factor, rest
}
