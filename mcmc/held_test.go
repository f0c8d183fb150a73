package mcmc_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

func TestHeldRunGoesOnInAStore(t *testing.T) {
	options := mcmc.Options{Chains: 2, Workers: 1, Warmup: 100, Draws: 150}
	longer := options
	longer.Draws = 200
	want, _ := mcmc.Sample(t.Context(), schoolsAsWritten(), longer)
	for _, stopAt := range []int{30, 130, 260, 420, 1000} { // iterations: in each chain's warm-up and draws, and never
		ctx, stop := context.WithCancel(t.Context())
		stopping, made := options, 0
		stopping.Progress = func(mcmc.Progress) {
			if made++; made == stopAt {
				stop()
			}
		}
		held, _ := mcmc.Hold(ctx, schoolsAsWritten(), stopping)
		stop()
		posterior, contents, err := held.Contents()
		require.NoError(t, err)
		path := storePath(t)
		require.NoError(t, store.Save(path, posterior, contents))
		require.Equal(t, held.Trace.Lengths(), must.Get(store.Open(path)).Lengths())
		s, _ := mcmc.Resume(t.Context(), schoolsAsWritten(), path, longer)
		tracetest.RequireSame(t, want, s)
	}
}
