package nuts_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/nuts"
)

type standardNormal struct{}

func (standardNormal) LogDensityGradient(position, gradient []float64) float64 {
	vec.Scale(gradient, -1, position)
	return -vec.Dot(position, position) / 2
}

func Example() {
	chain, err := hmc.NewChain(standardNormal{}, []float64{5, -5}, 1, 0, hmc.Config{Kernel: new(nuts.Tree)})
	if err != nil {
		fmt.Println(err)
		return
	}
	squares := 0.0
	for draws := 0; draws < 20_000; {
		keep := !chain.Warming()
		if _, err := chain.Next(); err != nil {
			fmt.Println(err)
			return
		}
		if x := chain.Position()[0]; keep {
			squares += x * x
			draws++
		}
	}
	fmt.Printf("sd %.1f\n", math.Sqrt(squares/20_000))
	// Output: sd 1.0
}

// tuned returns a chain past warm-up, with a step size and an identity metric.
func tuned(t testing.TB, dim int, stepSize float64, kind hmc.MetricKind) *hmc.Chain {
	config := hmc.Config{Kernel: new(nuts.Tree)}
	chain, err := hmc.NewChain(standardNormal{}, slices.Repeat([]float64{1}, dim), 1, 0, config)
	require.NoError(t, err)
	state := chain.State()
	state.Adaptation.Done = true
	state.Tuning.StepSize, state.Tuning.MaxDepth = stepSize, transition.DefaultDepth
	metric := &state.Tuning.Metric
	metric.Kind = kind
	for j := range map[hmc.MetricKind]int{hmc.LowRank: min(dim, 4), hmc.Dense: dim}[kind] {
		metric.Columns, metric.Stretch = append(metric.Columns, make([]float64, dim)), append(metric.Stretch, 1)
		metric.Columns[j][j] = 1
	}
	chain, err = hmc.Resume(standardNormal{}, state, config)
	require.NoError(t, err)
	return chain
}

func TestNoStepSizeMissesTheUTurn(t *testing.T) {
	for stepSize := 0.1; stepSize <= 0.5; stepSize += 0.004 {
		chain := tuned(t, 200, stepSize, hmc.Diagonal)
		// Half a turn takes pi/stepSize steps. Chance may add one doubling.
		enough := int(math.Ceil(math.Log2(math.Pi/stepSize+1))) + 1
		for range 20 {
			info, err := chain.Next()
			require.NoError(t, err)
			require.LessOrEqual(t, info.TreeDepth, enough, "step size %v", stepSize)
		}
	}
}

func TestATransitionAllocatesNothing(t *testing.T) {
	for _, kind := range []hmc.MetricKind{hmc.Diagonal, hmc.LowRank, hmc.Dense} {
		chain := tuned(t, 20, 0.05, kind)
		assert.Zero(t, testing.AllocsPerRun(50, func() { _, _ = chain.Next() }), kind)
	}
}

func BenchmarkStep(b *testing.B) {
	for _, kind := range []hmc.MetricKind{hmc.Diagonal, hmc.LowRank, hmc.Dense} {
		for _, dim := range []int{3, 10, 45, 150, 800} {
			b.Run(fmt.Sprintf("%v/%d", kind, dim), func(b *testing.B) {
				chain := tuned(b, dim, 0.3, kind)
				for b.Loop() {
					_, _ = chain.Next()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(chain.Gradients()), "ns/step")
			})
		}
	}
}
