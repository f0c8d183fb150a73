package check

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// The response levels off where x is 2, so a straight line on the log scale overshoots the last rows.
func TestR2IsWithheldIfPredictionsOvershoot(t *testing.T) {
	x := generate(300, func(r *rand.Rand, _ int) float64 { return r.ExpFloat64() })
	y := generate(301, func(r *rand.Rand, i int) float64 { return math.Exp(2*min(x[i%300], 2) + r.NormFloat64()/2) })[:300]
	m := model.New()
	mu := m.Param("b", dist.Flat()).Mul(m.Data("x", x)).Add(m.Param("a", dist.Flat()))
	m.Observe("y", dist.LogNormal(mu, m.Param("sigma", dist.HalfNormal(2))), y)
	result := checked(t, m)
	assert.Nil(t, result.Observations[0].R2)
	assert.Contains(t, result.AddTo(diagnostics.Summary{}).Fit.Skipped[0], "no R² for y")
}
