package torture

import (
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
