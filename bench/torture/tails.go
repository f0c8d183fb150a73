package torture

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func tails() []Target {
	rotated, turn := mixture(component{0.9, 0, 1}, component{0.1, 0, 30}), cosines(10)
	hidden := mixture(component{0.92, 0, 1}, component{0.08, 0, 50})
	everywhere := mixture(component{0.85, 0, 1}, component{0.15, 0, 10})
	cauchy := each(func(x float64) (float64, float64) { return -math.Log1p(x * x), -2 * x / (1 + x*x) })
	return []Target{
		written("wide_tail", func(m *model.Model) {
			m.Param("x", dist.Mixture([]float64{0.9, 0.1}, dist.Normal(0, 1), dist.Normal(0, 100)))
		}, func() []quantity {
			return []quantity{element("x", 0, mixture(component{0.9, 0, 1}, component{0.1, 0, 100}).law(-800, 800))}
		}),
		bare("wide_tail_rotated", 10, turn.of(amongNormals(3, rotated)), func() []quantity {
			return []quantity{turn.axis("wide axis", 3, rotated.law(-250, 250)), turn.axis("plain axis", 0, normal(0, 1))}
		}),
		bare("wide_tail_among_100", 100, amongNormals(37, hidden), func() []quantity {
			return []quantity{coordinate(37, hidden.law(-400, 400)), coordinate(0, normal(0, 1))}
		}),
		bare("wide_tail_everywhere", 5, everywhere, func() []quantity {
			truth := everywhere.law(-80, 80)
			return []quantity{coordinate(0, truth), coordinate(4, truth)}
		}),
		bare("cauchy", 3, cauchy, func() []quantity {
			return []quantity{coordinate(0, student(1, 0, 1)), coordinate(2, student(1, 0, 1))}
		}),
		multivariateStudent("multivariate_t", 20, 3),
		// A dose is read off a line whose slope may be near 0: Fieller's problem.
		product("inverse_regression", factor{"slope", 1, 0.35}, factor{"dose", 0, 50}, 2, 0.5),
	}
}

// multivariateStudent has heavy tails in all coordinates at once. |x|²/dim is F(dim, nu).
func multivariateStudent(name string, dim int, nu float64) Target {
	n := float64(dim)
	return bare(name, dim, func(x, gradient []float64) float64 {
		spread := nu + floats.Dot(x, x)
		floats.ScaleTo(gradient, -(nu+n)/spread, x)
		return -(nu + n) / 2 * math.Log(spread)
	}, func() []quantity {
		meanSquare := func(x []float64) float64 { return floats.Dot(x, x) / n }
		return []quantity{
			coordinate(0, student(nu, 0, 1)),
			{"mean square", meanSquare, probabilities(quantiles(distuv.F{D1: n, D2: nu}.Quantile)...)},
		}
	})
}

// herdSize has binomial counts with neither size nor chance known. The size's tail is a power of −2.5.
func herdSize() Target {
	counts := []float64{31, 38, 44, 35, 47}
	most, seen := floats.Max(counts), floats.Sum(counts)
	return written("herd_size", func(m *model.Model) {
		size, p, y := m.Param("size", dist.Pareto(0.5, most)), m.Param("p", dist.Uniform(0, 1)), m.Data("count", counts)
		ways := size.Shift(1).Lgamma().Sub(size.Sub(y).Shift(1).Lgamma())
		m.AddLogLikelihood("sightings", ways.Add(y.Mul(p.Log())).Add(size.Sub(y).Mul(p.Neg().Log1p())))
	}, func() []quantity {
		truth := integrated(-15, 20, func(logUnseen float64) float64 {
			size := most + math.Exp(logUnseen)
			total := logUnseen - 1.5*math.Log(size) + mathext.Lbeta(seen+1, float64(len(counts))*size-seen+1)
			for _, y := range counts {
				total += lgamma(size+1) - lgamma(size-y+1)
			}
			return total
		})
		return []quantity{{"log of the number unseen", func(x []float64) float64 { return math.Log(x[0] - most) }, truth}}
	})
}

// lopsidedTail is normal below 0, and Student's t with 1.2 degrees of freedom above.
func lopsidedTail() Target {
	f := func(x float64) (float64, float64) {
		if x < 0 {
			return -x * x / 2, -x
		}
		return -1.1 * math.Log1p(x*x/1.2), -2.2 * x / (1.2 + x*x)
	}
	return bare("lopsided_tail", 6, amongNormals(2, each(f)), func() []quantity {
		truth := integrated(-4, 30, func(u float64) float64 {
			logDensity, _ := f(math.Sinh(u))
			return logDensity + math.Log(math.Cosh(u))
		})
		return []quantity{asinhOf("x[2]", 2, truth), coordinate(0, normal(0, 1))}
	})
}
