package hmc_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/hmc"
)

// sides returns the sign of the first coordinate of an even chain and of an odd one,
// which start below zero and are also offered a start above it.
func sides(t *testing.T, density target, distance float64) (signs []float64) {
	for index := range 2 {
		config := hmc.Config{OtherStarts: [][]float64{slices.Repeat([]float64{distance}, density.dim)}}
		chain, err := hmc.NewChain(density, slices.Repeat([]float64{-distance}, density.dim), 1, index, config)
		require.NoError(t, err)
		next(t, chain)
		signs = append(signs, math.Copysign(1, chain.Position()[0]))
	}
	return signs
}

func TestChainsShareOutTheModesThatMayMatter(t *testing.T) {
	for gap, want := range map[float64][]float64{-20: {-1, -1}, -3: {1, -1}, 3: {1, -1}, 20: {1, 1}} {
		modes := target{1, func(x, g []float64) float64 {
			g[0] = math.Copysign(100, x[0]) - x[0]
			return math.Copysign(1, x[0])*gap/2 - g[0]*g[0]/2
		}}
		assert.Equal(t, want, sides(t, modes, 90), gap)
	}
}

// The modes have equal mass, so the narrow one is 40·log(100) higher.
var wideAndNarrow = target{40, func(x, g []float64) (logDensity float64) {
	mean, sd := -1000.0, 10.0
	if x[0] > 0 {
		mean, sd = 1000, 0.1
	}
	for i := range x {
		z := (x[i] - mean) / sd
		g[i] = -z / sd
		logDensity -= z*z/2 + math.Log(sd)
	}
	return logDensity
}}

func TestAnotherStartLeavesALowModeThatIsWide(t *testing.T) {
	assert.Equal(t, []float64{-1, -1}, sides(t, wideAndNarrow, 900))
}

func TestARegionHasTheMassOfItsMode(t *testing.T) {
	for _, start := range []float64{-900, 900} {
		chain, err := hmc.NewChain(wideAndNarrow, slices.Repeat([]float64{start}, 40), 1, 0, automatic())
		require.NoError(t, err)
		for chain.Warming() {
			next(t, chain)
		}
		assert.InDelta(t, 0, chain.Region().LogMass, 0.01, "without the 2π")
		assert.Less(t, chain.Region().Error, 0.5)
	}
}

// Over a fixed nudge a narrow mode with heavy tails falls by more than its gradients say, as a false peak does.
func TestANarrowModeWithHeavyTailsIsKept(t *testing.T) {
	for _, scale := range []float64{1e-5, 1e-6, 1e-7, 1e-8} {
		modes := target{1, func(x, g []float64) float64 {
			if x[0] < -1 {
				g[0] = -10 - x[0]
				return -50 - g[0]*g[0]/2
			}
			z := (x[0] - 1) / scale
			g[0] = -4 * z / (3 + z*z) / scale
			return -2 * math.Log1p(z*z/3)
		}}
		for _, offset := range []float64{0, 1e-4, 1, 100} {
			assert.Equal(t, []float64{1, 1}, sides(t, modes, 1+1e-15+offset*scale), "scale %g, offset %g", scale, offset)
		}
	}
}

func TestFurtherStartsAloneAreComparedToo(t *testing.T) {
	modes := target{1, func(x, g []float64) float64 {
		g[0] = math.Copysign(100, x[0]) - x[0]
		return -20*math.Copysign(1, x[0]) - g[0]*g[0]/2
	}}
	chain, err := hmc.NewChain(modes, []float64{-90}, 1, 0, hmc.Config{MoreStarts: func() [][]float64 { return [][]float64{{90}} }})
	require.NoError(t, err)
	next(t, chain)
	assert.Negative(t, chain.Position()[0])
}
