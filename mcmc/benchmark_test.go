package mcmc_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func BenchmarkSample(b *testing.B) {
	for name, m := range map[string]*model.Model{"line": line(dist.Flat(), 1), "schools": eightSchools()} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for seed := uint64(0); b.Loop(); seed++ {
				_, err := mcmc.Sample(b.Context(), m, mcmc.Options{Seed: seed, Workers: 1})
				require.NoError(b, err)
			}
		})
	}
}
