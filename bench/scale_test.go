package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

// simulate returns normal predictors, and responses that depend on the first.
func simulate(rows, cols int, respond func(latent float64) float64) (*mat.Dense, []float64) {
	r := rand.New(rand.NewPCG(1, 0))
	x, y := make([]float64, rows*cols), make([]float64, rows)
	for i := range x {
		x[i] = r.NormFloat64()
	}
	for i := range y {
		y[i] = respond(x[i*cols] + r.NormFloat64())
	}
	return mat.NewDense(rows, cols, x), y
}

func linearPredictor(m *model.Model, x *mat.Dense) model.Expr {
	weight := m.Param("weight", dist.Normal(0, 2.5), model.Size(x.RawMatrix().Cols))
	return m.Param("intercept", dist.Normal(0, 5)).Add(m.Matrix("x", x).MatMul(weight))
}

// logisticFootprint returns all the bytes allocated up to a logistic regression's
// first gradient, the caller's data included, as a multiple of that data. No
// garbage collection can make the peak any higher.
func logisticFootprint(t testing.TB, rows, cols int) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	x, y := simulate(rows, cols, func(latent float64) float64 {
		if latent > 0 {
			return 1
		}
		return 0
	})
	m := model.New()
	m.Observe("y", dist.BernoulliLogit(linearPredictor(m, x)), y)
	p, err := target.Of(m, target.Recentred)
	require.NoError(t, err)
	p.NewEvaluator().LogDensityGradient(make([]float64, p.Dim()), make([]float64, p.Dim()))
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / float64(8*rows*(cols+1))
}

func TestALargeModelCopiesItsDataOnce(t *testing.T) {
	require.Less(t, logisticFootprint(t, 500_000, 10), 2.5)
}

func BenchmarkLogisticMemory(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(logisticFootprint(b, 10_000_000, 10), "×data")
	}
}

func BenchmarkMillionRowsToSummary(b *testing.B) {
	x, y := simulate(1_000_000, 20, func(latent float64) float64 { return latent })
	for b.Loop() {
		m := model.New()
		m.Observe("y", dist.Normal(linearPredictor(m, x), m.Param("sigma", dist.HalfNormal(1))), y)
		draws, err := mcmc.Sample(b.Context(), m, mcmc.Options{})
		require.NoError(b, err)
		require.NotEmpty(b, diagnostics.Summarize(draws).String())
	}
}

func BenchmarkFourChains(b *testing.B) {
	x, y := simulate(5000, 10, func(latent float64) float64 { return math.Round(math.Exp(latent / 2)) })
	for _, workers := range []int{1, 2} {
		b.Run(fmt.Sprint("cores=", workers), func(b *testing.B) {
			for b.Loop() {
				m := model.New()
				m.Observe("y", dist.PoissonLog(linearPredictor(m, x)), y)
				_, err := mcmc.Sample(b.Context(), m, mcmc.Options{Workers: workers})
				require.NoError(b, err)
			}
		})
	}
}

// With one chain, the second core takes half the rows of each gradient.
func BenchmarkOneChain(b *testing.B) {
	x, y := simulate(200_000, 10, func(latent float64) float64 { return math.Round(math.Exp(latent / 2)) })
	m := model.New()
	m.Observe("y", dist.PoissonLog(linearPredictor(m, x)), y)
	for _, workers := range []int{1, 2} {
		b.Run(fmt.Sprint("cores=", workers), func(b *testing.B) {
			for b.Loop() {
				_, err := mcmc.Sample(b.Context(), m, mcmc.Options{Chains: 1, Workers: workers})
				require.NoError(b, err)
			}
		})
	}
}
