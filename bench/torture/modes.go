package torture

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func modes() []Target {
	return []Target{
		twoModes("near_modes", 2, component{0.7, -1, 1}, component{0.3, 2.5, 0.6}),
		twoModes("far_modes", 2, component{0.85, -6, 1}, component{0.15, 6, 1}),
		// Every usual start lies in the basin of the lesser mode.
		twoModes("remote_mode", 1, component{0.3, 0, 1}, component{0.7, 25, 2}),
		// The taller mode has next to no mass.
		twoModes("tall_empty_mode", 10, component{1e-4, -0.5, 0.5}, component{1 - 1e-4, 5, 2}),
		distantData(),
		conflict(),
		frequency(),
	}
}

func twoModes(name string, dim int, a, b component) Target {
	d := mixture(a, b)
	return bare(name, dim, d, func() []quantity { return []quantity{coordinate(0, d.law(-50, 50))} })
}

// distantData has data 12 prior sds out. A lesser mode near the prior explains them by a huge sigma.
func distantData() Target {
	const n = 20
	y := noise(n)
	floats.AddConst(120, y)
	squares := func(mean float64) (total float64) {
		for _, v := range y {
			total += square(v - mean)
		}
		return total
	}
	return written("distant_data", func(m *model.Model) {
		mean, sigma := m.Param("mean", dist.Normal(0, 10)), m.Param("log_sigma", dist.Flat()).Exp()
		m.Observe("y", dist.Normal(mean, sigma), y)
	}, func() []quantity {
		return []quantity{
			element("mean", 0, integrated(-60, 140, func(mean float64) float64 { return logNormal(mean, 0, 10) - n/2*math.Log(squares(mean)) })),
			{"squares / sigma²", func(x []float64) float64 { return squares(x[0]) * math.Exp(-2*x[1]) }, chiSquared(n)},
		}
	})
}

// conflict has a heavy-tailed prior and a heavy-tailed datum far apart, and a mode at each.
func conflict() Target {
	return written("prior_data_conflict", func(m *model.Model) {
		m.Observe("y", dist.StudentT(4, m.Param("theta", dist.StudentT(4, 0, 1)), 0.8), []float64{20})
	}, func() []quantity {
		return []quantity{element("theta", 0, integrated(-200, 220, func(theta float64) float64 {
			return -2.5 * (math.Log1p(square(theta)/4) + math.Log1p(square((20-theta)/0.8)/4))
		}))}
	})
}

// frequency fits a sine wave. One mode has nearly all the mass, and each side lobe is a trap.
func frequency() Target {
	const n = 25
	times, y := tabulate(n, func(i float64) float64 { return 0.5*i + 0.2*math.Sin(i*i) }), noise(n)
	for i, t := range times {
		y[i] = math.Sin(2.2*t) + 0.6*y[i]
	}
	return written("frequency", func(m *model.Model) {
		omega := m.Param("omega", dist.Uniform(0, 3))
		m.Observe("y", dist.Normal(omega.Mul(m.Data("time", times)).Sin(), 0.6), y)
	}, func() []quantity {
		return []quantity{element("omega", 0, integrated(0, 3, func(omega float64) (total float64) {
			for i, t := range times {
				total += logNormal(y[i], math.Sin(omega*t), 0.6)
			}
			return total
		}))}
	})
}

// outlyingCluster has four high readings, which are either outliers or a sign of a large sigma.
func outlyingCluster() Target {
	y := []float64{1.3, 2.4, 1.9, 2.7, 1.6, 2.1, 2.2, 7.4, 8.3, 7.9, 8.8}
	return written("outlying_cluster", func(m *model.Model) {
		mean, sigma := m.Param("mean", dist.Normal(0, 10)), m.Param("sigma", dist.HalfNormal(5))
		m.Observe("y", dist.Mixture([]float64{0.85, 0.15}, dist.Normal(mean, sigma), dist.Normal(0, 10)), y)
	}, func() []quantity {
		outlying := tabulate(len(y), func(i float64) float64 { return 0.15 / 10 * math.Exp(-square(y[int(i)]/10)/2) })
		mean, sigma := marginals(grid{-12, 20, 1200}, grid{-3, 3.5, 250}, func(mean, logSigma float64) float64 {
			sigma, likelihood := math.Exp(logSigma), 1.0
			for i, v := range y {
				likelihood *= 0.85/sigma*math.Exp(-square((v-mean)/sigma)/2) + outlying[i]
			}
			return logNormal(mean, 0, 10) + logNormal(sigma, 0, 5) + logSigma + math.Log(likelihood)
		})
		return []quantity{element("mean", 0, mean), logOf("sigma", 1, sigma)}
	})
}

// twoSteps is a series that rises twice. Its shape is centred, which integrates out a flat level.
func twoSteps() curve {
	c := curve{whiteNoise(5, 60), func(when float64) []float64 {
		shape := tabulate(60, func(t float64) float64 { return sigmoid(2 * (t - when)) })
		floats.AddConst(-stat.Mean(shape, nil), shape)
		return shape
	}}
	floats.AddScaled(c.y, 1.7, c.shape(15))
	floats.AddScaled(c.y, 1.2, c.shape(44))
	return c
}

// changePoint fits one step where there are two.
func changePoint() Target {
	c := twoSteps()
	return written("change_point", func(m *model.Model) {
		when, jump, level := m.Param("when", dist.Uniform(0, 59)), m.Param("jump", dist.Normal(0, 3)), m.Param("level", dist.Flat())
		after := m.Data("time", c.rows()).Sub(when).Scale(2).Sigmoid()
		m.Observe("y", dist.Normal(level.Add(jump.Mul(after)), 1), c.y)
	}, func() []quantity { return c.watch("when", "jump") })
}

// eggCrate is a lattice of modes under a normal envelope, with passes 5 log units down.
func eggCrate() Target {
	d := each(func(x float64) (float64, float64) {
		return 2.5*math.Cos(2*x) - square(x-1)/18, -5*math.Sin(2*x) - (x-1)/9
	})
	return bare("egg_crate", 3, d, func() []quantity {
		truth := d.law(-24, 26)
		return []quantity{coordinate(0, truth), coordinate(2, truth)}
	})
}
