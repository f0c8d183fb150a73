package torture

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func skews() []Target {
	// The log of a Gamma(0.05, 1): a slope 20 units long that ends in a cliff.
	logGamma := each(func(x float64) (float64, float64) { return 0.05*x - math.Exp(x), 0.05 - math.Exp(x) })
	return []Target{
		bare("log_gamma", 4, logGamma, func() []quantity {
			truth := logGamma.law(-600, 5)
			return []quantity{coordinate(0, truth), coordinate(3, truth)}
		}),
		// Most of these two posteriors rounds to 0 or 1, so they are cut where a float64 can tell.
		written("vague_gamma", func(m *model.Model) {
			m.Observe("y", dist.Poisson(m.Param("rate", dist.Gamma(0.001, 0.001))), make([]float64, 5))
		}, func() []quantity {
			at := func(rate float64) cut { return cut{rate, mathext.GammaIncReg(0.001, 5.001*rate)} }
			return []quantity{element("rate", 0, probabilities(at(1e-300), at(1e-100), at(1e-12)))}
		}),
		written("vague_beta", func(m *model.Model) {
			m.Observe("y", dist.Binomial(8, m.Param("p", dist.Beta(0.001, 0.001))), []float64{8})
		}, func() []quantity {
			at := func(gap float64) cut { return cut{gap, mathext.RegIncBeta(0.001, 8.001, gap)} }
			return []quantity{{"1 - p", func(x []float64) float64 { return 1 - x[0] }, probabilities(at(1e-13), at(1e-6))}}
		}),
	}
}
