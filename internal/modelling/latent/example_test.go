package latent_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/latent"
)

// An effect x is Normal(0, 1), and 3 is observed from Normal(x, exp(θ)).
func ExampleFind() {
	g := graph.New()
	point := g.Input(0, 2)
	theta, x := g.Slice(point, 0, 1), g.Slice(point, 1, 1)
	residual := g.Div(g.Sub(g.Scalar(3), x), g.Apply(graph.Exp, theta))
	squares := g.Add(g.Mul(x, x), g.Mul(residual, residual))
	plan := latent.Find(latent.Problem{
		Graph: g, Point: point, Guide: g.Sub(g.Mul(g.Scalar(-0.5), squares), theta), Replaced: g.Scalar(0),
		Sites: []latent.Site{{Start: 1, Size: 1, Prior: latent.Scaled}}, Integrate: true,
	})
	fmt.Print(plan)

	// At θ = 0 the effect has the mean 3/2 and the precision 2, so the log Jacobian is −log √2.
	m := plan.NewMap()
	logJacobian := m.Forward([]float64{0})
	fmt.Printf("%.2f %.4f\n", m.Point, logJacobian)
	// Output:
	// 1 effects are integrated and 0 whitened, with 0 frozen factors
	// [0.00 1.50] -0.3466
}
