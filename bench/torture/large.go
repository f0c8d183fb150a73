package torture

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func large() []Target {
	scales := independentNormals(geometric(10000, 0.3, 3))
	wide := mixture(component{0.9, 0, 1}, component{0.1, 0, 20})
	return []Target{
		bare("normal_10000", 10000, scales, func() []quantity {
			return []quantity{coordinate(0, normal(0, 0.3)), coordinate(9999, normal(0, 3)), mahalanobis(10000, scales)}
		}).costly(),
		bare("wide_tail_among_2000", 2000, amongNormals(1234, wide), func() []quantity {
			return []quantity{coordinate(1234, wide.law(-160, 160)), coordinate(0, normal(0, 1))}
		}).costly(),
		autoregression("autoregression_1000", 1000, 0.9).costly(),
		manyGroups().centred("hierarchy_1000").costly(),
	}
}

// autoregression is a stationary AR(1) series of unit variance.
func autoregression(name string, n int, rho float64) Target {
	d := func(x, gradient []float64) float64 {
		total := standardNormal(x[:1], gradient[:1])
		for t := 1; t < n; t++ {
			step := x[t] - rho*x[t-1]
			gradient[t] = -step / (1 - rho*rho)
			gradient[t-1] -= rho * gradient[t]
			total += step * gradient[t] / 2
		}
		return total
	}
	return bare(name, n, d, func() []quantity {
		variance := float64(n)
		for lag := 1; lag < n; lag++ {
			variance += 2 * float64(n-lag) * math.Pow(rho, float64(lag))
		}
		return []quantity{coordinate(n/2, normal(0, 1)), {"sum", floats.Sum, normal(0, math.Sqrt(variance))}, mahalanobis(n, d)}
	})
}

// manyGroups has means near Normal(1, 0.7), each measured with an error of 0.5 to 2.
func manyGroups() hierarchy {
	h := hierarchy{noise(1000), tabulate(1000, func(i float64) float64 { return 0.5 + math.Mod(i, 4)/2 })}
	for i, se := range h.se {
		h.y[i] = 1 + h.y[i]*math.Hypot(0.7, se)
	}
	return h
}

// A walk is a random walk from Normal(0, 5), seen with errors of sd 1.
type walk []float64

func noisyWalk() walk {
	y := whiteNoise(6, 1000)
	floats.AddScaled(y, 0.3, floats.CumSum(make([]float64, len(y)), whiteNoise(7, len(y))))
	return y
}

// filter is Kalman's. It returns each level's law given the data so far, and log p(y | step).
func (w walk) filter(step float64) (means, variances []float64, evidence float64) {
	mean, variance := 0.0, 25.0
	for _, y := range w {
		evidence += logNormal(y, mean, math.Sqrt(variance+1))
		gain := variance / (variance + 1)
		mean += gain * (y - mean)
		means, variances = append(means, mean), append(variances, gain)
		variance = gain + step*step
	}
	return means, variances, evidence
}

// localLevel smooths a series of 1,000, and learns the size of its steps.
func localLevel() Target {
	y := noisyWalk()
	return written("local_level_1000", func(m *model.Model) {
		prior := dist.GaussianRandomWalk(0, m.Param("step", dist.HalfNormal(1)), dist.Normal(0, 5))
		m.Observe("y", dist.Normal(m.Param("level", prior, model.Size(len(y))), 1), y)
	}, func() []quantity {
		step := grid{0.1, 0.7, 1000}.integrate(func(step float64) float64 {
			_, _, evidence := y.filter(step)
			return evidence + logNormal(step, 0, 1)
		})
		standardised := func(x []float64) float64 {
			means, variances, _ := y.filter(x[0])
			return (x[len(y)] - means[len(y)-1]) / math.Sqrt(variances[len(y)-1])
		}
		return []quantity{element("step", 0, step), {"standardised last level", standardised, normal(0, 1)}}
	}).costly()
}

// areaCounts returns the expected and the actual cases in 1,000 areas, whose risks are Gamma(0.7, 0.7).
func areaCounts() (expected, counts []float64) {
	source := rand.NewPCG(8, 0)
	expected = geometric(1000, 0.2, 8)
	for _, e := range expected {
		risk := distuv.Gamma{Alpha: 0.7, Beta: 0.7, Src: source}.Rand()
		counts = append(counts, distuv.Poisson{Lambda: e * risk, Src: source}.Rand())
	}
	return expected, counts
}

// smallAreas maps a rare disease. Half the areas have no case, and a risk that is very skewed on the log scale.
func smallAreas() Target {
	expected, counts := areaCounts()
	return written("small_areas_1000", func(m *model.Model) {
		shape := m.Param("shape", dist.LogNormal(0, 1))
		risk := m.Param("risk", dist.Gamma(shape, shape), model.Size(len(counts)))
		m.Observe("y", dist.Poisson(risk.Mul(m.Data("expected", expected))), counts)
	}, func() []quantity {
		shape := grid{-1.5, 1, 1000}.integrate(func(logShape float64) float64 {
			shape, total := math.Exp(logShape), logNormal(logShape, 0, 1)
			for i, y := range counts {
				total += shape*logShape + lgamma(shape+y) - lgamma(shape) - (shape+y)*math.Log(shape+expected[i])
			}
			return total
		})
		rank := func(x []float64) float64 { return mathext.GammaIncReg(x[0]+counts[0], x[1]*(x[0]+expected[0])) }
		return []quantity{logOf("shape", 0, shape), {"rank of risk[0] given shape", rank, uniform(0, 1)}}
	}).costly()
}

// commonFactor is standard normal except along the diagonal, where it is a Gumbel of scale 5.
// No coordinate shows that direction.
func commonFactor() Target {
	const n = 3000
	factor := func(x []float64) float64 { return floats.Sum(x) / math.Sqrt(n) }
	gumbel := func(u float64) float64 { return -u/5 - math.Exp(-u/5) }
	return bare("common_factor_3000", n, func(x, gradient []float64) float64 {
		u, total := factor(x), standardNormal(x, gradient)
		floats.AddConst((u+math.Expm1(-u/5)/5)/math.Sqrt(n), gradient)
		return total + u*u/2 + gumbel(u)
	}, func() []quantity {
		rest := func(x []float64) float64 { return floats.Dot(x, x) - square(factor(x)) }
		return []quantity{{"factor", factor, integrated(-25, 150, gumbel)}, {"squares of the rest", rest, chiSquared(n - 1)}}
	}).costly()
}
