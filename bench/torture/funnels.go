package torture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

var (
	eightSchools  = hierarchy{[]float64{28, 8, -3, 7, -1, 1, 18, 12}, []float64{15, 10, 16, 11, 9, 11, 10, 18}}
	preciseGroups = hierarchy{[]float64{4.1, -2.3, 0.8, 6.5, 1.9}, []float64{0.3, 0.3, 0.3, 0.3, 0.3}}
)

func funnels() []Target {
	return []Target{
		nealsFunnel(),
		eightSchools.centred("eight_schools_centred"),
		preciseGroups.nonCentred("precise_groups_noncentred"),
	}
}

// nealsFunnel has x[0] ~ Normal(0, 3), and nine normals of variance exp(x[0]).
func nealsFunnel() Target {
	return bare("neals_funnel", 10, func(x, gradient []float64) float64 {
		precision := math.Exp(-x[0])
		squares := precision * floats.Dot(x[1:], x[1:])
		floats.ScaleTo(gradient, -precision, x)
		gradient[0] = (squares-9)/2 - x[0]/9
		return -(squares+9*x[0])/2 - x[0]*x[0]/18
	}, func() []quantity {
		standardised := func(x []float64) float64 { return x[1] * math.Exp(-x[0]/2) }
		return []quantity{coordinate(0, normal(0, 3)), {"standardised x[1]", standardised, normal(0, 1)}}
	})
}

// A hierarchy has y ~ Normal(theta, se), theta ~ Normal(mu, tau), mu ~ Normal(0, 5)
// and tau ~ HalfCauchy(5).
type hierarchy struct{ y, se []float64 }

func (h hierarchy) centred(name string) Target {
	return h.target(name, func(m *model.Model, mu, tau model.Expr) model.Expr {
		return m.Param("theta", dist.Normal(mu, tau), model.Size(len(h.y)))
	})
}

func (h hierarchy) nonCentred(name string) Target {
	return h.target(name, func(m *model.Model, mu, tau model.Expr) model.Expr {
		return mu.Add(tau.Mul(m.Param("z", dist.Normal(0, 1), model.Size(len(h.y)))))
	})
}

func (h hierarchy) target(name string, theta func(m *model.Model, mu, tau model.Expr) model.Expr) Target {
	return written(name, func(m *model.Model) {
		mu, tau := m.Param("mu", dist.Normal(0, 5)), m.Param("tau", dist.HalfCauchy(5))
		m.Observe("y", dist.Normal(theta(m, mu, tau), m.Data("se", h.se)), h.y)
	}, func() []quantity {
		logTau := integrated(-25, 10, func(logTau float64) float64 {
			_, _, evidence := h.given(math.Exp(logTau))
			return evidence + logTau - math.Log1p(math.Exp(2*logTau)/25)
		})
		standardised := func(x []float64) float64 {
			mean, sd, _ := h.given(x[1])
			return (x[0] - mean) / sd
		}
		return []quantity{
			logOf("tau", 1, logTau),
			{"standardised mu", standardised, normal(0, 1)},
		}
	})
}

// given returns the normal posterior of mu given tau, and log p(y | tau) up to a constant.
func (h hierarchy) given(tau float64) (mean, sd, evidence float64) {
	precision, weighted := 1.0/25, 0.0
	for i, y := range h.y {
		w := 1 / (tau*tau + square(h.se[i]))
		precision += w
		weighted += w * y
		evidence += (math.Log(w) - w*y*y) / 2
	}
	mean = weighted / precision
	return mean, 1 / math.Sqrt(precision), evidence + (weighted*mean-math.Log(precision))/2
}

// yields are six batches of four, batch by batch.
func yields() []float64 {
	y := whiteNoise(2, 24)
	for i, effect := range noise(6) {
		floats.AddConst(10+0.7*effect, y[4*i:4*i+4])
	}
	return y
}

// varianceComponents is a one-way layout with the InverseGamma(0.001, 0.001) priors of the old textbooks.
func varianceComponents() Target {
	const batches, size, vague = 6, 4, 0.001
	batch, y := tabulate(batches*size, func(i float64) float64 { return math.Floor(i / size) }), yields()
	return written("variance_components", func(m *model.Model) {
		between, within := m.Param("between", dist.InverseGamma(vague, vague)), m.Param("within", dist.InverseGamma(vague, vague))
		mean := m.Param("mean", dist.Flat())
		means := m.Param("batch_mean", dist.Normal(mean, between.Sqrt()), model.Size(batches))
		m.Observe("y", dist.Normal(means.Gather(m.Data("batch", batch)), within.Sqrt()), y)
	}, func() []quantity {
		var means []float64
		inside := 0.0
		for rows := range slices.Chunk(y, size) {
			means = append(means, stat.Mean(rows, nil))
			inside += (size - 1) * stat.Variance(rows, nil)
		}
		spread := stat.Variance(means, nil)
		between, within := marginals(grid{-11, 9, 500}, grid{-3, 4, 400}, func(logBetween, logWithin float64) float64 {
			between, within := math.Exp(logBetween), math.Exp(logWithin)
			ofMean := between + within/size
			prior := -vague * (logBetween + 1/between + logWithin + 1/within)
			return prior - (batches*(size-1)*logWithin+inside/within+(batches-1)*(math.Log(ofMean)+spread/ofMean))/2
		})
		return []quantity{logOf("between", 0, between), logOf("within", 1, within)}
	})
}

// hourglass has x[0] ~ Normal(0.7, 1), and five normals of variance 0.01 + x[0]².
// A quarter of the mass lies beyond the neck.
func hourglass() Target {
	return bare("hourglass", 6, func(x, gradient []float64) float64 {
		variance := 0.01 + x[0]*x[0]
		squares := floats.Dot(x[1:], x[1:]) / variance
		floats.ScaleTo(gradient, -1/variance, x)
		gradient[0] = (squares-5)*x[0]/variance - (x[0] - 0.7)
		return -(square(x[0]-0.7) + squares + 5*math.Log(variance)) / 2
	}, func() []quantity {
		standardised := func(x []float64) float64 { return x[1] / math.Hypot(0.1, x[0]) }
		return []quantity{coordinate(0, normal(0.7, 1)), {"standardised x[1]", standardised, normal(0, 1)}}
	})
}
