package diagnostics

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func TestAColumnHasTheSameFiguresBesideItsTwinsAsAlone(t *testing.T) {
	derived := []struct {
		trace.Variable
		at func(x float64, draw int) float64
	}{
		{trace.Variable{Name: "square", Role: trace.Derived}, func(x float64, _ int) float64 { return x * x }},
		{trace.Variable{Name: "simulated", Role: trace.Simulated}, func(x float64, _ int) float64 { return x * x }},
		{trace.Variable{Name: "angle", Role: trace.Derived, Angle: true}, func(x float64, _ int) float64 { return x * x }},
		{trace.Variable{Name: "copy", Role: trace.Derived}, func(x float64, _ int) float64 { return x }},
		{trace.Variable{Name: "but_once", Role: trace.Derived}, func(x float64, draw int) float64 { return x*x + math.Max(0, float64(draw-198)) }},
		{trace.Variable{Name: "zero", Role: trace.Derived}, func(float64, int) float64 { return 0 }},
		{trace.Variable{Name: "nought", Role: trace.Derived}, func(float64, int) float64 { return 0 }},
	}
	summarize := func(from, to int) Summary {
		layout := trace.Layout{Variables: []trace.Variable{{Name: "x"}}, Priors: []trace.Prior{{Name: "x", SD: []float64{3}}}, Chains: 2, HasStats: true}
		for _, d := range derived[from:to] {
			layout.Variables = append(layout.Variables, d.Variable)
		}
		rec := must.Get(trace.NewRecorder(layout))
		for c, chain := range autoregressive(newRand(1), 0.3, 200, 200) {
			for draw, x := range chain {
				values := []float64{x}
				for _, d := range derived[from:to] {
					values = append(values, d.at(x, draw))
				}
				must.Get(0, rec.Chain(c).Append(values, []float64{-x * x / 18}, trace.Stats{LogLikelihood: -x * x * 4 / 9}))
			}
		}
		return Summarize(rec.Trace())
	}
	together := summarize(0, len(derived))
	for k := range derived {
		alone := summarize(k, k+1)
		// As text, NaN equals itself.
		assert.Equal(t, fmt.Sprint(alone.Rows[1], alone.Sensitivities[1]), fmt.Sprint(together.Rows[1+k], together.Sensitivities[1+k]))
	}
}
