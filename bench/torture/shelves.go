package torture

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func shelves() []Target {
	// A standard normal, and about 15% of the mass spread flat from 0 to 200.
	plateau := each(func(x float64) (float64, float64) {
		u := (x - 100) / 100
		total, share := logAdd(-x*x/2, math.Log(0.0023)-math.Pow(u, 8))
		return total, -share*x - (1-share)*0.08*math.Pow(u, 7)
	})
	return []Target{
		bare("plateau", 2, amongNormals(0, plateau), func() []quantity {
			return []quantity{coordinate(0, plateau.law(-70, 270)), coordinate(1, normal(0, 1))}
		}),
		saturation(),
		vanishingScale(),
	}
}

// saturation has data that hardly rule out an instant rise, so any large rate fits.
func saturation() Target {
	times, y := []float64{1, 2, 4, 8}, []float64{0.66, 0.9, 1.02, 0.97}
	return written("saturation", func(m *model.Model) {
		rate := m.Param("log_rate", dist.Normal(0, 10)).Exp()
		m.Observe("y", dist.Normal(rate.Mul(m.Data("time", times)).Neg().Expm1().Neg(), 0.12), y)
	}, func() []quantity {
		return []quantity{element("log_rate", 0, integrated(-70, 70, func(logRate float64) float64 {
			total := logNormal(logRate, 0, 10)
			for i, t := range times {
				total += logNormal(y[i], 1-math.Exp(-math.Exp(logRate)*t), 0.12)
			}
			return total
		}))}
	})
}

// vanishingScale has data that hardly rule out equal groups, so any small scale fits.
func vanishingScale() Target {
	y := noise(20)
	floats.Scale(1.65, y)
	return written("vanishing_scale", func(m *model.Model) {
		tau := m.Param("log_tau", dist.Normal(0, 10)).Exp()
		m.Observe("y", dist.Normal(m.Param("effect", dist.Normal(0, tau), model.Size(len(y))), 1), y)
	}, func() []quantity {
		return []quantity{element("log_tau", 0, integrated(-70, 10, func(logTau float64) float64 {
			return logNormal(logTau, 0, 10) + component{1, 0, math.Hypot(1, math.Exp(logTau))}.logDensity(y)
		}))}
	})
}

// overdispersion has counts that hardly rule out a Poisson, so any large alpha fits.
func overdispersion() Target {
	counts := []float64{2, 8, 4, 1, 7, 3, 11, 5, 1, 6, 4, 8}
	return written("overdispersion", func(m *model.Model) {
		mean, alpha := m.Param("mean", dist.LogNormal(1, 2)), m.Param("alpha", dist.InverseGamma(0.4, 0.3))
		m.Observe("y", dist.NegativeBinomial(mean, alpha), counts)
	}, func() []quantity {
		n, sum := float64(len(counts)), floats.Sum(counts)
		mean, alpha := marginals(grid{-1, 5, 400}, grid{-5, 45, 800}, func(logMean, logAlpha float64) float64 {
			// Γ(alpha + y) / (Γ(alpha)·alpha^y) as a product, which is exact for any alpha.
			alpha, rising := math.Exp(logAlpha), 1.0
			for _, y := range counts {
				for j := range int(y) {
					rising *= 1 + float64(j)/alpha
				}
			}
			prior := logNormal(logMean, 1, 2) - 0.4*logAlpha - 0.3/alpha
			return prior + math.Log(rising) + sum*logMean - (n*alpha+sum)*math.Log1p(math.Exp(logMean)/alpha)
		})
		return []quantity{logOf("mean", 0, mean), logOf("alpha", 1, alpha)}
	})
}

// terraces stacks three soft-edged boxes of equal mass, from 0 to 1, 5 and 25.
func terraces() Target {
	steps := each(func(x float64) (float64, float64) {
		total, slope := math.Inf(-1), 0.0
		for _, end := range []float64{1, 5, 25} {
			fall, above := logAdd(5*(x-end), 0)
			var share float64
			total, share = logAdd(-fall-math.Log(end), total)
			slope += share * (-5*above - slope)
		}
		rise, below := logAdd(-5*x, 0)
		return total - rise, slope + 5*below
	})
	return bare("terraces", 3, amongNormals(1, steps), func() []quantity {
		return []quantity{coordinate(1, steps.law(-6, 31)), coordinate(0, normal(0, 1))}
	})
}
