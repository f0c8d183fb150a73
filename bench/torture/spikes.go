package torture

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func spikes() []Target {
	central := mixture(component{0.3, 0, 0.01}, component{0.7, 0, 1})
	aside := mixture(component{0.2, 1, 0.1}, component{0.8, 0, 1})
	return []Target{
		bare("central_spike", 2, amongNormals(1, central), func() []quantity {
			return []quantity{coordinate(0, normal(0, 1)), coordinate(1, central.law(-8, 8))}
		}),
		bare("offset_spike", 3, aside, func() []quantity {
			truth := aside.law(-8, 8)
			return []quantity{coordinate(0, truth), coordinate(2, truth)}
		}),
		spikeAndSlab(),
	}
}

func spikeAndSlab() Target {
	y := []float64{0, 1, 2, 3, 4}
	return written("spike_and_slab", func(m *model.Model) {
		prior := dist.Mixture([]float64{0.5, 0.5}, dist.Normal(0, 0.05), dist.Normal(0, 2))
		m.Observe("y", dist.Normal(m.Param("beta", prior, model.Size(len(y))), 1), y)
	}, func() []quantity {
		posterior := func(i int) law {
			return integrated(-8, 12, func(beta float64) float64 {
				prior, _ := logAdd(logNormal(beta, 0, 0.05), logNormal(beta, 0, 2))
				return prior + logNormal(y[i], beta, 1)
			})
		}
		return []quantity{element("beta[0]", 0, posterior(0)), element("beta[2]", 2, posterior(2)), element("beta[4]", 4, posterior(4))}
	})
}

// horseshoe shrinks five means, non-centred. The middle ones may be signal or noise.
func horseshoe() Target {
	const global = 0.2
	y := []float64{0.1, -1.2, 2.5, 3.5, 6}
	return written("horseshoe", func(m *model.Model) {
		local, z := m.Param("local", dist.HalfCauchy(1), model.Size(len(y))), m.Param("z", dist.Normal(0, 1), model.Size(len(y)))
		m.Observe("y", dist.Normal(z.Mul(local).Scale(global), 1), y)
	}, func() []quantity {
		posterior := func(i int) law {
			return integrated(-25, 20, func(logLocal float64) float64 {
				return logNormal(y[i], 0, math.Hypot(1, global*math.Exp(logLocal))) - math.Log(math.Cosh(logLocal))
			})
		}
		return []quantity{logOf("local[0]", 0, posterior(0)), logOf("local[3]", 3, posterior(3)), logOf("local[4]", 4, posterior(4))}
	})
}

// faintLine is a narrow line in 40 noisy channels.
func faintLine() curve {
	c := curve{whiteNoise(1, 40), func(centre float64) []float64 {
		return tabulate(40, func(channel float64) float64 { return math.Exp(-square(channel - centre)) })
	}}
	floats.AddScaled(c.y, 3, c.shape(27.2))
	return c
}

// spectralLine may take a peak of the noise for the line. A line of no height may be anywhere.
func spectralLine() Target {
	c := faintLine()
	return written("spectral_line", func(m *model.Model) {
		centre, height := m.Param("centre", dist.Uniform(0, 39)), m.Param("height", dist.Normal(0, 3))
		m.Observe("y", dist.Normal(height.Mul(m.Data("channel", c.rows()).Sub(centre).Square().Neg().Exp()), 1), c.y)
	}, func() []quantity { return c.watch("centre", "height") })
}
