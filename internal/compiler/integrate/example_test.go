package integrate_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/integrate"
)

// The solution of y' = y from 1 is e at time 1.
func Example() {
	g := graph.New()
	t, y := g.NewHole(1), g.NewHole(1)
	solution, err := integrate.Solve(g, integrate.Problem{
		Subjects: 1, Rate: graph.Formulas{Variables: []*graph.Node{t, y}, Results: []*graph.Node{y}},
		Initial: []*graph.Node{g.Scalar(1)}, Start: g.Scalar(0), Times: g.Scalar(1), Subject: []int{0},
		DoseTimes: g.Const(nil), Amounts: g.Const(nil), RelTol: 1e-8, AbsTol: 1e-8, MaxSteps: 100,
	})
	fmt.Printf("%.6f %v\n", solution.Values(), err)
	// Output: [2.718282] <nil>
}
