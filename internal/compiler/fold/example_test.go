package fold_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/fold"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// Σ (y − mean)² over a thousand rows needs only two.
func ExampleData() {
	y := make([]float64, 1000)
	for i := range y {
		y[i] = float64(i)
	}
	g := graph.New()
	residual := g.Sub(g.Const(y), g.Input(0, 1))
	folded := fold.Data(g, g.Dot(residual, residual))
	fmt.Println(folded.Args[0].Len, "rows")
	// Output: 2 rows
}
