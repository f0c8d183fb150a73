package graph_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

func ExampleGraph() {
	g := graph.New()
	x := g.Input(0, 2)
	fmt.Println("equal nodes are shared:", g.Dot(x, x) == g.Dot(g.Input(0, 2), x))
	fmt.Println("data is computed at once:", g.Scale(2, g.Const([]float64{1, 2})).Data)

	gradient := g.Gradient(g.Dot(x, g.Const([]float64{3, 4})), x)
	fmt.Println("the gradient of 3a + 4b:", gradient.Data)
	// Output:
	// equal nodes are shared: true
	// data is computed at once: [2 4]
	// the gradient of 3a + 4b: [3 4]
}
