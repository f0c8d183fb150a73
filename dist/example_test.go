package dist_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
)

func Example() {
	lifetime := dist.RightCensored(dist.Exponential(0.5), []bool{false, true})
	logDensities, _ := lifetime.LogDensity(autodiff.Const([]float64{2, 2})).Eval()
	fmt.Printf("%.3f\n", logDensities)
	// Output: [-1.693 -1.000]
}

// A family of your own is a prior or a likelihood like any other. With LogTails
// it can be truncated and censored, and with Draw it can be simulated.
func ExampleFamily() {
	rayleigh := &dist.Family{
		Name:    "Rayleigh",
		Params:  []dist.Param{{Name: "sigma", Domain: dist.Positive}},
		Support: func([]dist.Expr) dist.Support { return dist.Support{Lower: autodiff.Const(0)} },
		LogDensity: func(x dist.Expr, p []dist.Expr) dist.Expr {
			return x.Log().Sub(p[0].Log().Scale(2)).Sub(x.Div(p[0]).Square().Scale(0.5))
		},
		LogTails: func(x dist.Expr, p []dist.Expr) (below, above dist.Expr) {
			above = x.Div(p[0]).Square().Scale(-0.5)
			return above.Log1mExp(), above
		},
		Draw: func(r *rand.Rand, p []float64) float64 { return p[0] * math.Sqrt(2*r.ExpFloat64()) },
	}
	gusts := dist.Truncated(rayleigh.New(autodiff.Const(1)), 2, math.Inf(1))
	logDensity, _ := gusts.LogDensity(autodiff.Const(2)).Eval()
	fmt.Printf("%.3f\n", math.Exp(logDensity[0]))
	// Output: 2.000
}

func ExampleDistribution_LabelProbabilities() {
	heights := dist.Mixture([]float64{0.5, 0.5}, dist.Normal(164, 7), dist.Normal(178, 7))
	probabilities, _ := heights.LabelProbabilities(autodiff.Const([]float64{160, 171})).Eval()
	fmt.Printf("%.2f\n", probabilities)
	// Output: [0.96 0.04 0.50 0.50]
}

// Compile the arguments once, and draw for as many values of the parameters as needed.
func ExampleDistribution_NewSampler() {
	logit := autodiff.Input("logit")
	d := dist.Binomial([]int{3, 10}, logit.Sigmoid())
	program, _ := autodiff.CompileValues(d.Args(), logit)
	sampler, _ := d.NewSampler(d.Shape())

	args, r, x := program.NewEvaluator(), rand.New(rand.NewPCG(1, 2)), make([]float64, 2)
	for _, value := range []float64{-50, 50} {
		err := sampler.Draw(r, x, args.Values([]float64{value}))
		fmt.Println(x, err)
	}
	// Output:
	// [0 0] <nil>
	// [3 10] <nil>
}
