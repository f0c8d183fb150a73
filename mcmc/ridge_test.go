package mcmc_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

// banana has x[0] standard normal, and x[1] within 0.2 of its square.
func banana(x, gradient []float64) float64 {
	across := (x[1] - x[0]*x[0]) / 0.2
	gradient[0], gradient[1] = 2*x[0]*across/0.2-x[0], -across/0.2
	return -(x[0]*x[0] + across*across) / 2
}

func TestACurvedRidgeIsSampledToItsEndsInFewGradients(t *testing.T) {
	var family mctest.Family
	for seed := range uint64(5) {
		tr := inMemory(t, model.FromFunc("x", 2, banana), mcmc.Options{Seed: seed})
		family.Trace(tr, "x[0]", mctest.Reference{SD: 1})
		family.Trace(tr, "x[1]", mctest.Reference{Mean: 1, SD: math.Sqrt(2 + 0.2*0.2)})
		for _, work := range tr.Work() {
			assert.Less(t, work.SamplingGradients, 5*1000)
		}
	}
	assert.NoError(t, family.Err())
}

func TestAShearedChainResumesToTheSameDraws(t *testing.T) {
	m, path := model.FromFunc("x", 2, banana), filepath.Join(t.TempDir(), "fit.zarr")
	options := mcmc.Options{Draws: 1500}
	want, err := inMemory(t, m, options).Values("x[1]")
	require.NoError(t, err)

	ctx := t.Context()
	_, err = mcmc.SampleTo(ctx, m, path, mcmc.Options{})
	require.NoError(t, err)
	s, err := mcmc.Resume(ctx, m, path, options)
	require.NoError(t, err)
	got, err := s.Values("x[1]")
	require.NoError(t, err)
	assert.Equal(t, want, got)
}
