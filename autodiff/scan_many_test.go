package autodiff_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
)

func TestLargeStepsStayVectorCode(t *testing.T) {
	const size, steps = 12, 5
	weights, drive := ad.Input("weights", size, size), ad.Input("drive", steps, size)
	point := normals(random(3), size*size+steps*size)
	for name, c := range map[string]struct {
		step    step
		initial expr
	}{
		"products": {func(s expr, x ...expr) expr {
			return weights.MatMul(s).Add(x[0]).Tanh().MatMul(weights).Scale(0.1)
		}, drive.At(0)},
		"matrix state": {func(s expr, x ...expr) expr {
			return weights.MatMul(s).Scale(0.2).Add(x[0].Outer(weights.MatMul(x[0]))).Sin()
		}, weights},
	} {
		t.Run(name, func(t *testing.T) {
			states := ad.Scan(c.step, c.initial, drive)
			assert.Contains(t, compile(t, states.Sum(), weights, drive).String(), "loop")
			inGo := must.Get(ad.CompileValues([]expr{unrolled(c.step, c.initial, drive)}, weights, drive))
			requireMatches(t, point, func(x []float64) []float64 { return inGo.NewEvaluator().Values(x) }, states, weights, drive)
		})
	}
	small, rate := decay(10)
	assert.NotContains(t, compile(t, small, rate).String(), "loop")
}

func TestWideElementwiseStepsMatchTheirClosedForm(t *testing.T) {
	for _, steps := range []int{7, 1500} { // written out, and as a loop
		const size = 50
		rate, rates := ad.Input("rate", size), make([]float64, size)
		total, slopes := 0.0, make([]float64, size)
		for i := range rates {
			r, n := 0.9*float64(i+1)/size, float64(steps)
			rates[i], total = r, total+(1-math.Pow(r, n))/(1-r)
			slopes[i] = (1-math.Pow(r, n))/(1-r)/(1-r) - n*math.Pow(r, n-1)/(1-r)
		}
		states := ad.Scan(func(s expr, x ...expr) expr { return s.Mul(rate).Add(x[0]) }, num(0).Broadcast(size), num(1).Broadcast(steps))
		value, gradient := gradientAt(compile(t, states.At(-1).Sum(), rate), rates...)
		requireClose(t, append(slopes, total), append(gradient, value), 1e-12)
	}
}

func TestScanManyCarriesStatesAndRecordsOutputs(t *testing.T) {
	table := ad.ConstArray([]float64{1, 2, 3, 4, 5, 6}, 2, 3).On(ad.Named("row"), ad.Named("column"))
	results, err := ad.ScanMany(func(states, inputs []expr) []expr {
		total, table := states[0], states[1]
		return []expr{total.Add(inputs[0]), table.Mul(inputs[0]), table.SumOver(ad.Named("row")).Add(total)}
	}, []expr{num(10), table}, ad.Const([]float64{2, 3}))
	require.NoError(t, err)
	require.Len(t, results, 3)
	assert.Equal(t, []float64{12, 15}, must.Get(results[0].Eval()))
	assert.Equal(t, []float64{2, 4, 6, 8, 10, 12, 6, 12, 18, 24, 30, 36}, must.Get(results[1].Eval()))
	assert.Equal(t, []float64{15, 17, 19, 22, 26, 30}, must.Get(results[2].Eval()))
	assert.Equal(t, []string{"", "row", "column"}, results[1].Dims())
}

func TestScanManyFollowsNewShapes(t *testing.T) {
	initial, input := ad.Const([]float64{1, 2}), ad.Const([]float64{2})
	results := must.Get(ad.ScanMany(func(states, inputs []expr) []expr {
		return []expr{states[0].Mul(inputs[0]), states[0].Neg()}
	}, []expr{initial}, input))
	rebound := ad.Substitution{initial: ad.Const([]float64{1, 2, 3}), input: ad.Const([]float64{2, 5})}
	assert.Equal(t, []float64{-1, -2, -3, -2, -4, -6}, must.Get(rebound.Apply(results[1]).Eval()))
}

func TestScanManyMistakes(t *testing.T) {
	x := ad.Input("x", 3)
	for want, returned := range map[string][]expr{"0 values for 1 states": nil, "a vector of 3 for state 0": {x}, "a vector of 2": {x.Add(x.Slice(0, 2))}} {
		_, err := ad.ScanMany(func(_, _ []expr) []expr { return returned }, []expr{num(0)}, x)
		assert.ErrorContains(t, err, want)
	}
	_, err := ad.ScanMany(nil, nil)
	assert.ErrorContains(t, err, "needs a step")
}

// Each scan is timed beside the same steps as a Go loop of vector expressions.
func BenchmarkScanSpellings(b *testing.B) {
	for _, c := range []struct {
		name                   string
		states, weights, steps int
	}{{"4 independent", 4, 1, 200}, {"30 independent", 30, 1, 200}, {"100 independent", 100, 1, 200}, {"400 independent", 400, 1, 200}, {"6 dense", 6, 6, 200}, {"100 dense", 100, 100, 3000}} {
		weights := ad.Input("weights", c.states*c.weights)
		square := weights.Reshape(c.states, c.weights)
		advance := func(s expr, x ...expr) expr {
			if c.weights == 1 {
				return weights.Mul(s).Add(x[0])
			}
			return square.MatMul(s).Add(x[0])
		}
		data, initial := ad.ConstMatrix(randomMatrix(random(1), c.steps, c.states)), num(0).Broadcast(c.states)
		inGo, state := num(0), initial
		for t := range c.steps {
			state = advance(state, data.At(t))
			inGo = inGo.Add(state.Square().Sum())
		}
		point := normals(random(2), c.states*c.weights)
		for i := range point {
			point[i] *= 0.2 / math.Sqrt(float64(c.weights))
		}
		b.Run(c.name+"/scan", func(b *testing.B) { timeGradient(b, point, ad.Scan(advance, initial, data).Square().Sum(), weights) })
		b.Run(c.name+"/go", func(b *testing.B) { timeGradient(b, point, inGo, weights) })
	}
}

func timeGradient(b *testing.B, point []float64, output, input expr) {
	evaluator, gradient := compile(b, output, input).NewEvaluator(), make([]float64, len(point))
	for b.Loop() {
		evaluator.Gradient(point, gradient)
	}
}
