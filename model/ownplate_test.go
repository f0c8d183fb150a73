package model_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func TestALoopKeepsTheMeaningOfYourOwnCode(t *testing.T) {
	type expr = autodiff.Expr
	centred := func(x expr) expr { return x.Sub(x.Mean()) }
	pooled := &dist.Family{Name: "Pooled", Params: []dist.Param{{Name: "mean"}}, LogDensity: func(x expr, p []expr) expr {
		return centred(x).Sub(p[0]).Square().Neg()
	}}
	for name, likelihood := range map[string]func(mu expr, i float64) dist.Distribution{
		"family": func(mu expr, _ float64) dist.Distribution { return pooled.New(mu) },
		"inside": func(mu expr, _ float64) dist.Distribution { return dist.Bounded(pooled.New(mu), -1, 100) },
		"Compose": func(mu expr, _ float64) dist.Distribution {
			return dist.Normal(autodiff.Compose("f", func(a ...expr) (expr, error) { return centred(a[0]), nil }, mu), 1)
		},
		"Map": func(mu expr, i float64) dist.Distribution {
			return dist.Normal(mu.Map("f", func(x float64) float64 { return x + i }, func(float64) float64 { return 1 }), 1)
		},
		"Func": func(mu expr, i float64) dist.Distribution {
			return dist.Normal(autodiff.Func("f", func(x, gradient []float64) float64 {
				gradient[0] = i
				return i * x[0]
			}, mu), 1)
		},
	} {
		logDensity := func() float64 {
			m := model.New()
			slope := m.Param("slope", dist.Normal(0, 1))
			for i := range 40 {
				at := float64(i)
				m.Observe(fmt.Sprint("y", i), likelihood(slope.Mul(autodiff.Const([]float64{at, 1})), at), []float64{at, math.Sqrt(at)})
			}
			return compile(t, m).NewEvaluator().LogDensityGradient([]float64{0.3}, []float64{0})
		}
		var want float64
		model.SiteBySite(func() { want = logDensity() })
		assert.InEpsilon(t, want, logDensity(), 1e-12, name)
	}
}
