package mcmc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func TestTheFarSideOfAnAngleIsVisitedFreely(t *testing.T) {
	m := model.New()
	m.Observe("y", dist.VonMises(m.Param("heading", dist.VonMises(3, 0.5)), 1), []float64{-2.8})
	for seed := range uint64(8) {
		tr := must.Get(mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed}))
		assert.Greater(t, diagnostics.Summarize(tr).Rows[0].TailESS, 400.0, "seed %d", seed)
	}
}
