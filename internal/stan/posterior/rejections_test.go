package posterior_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/stan/posterior"
)

func TestWhatFollowsARejectionIsNotRun(t *testing.T) {
	const fatal = `if (!(p >= 0)) fatal_error("unreachable"); target += 2 * p;`
	for _, body := range []string{
		`model { real p = x; if (p < 0) reject("no"); ` + fatal + ` }`,
		`model { int k = x < 0 ? 3 : 2; if (k > 2) reject("no"); target += {1, 2}[k] * x; }`,
		`transformed parameters { real<lower=0> p = x; } model { ` + fatal + ` }`,
		`transformed parameters { real p = x; if (p < 0) reject("no"); } model { ` + fatal + ` }`,
		`transformed parameters { real p = x; while (p < 0) reject("no"); } model { ` + fatal + ` }`,
	} {
		for _, interpret := range []bool{false, true} {
			d, gradient := density(t, build(t, "parameters { real x; } "+body, nil, posterior.Options{Interpret: interpret})), []float64{0}
			assert.False(t, d.LogDensityGradient([]float64{-1}, gradient, true) > math.Inf(-1), body)
			assert.InDelta(t, 6, d.LogDensityGradient([]float64{3}, gradient, true), 1e-14, body)
			assert.InDelta(t, 2, gradient[0], 1e-14, body)
		}
	}
}

func TestARejectedDrawRaisesNoLaterError(t *testing.T) {
	_, values := density(t, build(t, `generated quantities {
		int k = discrete_range_rng(3, 9); if (k > 2) reject("no"); real v = {1, 2}[k]; }`, nil, posterior.Options{})).Values(nil, 1)
	assert.True(t, math.IsNaN(values[1]))
}
