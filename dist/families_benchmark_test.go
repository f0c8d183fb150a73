package dist

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
)

// The gradient of every distribution of numbers, on 1,000 rows that each have their own arguments.
func BenchmarkFamilies(b *testing.B) {
	const rows = 1000
	timed := map[string]bool{}
	for _, c := range references(b) {
		_, shared := perRow[c.Name]
		sampler, err := c.fixed().NewSampler(autodiff.Shape{rows})
		if timed[c.Name] || shared || err != nil || c.fixed().Rank() > 0 {
			continue
		}
		timed[c.Name] = true
		b.Run(c.Name, func(b *testing.B) {
			x, fixed := make([]float64, rows), must.Get(autodiff.CompileValues(c.fixed().Args())).NewEvaluator().Values(nil)
			if err := sampler.Draw(rand.New(rand.NewPCG(1, 2)), x, fixed); err != nil {
				b.Fatal(err)
			}
			args := constants(c.Args)
			var point []float64
			for i := c.Data; i < len(args); i++ {
				args[i], point = autodiff.Input("arg", rows), append(point, slices.Repeat(c.Args[i:i+1], rows)...)
			}
			evaluator := must.Get(autodiff.Compile(builders[c.Name](args...).LogDensity(lift(x)).Sum(), args[c.Data:]...)).NewEvaluator()
			gradient := make([]float64, len(point))
			for b.Loop() {
				evaluator.Gradient(point, gradient)
			}
		})
	}
}
