package mcmc_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

// The effects' coefficients are NaN in the rows that a Where discards, and which rows those are varies. The
// responses are too noisy to say anything, so the posterior is the prior, on both sides of each row's knot.
func TestEffectsMayBeUndefinedInDiscardedRows(t *testing.T) {
	m := model.New()
	knot, spread := m.Param("knot", dist.Normal(0, 1)), m.Param("spread", dist.LogNormal(0, 0.3))
	past := m.Data("x", []float64{-1, 0, 1, 2}).Sub(knot)
	effect := m.Param("effect", dist.Normal(0, spread), model.Size(4))
	mean := autodiff.Where(past.Greater(autodiff.Const(0)), effect.Mul(past.Sqrt()), autodiff.Const(0))
	m.Observe("y", dist.Logistic(mean, 1e6), []float64{0, 0, 0, 0})
	tr := inMemory(t, m, mcmc.Options{})
	var family mctest.Family
	family.Trace(tr, "knot", mctest.Reference{Mean: 0, SD: 1})
	family.Trace(tr, "effect[1]", mctest.Reference{Mean: 0, SD: math.Exp(0.09)})
	assert.NoError(t, family.Err())
}
