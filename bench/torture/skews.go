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

// separation is a logistic regression whose dose parts the outcomes. Only the Cauchy priors bound the wedge.
func separation() Target {
	dose, y := []float64{-1, -0.5, -0.1, 0.3, 0.8, 1.2, 1.6, 2.1}, []float64{0, 0, 0, 0, 1, 1, 1, 1}
	return written("separation", func(m *model.Model) {
		a, b := m.Param("a", dist.Cauchy(0, 10)), m.Param("b", dist.Cauchy(0, 2.5))
		m.Observe("y", dist.BernoulliLogit(a.Add(b.Mul(m.Data("dose", dose)))), y)
	}, func() []quantity {
		a, b := marginals(grid{-14, 5, 500}, grid{-3, 15, 500}, func(u, v float64) float64 {
			a, b := math.Sinh(u), math.Sinh(v)
			density := math.Cosh(u) / (1 + square(a/10)) * math.Cosh(v) / (1 + square(b/2.5))
			for i, d := range dose {
				density *= sigmoid((2*y[i] - 1) * (a + b*d))
			}
			return math.Log(density)
		})
		return []quantity{asinhOf("a", 0, a), asinhOf("b", 1, b)}
	})
}

// sinhArcsinh has five oblique axes, on each of which sinh(0.7·asinh z − 1.2) is standard normal.
func sinhArcsinh() Target {
	turn := cosines(5)
	skewed := each(func(z float64) (float64, float64) {
		w, root := 0.7*math.Asinh(z)-1.2, math.Hypot(1, z)
		return math.Log(math.Cosh(w)/root) - square(math.Sinh(w))/2, 0.7*(math.Tanh(w)-math.Sinh(2*w)/2)/root - z/(root*root)
	})
	return bare("sinh_arcsinh", 5, turn.of(skewed), func() []quantity {
		truth := skewed.law(-6, 150)
		return []quantity{turn.axis("first axis", 0, truth), turn.axis("last axis", 4, truth)}
	})
}
