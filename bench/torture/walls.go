package torture

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func walls() []Target {
	turn := cosines(3)
	half := each(func(x float64) (float64, float64) {
		if x < 0 {
			return math.Inf(-1), 0
		}
		return -x * x / 2, -x
	})
	return []Target{
		bare("oblique_wall", 3, turn.of(amongNormals(0, half)), func() []quantity {
			return []quantity{turn.axis("distance from the wall", 0, half.law(0, 8)), turn.axis("plain axis", 1, normal(0, 1))}
		}),
		uniformTop(),
		paretoMinimum(),
		poissonRates(),
		deadline(),
	}
}

// uniformTop has its mode at the wall that the largest datum makes.
func uniformTop() Target {
	y := []float64{12, 61, 33, 48, 70, 25}
	return written("uniform_top", func(m *model.Model) {
		m.Observe("y", dist.Uniform(0, m.Param("top", dist.LogNormal(4, 1))), y)
	}, func() []quantity {
		return []quantity{element("top", 0, integrated(slices.Max(y), 2000, func(top float64) float64 {
			return logNormal(math.Log(top), 4, 1) - float64(1+len(y))*math.Log(top)
		}))}
	})
}

// paretoMinimum is walled in by the least datum. Given the minimum, alpha is gamma.
func paretoMinimum() Target {
	y := []float64{3.1, 4.7, 3.4, 8.9, 3.9, 5.6, 3.3, 14.2}
	shape := float64(2 + len(y))
	rate := func(minimum float64) float64 {
		total := 1.0
		for _, v := range y {
			total += math.Log(v / minimum)
		}
		return total
	}
	return written("pareto_minimum", func(m *model.Model) {
		minimum, alpha := m.Param("minimum", dist.LogNormal(0, 1)), m.Param("alpha", dist.Gamma(2, 1))
		m.Observe("y", dist.Pareto(alpha, minimum), y)
	}, func() []quantity {
		return []quantity{
			element("minimum", 0, integrated(0, slices.Min(y), func(v float64) float64 {
				return logNormal(math.Log(v), 0, 1) - math.Log(v) - shape*math.Log(rate(v))
			})),
			{"standardised alpha", func(x []float64) float64 { return x[1] * rate(x[0]) }, gamma(shape, 1)},
		}
	})
}

// poissonRates has a wall at 0, far from the mass but through the usual starts.
func poissonRates() Target {
	counts := []float64{162, 181, 170, 155, 176, 190, 168, 173, 149, 184}
	return written("poisson_rates", func(m *model.Model) {
		m.Observe("y", dist.Poisson(m.Param("rate", dist.Normal(170, 5), model.Size(len(counts)))), counts)
	}, func() []quantity {
		posterior := func(i int) law {
			return integrated(120, 220, func(rate float64) float64 { return logNormal(rate, 170, 5) + counts[i]*math.Log(rate) - rate })
		}
		return []quantity{element("rate[0]", 0, posterior(0)), element("rate[9]", 9, posterior(9))}
	})
}

// deadline takes log(t0 − year), which has no value anywhere near the usual starts.
func deadline() Target {
	years, y := tabulate(10, func(i float64) float64 { return 2016 + i }), noise(10)
	for i, year := range years {
		y[i] = math.Log(2028-year) + 0.2*y[i]
	}
	return written("deadline", func(m *model.Model) {
		t0 := m.Param("t0", dist.Normal(2030, 2))
		m.Observe("y", dist.Normal(t0.Sub(m.Data("year", years)).Log(), 0.2), y)
	}, func() []quantity {
		return []quantity{element("t0", 0, integrated(slices.Max(years), 2045, func(t0 float64) float64 {
			total := logNormal(t0, 2030, 2)
			for i, year := range years {
				total += logNormal(y[i], math.Log(t0-year), 0.2)
			}
			return total
		}))}
	})
}

// excesses are the quantiles of a generalised Pareto of shape −0.3 and scale 2, in rising order.
func excesses() []float64 {
	return tabulate(25, func(i float64) float64 { return 2 / 0.3 * (1 - math.Pow(1-(i+0.5)/25, 0.3)) })
}

// exceedances fits a generalised Pareto. Its wall, scale + shape·max(y) = 0, moves with both parameters.
func exceedances() Target {
	y := excesses()
	return written("exceedances", func(m *model.Model) {
		shape, scale := m.Param("shape", dist.Uniform(-1, 1)), m.Param("scale", dist.LogNormal(0, 1))
		reduced := shape.Mul(m.Data("excess", y)).Div(scale).Log1p()
		m.AddLogLikelihood("excesses", scale.Log().Add(reduced).Add(reduced.Div(shape)).Neg())
	}, func() []quantity {
		shape, scale := marginals(grid{-1, 1, 500}, grid{-1.5, 2.5, 700}, func(shape, logScale float64) float64 {
			slope, product := shape/math.Exp(logScale), 1.0
			for _, v := range y {
				product *= max(1+slope*v, 0)
			}
			if product == 0 {
				return math.Inf(-1)
			}
			return logNormal(logScale, 0, 1) - float64(len(y))*logScale - (1+1/shape)*math.Log(product)
		})
		return []quantity{element("shape", 0, shape), logOf("scale", 1, scale)}
	})
}

// mesa is an oblique cube in eight dimensions, flat inside, with steep but smooth sides.
func mesa() Target {
	turn := cosines(8)
	side := each(func(x float64) (float64, float64) { return -math.Pow(x, 12), -12 * math.Pow(x, 11) })
	return bare("mesa", 8, turn.of(side), func() []quantity {
		truth := side.law(-1.5, 1.5)
		return []quantity{turn.axis("first axis", 0, truth), turn.axis("last axis", 7, truth)}
	})
}
