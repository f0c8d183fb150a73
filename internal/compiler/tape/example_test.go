package tape_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/tape"
)

func ExampleCompile() {
	g := graph.New()
	x := g.Input(0, 3)
	distance := g.Sub(x, g.Const([]float64{1, 2, 3}))
	program, _ := tape.Compile(g, g.Dot(distance, distance), 3)
	fmt.Print(program)

	e := program.NewEvaluator()
	copy(e.Inputs, []float64{2, 4, 6})
	e.Run()
	fmt.Println(e.Result)
	// Output:
	// for 3 rows:
	//   t0 = add data[3], x[0:3]
	//   s1 = dot t0, t0
	// return s1
	// [14]
}
