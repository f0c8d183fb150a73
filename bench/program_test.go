package main

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/bench/suite"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/stan"
)

func TestACaseAsAStanProgramMatchesItsReference(t *testing.T) {
	cases, err := suite.Choose([]string{"linreg"})
	require.NoError(t, err)
	data, err := cases[0].Load("")
	require.NoError(t, err)
	c, err := inStan(cases[0], data)
	require.NoError(t, err)
	r, err := measure(t.Context(), c, data, 1)
	require.NoError(t, err)
	require.Equal(t, right, r.verdict)
}

// rowByRow is written as generated programs are: effects are added and densities taken in loops.
const rowByRow = `
data { int N; int K; int J; matrix[N, K] X; array[N] int group; vector[N] Z1; vector[N] Z2; vector[N] w; array[N] int y; }
transformed data {
  matrix[N, K] centred;
  for (k in 1:K) centred[, k] = X[, k] - mean(X[, k]);
}
parameters { real a; vector[K] b; vector<lower=0>[2] spread; array[2] vector[J] z; }
transformed parameters { vector[J] r1 = spread[1] * z[1]; vector[J] r2 = spread[2] * z[2]; }
model {
  vector[N] mu = rep_vector(0.0, N);
  mu += a + centred * b;
  for (n in 1:N) mu[n] += r1[group[n]] * Z1[n] + r2[group[n]] * Z2[n];
  for (n in 1:N) target += w[n] * bernoulli_logit_lpmf(y[n] | mu[n]);
  target += student_t_lpdf(spread | 3, 0, 2.5) + std_normal_lpdf(z[1]) + std_normal_lpdf(z[2]);
}`

// BenchmarkStanMillionRows goes from source and data to the first gradient.
func BenchmarkStanMillionRows(b *testing.B) {
	const rows, groups = 1_000_000, 1000
	x, slopes := simulate(rows, 5, func(latent float64) float64 { return latent })
	r := rand.New(rand.NewPCG(1, 0))
	group, y, ones, weights := make([]int, rows), make([]int, rows), make([]float64, rows), make([]float64, rows)
	for n := range rows {
		group[n], y[n], ones[n], weights[n] = 1+r.IntN(groups), r.IntN(2), 1, r.Float64()
	}
	data := map[string]any{"N": rows, "K": 5, "J": groups, "X": x, "group": group, "Z1": ones, "Z2": slopes, "w": weights, "y": y}
	for b.Loop() {
		program, err := stan.Parse("rows.stan", rowByRow)
		require.NoError(b, err)
		m, err := program.Model(data)
		require.NoError(b, err)
		p, err := target.Of(m, target.Recentred)
		require.NoError(b, err)
		p.NewEvaluator().LogDensityGradient(make([]float64, p.Dim()), make([]float64, p.Dim()))
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
}
