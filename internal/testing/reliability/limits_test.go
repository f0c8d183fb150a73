package reliability_test

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/optimize"
	"github.com/kurumi-mcmc/kurumi/predict"
)

func TestAbsurdModelsAreRefusedBeforeTheyTakeMemory(t *testing.T) {
	sized := func(d dist.Distribution, sizes ...int) func(*model.Model) {
		return func(m *model.Model) { m.Param("x", d, model.Size(sizes...)) }
	}
	for name, declare := range map[string]func(*model.Model){
		"2^40 elements":       sized(dist.Normal(0, 1), 1<<20, 1<<20),
		"the largest int":     sized(dist.Normal(0, 1), math.MaxInt),
		"an overflowing size": sized(dist.Normal(0, 1), math.MaxInt/2+1, 4),
		"10^9 parameters":     sized(dist.Normal(0, 1), 1e9),
		"a simplex":           sized(dist.Dirichlet(1), 1e9),
		"a factor":            sized(dist.LKJCholesky(1), 30_000, 30_000),
		"10^9 in small parts": func(m *model.Model) {
			for i := range 1000 {
				m.Param(fmt.Sprint("x", i), dist.Normal(0, 1), model.Size(1e6))
			}
		},
		"an outer product": func(m *model.Model) {
			x := m.Param("x", dist.Normal(0, 1), model.Size(1e6))
			m.Derived("pairs", x.Outer(x))
		},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m := build(declare)
		_, errSample := mcmc.Sample(t.Context(), m, mcmc.Options{})
		_, errMAP := optimize.MAP(t.Context(), m, optimize.Options{})
		_, errPrior := predict.Prior(t.Context(), m, predict.Options{})
		runtime.ReadMemStats(&after)
		for _, err := range []error{errSample, errMAP, errPrior} {
			assert.ErrorContains(t, err, "limit", name)
		}
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(10<<20), name)
	}
}

// The short form is a sixteenth of each limit, and the long form is at it.
func TestModelsWorkUpToTheLimits(t *testing.T) {
	share := 16
	if *seedsFlag > 0 {
		share = 1
	}
	at := func(m *model.Model, value float64) (logDensity float64, gradient []float64) {
		p, err := target.Of(m, target.Recentred)
		require.NoError(t, err)
		position, gradient := make([]float64, p.Dim()), make([]float64, p.Dim())
		for i := range position {
			position[i] = value
		}
		return p.NewEvaluator().LogDensityGradient(position, gradient), gradient
	}
	standard := -0.5 - math.Log(2*math.Pi)/2 // the standard normal's log density at 1

	t.Run("parameters", func(t *testing.T) {
		size := model.MaxParameters / share
		logDensity, gradient := at(build(func(m *model.Model) { m.Param("x", dist.Normal(0, 1), model.Size(size)) }), 1)
		assert.InEpsilon(t, float64(size)*standard, logDensity, 1e-10)
		assert.Equal(t, -1.0, gradient[size-1])
	})
	t.Run("declarations", func(t *testing.T) {
		count := 50_000 / share
		logDensity, _ := at(build(func(m *model.Model) {
			for i := range count {
				m.Param(fmt.Sprint("x", i), dist.Normal(0, 1))
			}
		}), 1)
		assert.InEpsilon(t, float64(count)*standard, logDensity, 1e-10)
	})
	t.Run("depth", func(t *testing.T) {
		m := model.New()
		x, value, slope := m.Param("x", dist.Flat()), 1.0, 1.0
		for range autodiff.MaxDepth/share - 100 { // The model adds a few operations of its own.
			x, value, slope = x.Sin(), math.Sin(value), slope*math.Cos(value)
		}
		m.AddLogLikelihood("nested", x)
		logDensity, gradient := at(m, 1)
		assert.InEpsilonSlice(t, []float64{value, slope}, []float64{logDensity, gradient[0]}, 1e-9)
	})
}
