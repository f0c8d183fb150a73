package autodiff_test

import (
	"math"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

// logStep is log(x + step) − log x, which cancels for a huge x.
func logStep(x, step expr, calls *atomic.Int32) expr {
	return ad.IfHuge(x, x.Add(step).Log().Sub(x.Log()), func(args ...expr) expr {
		calls.Add(1)
		return args[1].Div(args[0]).Log1p()
	}, x, step)
}

func TestTheStableFormulaIsCompiledOnceAndOnlyIfNeeded(t *testing.T) {
	var calls atomic.Int32
	x, step := ad.Input("x", 2), ad.Tunable([]float64{1, 1})
	program := compile(t, logStep(x, step, &calls).Dot(x), x)
	value, _ := gradientAt(program, 1, 1)
	assert.InDelta(t, 2*math.Ln2, value, 1e-15)
	assert.Zero(t, calls.Load())

	var chains sync.WaitGroup
	for _, by := range []float64{2, 3, 4} {
		chains.Go(func() {
			e := program.NewEvaluator()
			assert.NoError(t, e.Tune(step, []float64{by, 1}))
			assert.InDeltaSlice(t, []float64{by + math.Ln2}, e.Values([]float64{1e15, 1}), 1e-13)
		})
	}
	chains.Wait()
	assert.EqualValues(t, 1, calls.Load())

	e, point, gradient := program.NewEvaluator(), []float64{1e15, 1}, make([]float64, 2)
	assert.Zero(t, testing.AllocsPerRun(3, func() { e.Gradient(point, gradient) }))
}

func TestIfHugeInTheStepOfAScan(t *testing.T) {
	x := ad.Input("x", 6)
	step := func(total expr, in ...expr) expr {
		return total.Add(logStep(in[0], num(1), new(atomic.Int32)).Mul(in[0]))
	}
	value, _ := gradientAt(compile(t, ad.Scan(step, num(0), x).At(-1), x), 1e15, 1e15, 1e15, 1e15, 1e15, 1)
	assert.InDelta(t, 5+math.Ln2, value, 1e-13)
}

func TestMistakesInIfHuge(t *testing.T) {
	x := ad.Input("x")
	wrong := func(...expr) expr { return x.Broadcast(2) }
	require.ErrorContains(t, ad.IfHuge(x, x, nil).Err(), "nil")
	require.ErrorContains(t, ad.IfHuge(x.Broadcast(2), x, wrong).Err(), "must be a scalar")
	value, _ := gradientAt(compile(t, ad.IfHuge(x, x.Log(), wrong), x), 1e9)
	assert.True(t, math.IsNaN(value))
}
