package checked_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	_ "github.com/kurumi-mcmc/kurumi/internal/compiler/graph/checked"
)

func Example() {
	defer func() { fmt.Println(recover()) }()
	g := graph.New()
	g.Check("a careless pass", g.Add(g.Input(0, 2), g.Input(2, 3)), 3)
	// Output: graph: after a careless pass, node 2 (add): 3 elements cannot come from arguments of [2 3]
}
