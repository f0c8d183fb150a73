package reliability_test

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/calibrate"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/optimize"
	"github.com/kurumi-mcmc/kurumi/predict"
)

// watched returns a model that calls visit at each evaluation. With many rows, a
// gradient is split among goroutines.
func watched(rows int, visit func()) *model.Model {
	random, xs, ys := stream.New(1, 0), make([]float64, rows), make([]float64, rows)
	for i := range xs {
		xs[i], ys[i] = random.NormFloat64(), float64(random.IntN(2))
	}
	m := model.New()
	same := func(x float64) float64 { visit(); return x }
	slope := m.Param("slope", dist.Normal(0, 1)).Map("same", same, func(float64) float64 { return 1 })
	m.Observe("y", dist.BernoulliLogit(slope.Mul(m.Data("x", xs))), ys)
	return m
}

// A goroutine that is left blocked fails synctest.Test. One that is left running
// is seen by its visits to the model.
func TestNoGoroutineOutlivesACall(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	const few, many = 20, 40_000
	for name, call := range map[string]func(ctx context.Context, visit func()) error{
		"Sample and Summarize": func(ctx context.Context, visit func()) error {
			m := watched(few, visit)
			m.Param("wide", dist.Normal(0, 1), model.Size(100))
			tr, err := mcmc.Sample(ctx, m, mcmc.Options{Draws: 200})
			diagnostics.Summarize(tr)
			return err
		},
		"Sample with split rows": func(ctx context.Context, visit func()) error {
			_, err := mcmc.Sample(ctx, watched(many, visit), mcmc.Options{Chains: 1, Draws: 100})
			return err
		},
		"MAP": func(ctx context.Context, visit func()) error {
			_, err := optimize.MAP(ctx, watched(many, visit), optimize.Options{})
			return err
		},
		"Laplace": func(ctx context.Context, visit func()) error {
			_, err := optimize.Laplace(ctx, watched(many, visit), optimize.Options{})
			return err
		},
		"Prior": func(ctx context.Context, visit func()) error {
			_, err := predict.Prior(ctx, watched(few, visit), predict.Options{})
			return err
		},
		"calibrate": func(ctx context.Context, visit func()) error {
			_, err := calibrate.Run(ctx, watched(few, visit), calibrate.Options{Replications: 6})
			return err
		},
	} {
		for ending, end := range map[string]func(cancel func()){
			"success": nil,
			"cancel":  func(cancel func()) { cancel() },
			"panic":   func(func()) { panic("planted") },
		} {
			t.Run(name+"/"+ending, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					ctx, cancel := context.WithCancel(context.Background())
					var visits atomic.Int64
					err := call(ctx, func() {
						if visits.Add(1) > 2 && end != nil {
							end(cancel)
						}
					})
					atReturn := visits.Load()
					synctest.Wait()
					assert.Equal(t, atReturn, visits.Load())
					require.Equal(t, end == nil, err == nil, "error: %v", err)
				})
			})
		}
	}
}
