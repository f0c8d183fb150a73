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
