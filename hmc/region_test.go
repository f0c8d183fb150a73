package hmc

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// The log density of a standard normal in 8 dimensions has an sd of 2.
func TestARegionsErrorIsNoMoreThanThatOfItsLogDensity(t *testing.T) {
	const dim = 8
	r := rand.New(rand.NewPCG(1, 2))
	w := warmup{sampler: &sampler{System: &System{dim: dim}}}
	for range 400 {
		p := point{position: make([]float64, dim), gradient: make([]float64, dim)}
		for i := range dim {
			p.position[i] = r.NormFloat64()
			p.gradient[i] = -p.position[i]
		}
		p.logDensity = -vec.Dot(p.position, p.position) / 2
		w.History.add(&p, dim)
	}
	w.sampler.tuning.Metric = unitMetric(dim)
	w.describeRegion()
	assert.InDelta(t, 0, w.Region.Error, 1e-9, "the right metric leaves no noise")

	vec.Fill(w.sampler.tuning.Metric.Scale, 100)
	w.describeRegion()
	assert.InDelta(t, 2, w.Region.Error, 0.4)
}
